package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

const urlVariable = "AKBENCH__DATABASE__URL="

// onEachBackend runs a test with the variable that selects each kind of history.
func onEachBackend(t *testing.T, test func(t *testing.T, variable func(testing.TB) string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, func(testing.TB) string { return urlVariable + "sqlite:///data/akbench.sqlite" })
	})
	t.Run("postgresql", func(t *testing.T) {
		t.Parallel()
		test(t, func(t testing.TB) string { return urlVariable + pgtest.URL(t) })
	})
}

// TestHistoryStories tells each story of testdata/history on both backends, with six tiny tasks.
func TestHistoryStories(t *testing.T) {
	onEachBackend(t, func(t *testing.T, variable func(testing.TB) string) {
		params := clitest.Scripts(t, "testdata/history", "akbench")
		tasks, err := txtar.FS(txtar.Parse([]byte(tinyTasks("", numbered(6)...))))
		if err != nil {
			t.Fatal(err)
		}
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			env.Vars = append(env.Vars, variable(t))
			if err := os.CopyFS(env.WorkDir, tasks); err != nil {
				return err
			}
			return setup(env)
		}
		testscript.Run(t, params)
	})
}

func numbered(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("t", i+1))
	}
	return ids
}

// newTrial returns a project with the experiment trial@1, in which a shell script competes with noop on five tasks.
func newTrial(t *testing.T, script string, repetitions int, variables ...string) *bench {
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.env = append(b.env, variables...)
	b.write(tinyTasks("", numbered(5)...) + fmt.Sprintf(`
-- descriptors/agents/script.yaml --
{id: script, version: "1", agent: {adapter: command, command: [sh, -c, %q], env: [PAUSE]}}
-- configs/experiments/trial.yaml --
id: trial
version: "1"
experiment:
  agent: {id: noop}
  factors: {dimensions: [{id: agent, values: [noop, script]}], baseline: {agent: noop}}
  execution_policy: {repetitions: %d, concurrency: 2, timeout_seconds: 600}
`, script, repetitions))
	return b
}

type standing struct {
	history.Progress
	Status   string
	InFlight int `json:"in_flight"`
}

// standing returns how the newest experiment stands.
func (b *bench) standing() standing {
	b.t.Helper()
	var listed struct{ Experiments []standing }
	b.json(&listed, 0, "history", "experiments")
	return append(listed.Experiments, standing{})[0]
}

// results returns the run that is each cell's result. A cell may have only one.
func (b *bench) results() map[string]history.Summary {
	b.t.Helper()
	var listed struct{ Runs []history.Summary }
	b.json(&listed, 0, "history", "runs", "--all")
	results := map[string]history.Summary{}
	for _, run := range listed.Runs {
		cell := fmt.Sprint(run.TaskUID, run.VariantUID, run.Repetition)
		if _, twice := results[cell]; twice && run.State.Scored() {
			b.t.Errorf("%s has a second result", cell)
		} else if run.State.Scored() {
			results[cell] = run
		}
	}
	return results
}

// wantMatrix demands one right and verified result for each of a trial's cells.
func (b *bench) wantMatrix(cells int) {
	b.t.Helper()
	results := b.results()
	for cell, run := range results {
		if run.Passed() != (run.AgentID == "script") {
			b.t.Errorf("%s has the wrong result:\n%s", cell, b.run(0, "history", "show", run.UID))
		}
	}
	if s := b.standing(); len(results) != cells || s.Finished != cells || s.Passed != cells/2 || s.Status != "complete" {
		b.t.Errorf("%d results for %d cells; the totals are %+v", len(results), cells, s)
	}
	b.run(0, "history", "verify")
}

func TestKilledAtRandomPointsResumesToTheExactMatrix(t *testing.T) {
	onEachBackend(t, func(t *testing.T, variable func(testing.TB) string) {
		b := newTrial(t, "echo solved > answer", 6, variable(t))
		b.run(0, "init", "--no-examples")
		random := rand.New(rand.NewPCG(6, 6))
		finished := map[string]bool{} // each run that ever wrote its record, or was stored
		for range 10 {
			p := b.start("experiment", "run", "trial", "--store", "--verbose")
			// The log has a line for each stage of each run, so this is a point in the work, however slow the machine.
			lines := random.IntN(40)
			await(t, "progress", func() bool { return strings.Count(p.output(), "\n") >= lines || p.ended() })
			time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
			p.kill()
			records, _ := filepath.Glob(filepath.Join(b.dir, "data/artifacts/runs/*/run_record.json"))
			for _, path := range records {
				finished[filepath.Base(filepath.Dir(path))] = true
			}
			for _, run := range b.results() {
				finished[run.UID] = true
			}
		}
		b.run(0, "experiment", "resume", "trial@1")
		b.wantMatrix(60)
		for _, run := range b.results() {
			delete(finished, run.UID)
		}
		if len(finished) > 0 {
			t.Errorf("finished runs were lost: %v", finished)
		}
		if left, _ := filepath.Glob(filepath.Join(b.dir, "data/workspaces/scratch*")); slices.ContainsFunc(left,
			fspath.IsDir) {
			t.Errorf("workspaces were left: %v", left)
		}
	})
}

func TestInterruptAndCancel(t *testing.T) {
	onEachBackend(t, func(t *testing.T, variable func(testing.TB) string) {
		b := newTrial(t, "sleep $PAUSE; echo solved > answer", 1, variable(t), "PAUSE=500")
		b.run(0, "experiment", "plan", "trial", "--store")
		stuck := func() *process {
			p := b.start("experiment", "resume", "trial")
			await(t, "a result, and two runs in flight", func() bool {
				s := b.standing()
				return s.Finished > 0 && s.InFlight == 2 || p.ended()
			})
			return p
		}

		p := stuck()
		if said := b.run(1, "experiment", "resume", "trial", "--json") +
			b.run(1, "history", "delete", "trial", "--yes", "--json"); strings.Count(said, "experiment_running") != 2 {
			t.Errorf("a running experiment was not guarded: %s", said)
		}
		if err := p.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		p.wantExit(t, 130, "experiment resume trial@1")

		p = stuck()
		b.run(0, "experiment", "cancel", "trial")
		if s := b.standing(); s.Status != "cancelled" || s.InFlight != 0 {
			t.Errorf("after cancel: %+v", s)
		}
		p.wantExit(t, 1, "was cancelled")

		b.env = append(b.env, "PAUSE=0")
		b.run(0, "experiment", "resume", "trial")
		b.wantMatrix(10)
	})
}

func TestFullDiskLosesAndFalsifiesNothing(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "unshare")
	// The script needs room, so on a full disk it fails through no fault of its own.
	b := newTrial(t, "head -c 100000 /dev/zero > big && rm big && echo solved > answer", 6)
	script := `set -e
		mkdir small; mount -t tmpfs -o size=21500k tmpfs small; head -c 20000k /dev/zero > small/ballast
		export AKBENCH__PATHS__DATA_DIR=small
		if "$0" experiment run trial --store --no-sandbox; then echo "the disk never filled"; exit 1; fi
		find small -name run_record.json | cut -d/ -f4 | sort > finished
		rm small/ballast
		"$0" experiment resume trial
		"$0" history runs --all | cut -d' ' -f1 | sort | comm -23 finished - > lost
		rm -r data; cp -r small data`
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script, clitest.Binary(t, "akbench"))
	cmd.Dir, cmd.Env = b.dir, b.env
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "free some disk space") {
		t.Fatalf("%v\n%s", err, out)
	}
	b.wantMatrix(60)
	if b.read("finished") == "" || b.read("lost") != "" {
		t.Errorf("of the finished runs\n%sthese were lost:\n%s", b.read("finished"), b.read("lost"))
	}
}

func TestCostBudgetWithARealClient(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	b := newTrial(t, "true", 1)
	b.useModel(agenttest.Steps(agenttest.Say("Done.")))
	b.write(`-- paid.yaml --
{id: paid, version: "1", experiment: {agent: {id: claude-code}}}`)
	b.run(0, "experiment", "run", "paid.yaml", "--store", "--max-cost", "0.000001")
	if s := b.standing(); s.Status != "over_budget" || s.Finished != 1 || s.Cost == 0 {
		t.Errorf("the budget left %+v", s)
	}
}

func TestExampleExperimentNeedsNoKey(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t)
	var checked struct{ Experiments []struct{ Validity string } }
	if b.json(&checked, 0, "experiment", "validate"); checked.Experiments[0].Validity != "valid" {
		t.Errorf("the example is %s", checked.Experiments[0].Validity)
	}
	b.run(0, "experiment", "run", "configs/experiments/controls.yaml", "--store", "--only", "2")
	if s := b.standing(); s.Finished != 2 || s.Passed != 1 {
		t.Errorf("the first pair left %+v", s)
	}
}
