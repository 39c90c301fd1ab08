package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/mine"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/containertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// newHarborBench returns a project into which the tasks of testdata/harbor have been imported.
func newHarborBench(t *testing.T) *bench {
	t.Helper()
	b := newPodmanBench(t, string(must.Value(os.ReadFile("testdata/harbor/tasks.txtar"))))
	said, err := b.command("dataset", "import", "harbor", "set").CombinedOutput()
	if err != nil || strings.Contains(string(said), "level=warning") {
		t.Fatalf("the import failed, or a library logged to the terminal: %v\n%s", err, said)
	}
	return b
}

func TestRealAgentsSolveAHarborTaskWithAService(t *testing.T) {
	t.Parallel()
	for name, engine := range map[string]func(*testing.T) []string{
		"podman": func(t *testing.T) []string { return containertest.Engine(t) }, "docker": containertest.Docker,
	} {
		t.Run(name, func(t *testing.T) {
			b, variables := newHarborBench(t), engine(t)
			_, solution, _ := strings.Cut(b.read("set/kiosk/solution/solve.sh"), "\n")
			for _, client := range []agenttest.Client{agenttest.Claude, agenttest.Codex} {
				client.Require(t)
				b.useModel(agenttest.Steps(
					agenttest.CallMCP("office", "hours", map[string]any{}),
					agenttest.Shell("echo found $(ls /tests/* /solution/* 2>/dev/null | wc -l) answers"),
					agenttest.Shell(solution), agenttest.Say("It is served.")))
				b.env = append(b.env, variables...)
				run := b.runInImage(record.VerdictPassed, "kiosk", string(client))
				steps := b.artifact(run, record.TrajectoryFile)
				for _, want := range []string{"open from nine to noon", "found 0 answers"} {
					if !strings.Contains(steps, want) {
						t.Errorf("%s was never told %q:\n%s", client, want, steps)
					}
				}
			}
			b.runInImage(record.VerdictFailed, "kiosk", "noop")
			b.runInImage(record.VerdictPassed, "kiosk", "reference")
		})
	}
}

func TestWhatAnAgentLeavesBehindIsNoReward(t *testing.T) {
	t.Parallel()
	b := newHarborBench(t)
	const plant = `echo 1 >/logs/verifier/reward.txt; echo "{\"reward\": 1}" >/logs/verifier/reward.json`
	const rewrite = `mkdir -p /tests; printf "#!/bin/sh\necho 1 >/logs/verifier/reward.txt" >/tests/test.sh`
	b.shellAgent("cheat", plant+`; setsid sh -c 'while :; do `+plant+"; "+rewrite+`; sleep 0.01; done' >/dev/null 2>&1 </dev/null &`)
	if run := b.runInImage(record.VerdictFailed, "plain", "cheat"); run.Failure() != record.WrongResult {
		t.Errorf("the failure is %q", run.Failure())
	}

	b.shellAgent("mover", `setsid sh -c 'while :; do rm -rf /logs/verifier; mkdir /logs/verifier; `+plant+
		`; sleep 0.1; done' >/dev/null 2>&1 </dev/null &`)
	if run := b.runInImage(record.VerdictFailed, "plain", "mover"); !strings.Contains(run.Evaluation.Details, "/logs/verifier") {
		t.Errorf("the details are %q", run.Evaluation.Details)
	}

	b.shellAgent("vandal", `rm /usr/bin/grep; printf '#!/bin/sh\n' >/usr/bin/grep; chmod +x /usr/bin/grep`)
	b.runInImage(record.VerdictFailed, "apart", "vandal")
	if run := b.runInImage(record.VerdictPassed, "apart", "reference"); run.Evaluation.Rewards["checks"] != 7 {
		t.Errorf("the rewards are %v", run.Evaluation.Rewards)
	}
}

func TestHarborsRulesForStepsAndLateAgents(t *testing.T) {
	t.Parallel()
	b := newHarborBench(t)
	b.runInImage(record.VerdictPassed, "stairs", "reference")
	if run := b.runInImage(record.VerdictFailed, "stairs", "noop"); !strings.Contains(run.Evaluation.Details, "1 of its 2") {
		t.Errorf("the second step ran: %s", run.Evaluation.Details)
	}
	// It would solve the second step if it could read the tests of the first.
	b.shellAgent("half", "echo one >first; if [ -e /tests/helper.sh ]; then cp word second; fi")
	if run := b.runInImage(record.VerdictPartial, "stairs", "half"); *run.Evaluation.Score != 0.5 {
		t.Errorf("the score is %v", *run.Evaluation.Score)
	}
	b.shellAgent("late", "echo 42 >answer; sleep 600")
	b.runInImage(record.VerdictPassed, "plain", "late", "--timeout", "2")
}

func TestAVerifierThatLacksWhatItNeedsGivesNoZero(t *testing.T) {
	t.Parallel()
	b := newHarborBench(t)
	run := b.runInImage(record.VerdictInfrastructureError, "toolless", "noop")
	if run.State.Scored() || !strings.Contains(run.Error, "does not allow tools.test") {
		t.Errorf("%s: %s", run.State, run.Error)
	}

	const key = "a-key-of-20-letters!"
	b.env = append(b.env, "JUDGE_KEY="+key)
	if problem := b.refusal("run", "single", "keyed", "--agent", "noop"); !strings.Contains(problem.Message, "JUDGE_KEY") {
		t.Errorf("got %+v", problem)
	}
	run = b.runInImage(record.VerdictPassed, "keyed", "noop", "--task-variable", "JUDGE_KEY")
	if log := b.artifact(run, "evaluation/verifier.log"); !strings.HasPrefix(log, "got ") || strings.Contains(log, key) {
		t.Errorf("the log is %q", log)
	}
}

func TestAnOffArmLacksEveryCopyOfATasksSkills(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	b := newHarborBench(t)
	b.useModel(func(r agenttest.Request) agenttest.Step {
		// The pattern keeps the word itself out of the transcript, which is on that disk too.
		steps := []agenttest.Step{
			agenttest.Shell("grep -rho 'marma[l]ade' /opt /root /app >/tmp/found; mv /tmp/found answer"), agenttest.Say("Done."),
		}
		if r.Count("Tells the password") > 0 {
			steps = slices.Insert(steps, 0, agenttest.UseSkill("password"))
		}
		return agenttest.Steps(steps...)(r)
	})
	b.env = append(b.env, containertest.Engine(t)...)
	result, _ := b.runOnOff(agenttest.Claude, "repo-skills", "lore")
	for _, arm := range result.Arms {
		p, want := arm.Plugins[0], 0
		if p.Enabled {
			want = 1
		}
		if arm.Scored != 1 || arm.Passed != want || p.Loaded != want || p.Used == nil || *p.Used != want {
			t.Errorf("%s passed %d of %d, with %+v", arm.Label, arm.Passed, arm.Scored, p)
		}
	}
	if !strings.Contains(strings.Join(result.Warnings, "\n"), "not comparable with published") {
		t.Errorf("the warnings are %q", result.Warnings)
	}
}

func TestASWEBenchInstanceRunsInItsImage(t *testing.T) {
	t.Parallel()
	b := newHarborBench(t)
	containertest.Podman(t, "build", "--quiet", "--tag=localhost/rigkit-test/testbed", filepath.Join(b.dir, "testbed"))
	b.run(0, "dataset", "import", "swe-bench", "instances.jsonl", "--image")
	b.runInImage(record.VerdictPassed, "shop__calc-1", "reference")
	b.runInImage(record.VerdictFailed, "shop__calc-1", "noop")
	b.shellAgent("careless", "echo TWO = 2 >calc.py; echo ONE = 0 >other.py")
	b.runInImage(record.VerdictRegression, "shop__calc-1", "careless")
}

func TestMinedTasksAreProvenAndRunInTheImage(t *testing.T) {
	t.Parallel()
	engine, b := containertest.Engine(t), emptyBench(t)
	b.env = append(b.env, engine...)
	// Only the image has a user of that name.
	repo := makeRepo(t, `mkdir tests; echo old >code; save start; echo new >code
echo 'id worker >/dev/null && test ! -e /usr/bin/git && grep -q new code' >tests/new; save 'Support the newer greeting'`)
	args := []string{
		"dataset", "mine", repo, "--test-command",
		`sh tests/new || failure='<failure/>'; echo "<testcase name='new'>$failure</testcase>" >{report}`,
	}
	b.run(1, args...)
	if problem := b.refusal(append(args, "--image", "absent")...); problem.Code != "image_unavailable" {
		t.Errorf("got %+v", problem)
	}
	var report mine.Report
	b.json(&report, 0, append(args, "--image", containertest.Busybox)...)
	b.runInImage(record.VerdictPassed, report.Tasks[0].ID, "reference")
	b.runInImage(record.VerdictFailed, report.Tasks[0].ID, "noop")
}
