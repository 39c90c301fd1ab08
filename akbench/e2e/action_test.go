//go:build unix

package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// job is what a run of the action left behind.
type job struct {
	passed                bool
	log, summary, outputs string
}

// runAction runs the action's step "compare" at the top of the project, as GitHub's runner would.
func (b *bench) runAction(inputs map[string]string) job {
	b.t.Helper()
	var action struct {
		Inputs map[string]any `json:"inputs"`
		Runs   struct {
			Steps []map[string]any `json:"steps"`
			Using string           `json:"using"`
		} `json:"runs"`
	}
	dir, temp := filepath.Join(clitest.Root(), "akbench", "action"), b.t.TempDir()
	must.OK(b.t, must.Value(yamlfile.ReadOne(filepath.Join(dir, "action.yml"))).DecodeKnown(&action))
	cmd := b.command()
	cmd.Env = append(cmd.Env, "GITHUB_ACTION_PATH="+dir, "RUNNER_TEMP="+temp, "GITHUB_BASE_REF=main",
		"GITHUB_RUN_ID="+filepath.Base(temp), "GITHUB_RUN_ATTEMPT=1",
		"GITHUB_OUTPUT="+temp+"/outputs", "GITHUB_STEP_SUMMARY="+temp+"/summary")
	var script string
	for _, step := range action.Runs.Steps {
		run, _ := step["run"].(string)
		if strings.Contains(run, "${{") {
			b.t.Errorf("an expression becomes code in %q", run)
		}
		if step["id"] != "compare" {
			continue
		}
		script = "PATH=" + filepath.Dir(cmd.Path) + ":$PATH\n" + run
		for variable, expression := range step["env"].(map[string]any) {
			name := regexp.MustCompile(`^\$\{\{ inputs\.(\S+) }}$`).FindStringSubmatch(expression.(string))[1]
			fallback, _ := action.Inputs[name].(map[string]any)["default"].(string)
			cmd.Env = append(cmd.Env, variable+"="+cmp.Or(inputs[name], fallback))
		}
	}
	step := exec.Command(clitest.Require(b.t, "bash"), "-eo", "pipefail", "-c", script)
	step.Dir, step.Env = cmd.Dir, cmd.Env
	log, err := step.CombinedOutput()
	return job{
		err == nil, string(log), string(must.Value(os.ReadFile(temp + "/summary"))),
		string(must.Value(os.ReadFile(temp + "/outputs"))),
	}
}

func (j job) want(t *testing.T, result, summary string) {
	t.Helper()
	if j.passed != (result != "failed") || !strings.HasPrefix(j.outputs, "result="+result+"\n") ||
		!strings.Contains(j.summary, summary) {
		t.Errorf("want %s and %q, got %+v", result, summary, j)
	}
}

func TestTheActionGatesAPullRequest(t *testing.T) {
	t.Parallel()
	b := newEditBench(t)
	b.shell(".", "git update-ref refs/remotes/origin/main main")
	inputs := map[string]string{"project": ".", "agent": "claude-code", "max-cost": "50"}
	b.runAction(inputs).want(t, "unchanged", "ran nothing")

	b.shell(".", "echo 'Know that "+secret+".' >>AGENTS.md; git commit -qam Tell")
	passed := b.runAction(inputs)
	passed.want(t, "passed", "-head is better than")
	_, report, _ := strings.Cut(strings.TrimSpace(passed.outputs), "report=")
	if pages, _ := filepath.Glob(report + "/*.html"); len(pages) != 1 {
		t.Errorf("the report holds %v", pages)
	}

	inputs["max-cost"], inputs["concurrency"] = "0.0000001", "1"
	b.runAction(inputs).want(t, "failed", "Only 1 of 12 planned runs")
	inputs["max-cost"] = "0"
	b.runAction(inputs).want(t, "failed", "a max-cost above 0")

	for _, name := range []string{"project", "agent", "max-cost", "plugin", "within", "within-cost", "base"} {
		inputs := map[string]string{"project": ".", "agent": "claude-code", "max-cost": "50"}
		inputs[name] = `1 --help "; touch ran; $(touch ran)`
		if b.runAction(inputs).want(t, "failed", "akbench"); fspath.Exists(filepath.Join(b.dir, "ran")) {
			t.Fatalf("the input %s ran as a command", name)
		}
	}
	inputs["max-cost"], inputs["plugin"] = "50", "skills:mistyped"
	b.runAction(inputs).want(t, "failed", "could not plan")
}

// The secret is only in a page two imports away, so the verdict shows that Claude Code loaded each arm's own version.
func TestTheActionTestsAnEditToAnImportedPage(t *testing.T) {
	t.Parallel()
	b := newEditBench(t)
	b.shell(".", `mkdir docs; echo @docs/index.md >>AGENTS.md; echo @style.md >docs/index.md
		echo 'Indent with tabs, and keep every line short.' >docs/style.md; git add AGENTS.md docs; git commit -qm Import
		git update-ref refs/remotes/origin/main HEAD
		echo 'Know that `+secret+`.' >>docs/style.md; git commit -qam Tell; git checkout -q HEAD~ -- docs`)
	for _, plugin := range []string{"instructions:.", "instructions:AGENTS.md"} {
		b.runAction(map[string]string{"project": ".", "agent": "claude-code", "max-cost": "50", "plugin": plugin}).
			want(t, "passed", "-head is better than")
	}

	b.shell(".", `echo solved >datasets/answers.md; echo @datasets/answers.md >>AGENTS.md
		git add datasets/answers.md; git commit -qam Leak`)
	leak := b.runAction(map[string]string{"project": ".", "agent": "claude-code", "max-cost": "50"})
	if leak.want(t, "failed", "could not plan"); !strings.Contains(leak.log, "must not see") {
		t.Errorf("an import of a task's file gave %s", leak.log)
	}
}

// newEditBench returns a repository with an AGENTS.md, and a project with six tasks, on a branch beside main.
// Claude Code solves them only if it is told the secret.
func newEditBench(t *testing.T) *bench {
	t.Helper()
	agenttest.Claude.Require(t)
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(tinyTasks("", sixTasks...) + "-- AGENTS.md --\nPrices are whole cents, and every function says so.\n")
	b.useModel(solveIfTold())
	b.shell(".", "git init -qb main; git add -A; git commit -qm Start; git checkout -qb edit")
	return b
}
