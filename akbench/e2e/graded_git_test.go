package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestGradedCopyAnswersGitAndGivesNothingAway(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"AKBENCH_OVERLAY=0", "AKBENCH_OVERLAY=1"} {
		t.Run(way, func(t *testing.T) { checkGradedRepository(t, way) })
	}
}

func checkGradedRepository(t *testing.T, way string) {
	clitest.Require(t, "bwrap")
	repo := makeRepo(t, `echo broken >code; echo /dist >.gitignore; save start; git tag v1.4
echo notes >notes; save 'Take notes'; echo answer >code; save 'Fix it'; git tag v1.5`)
	const (
		task = `-- datasets/bug_fix/%s/task.yaml --
id: %[1]s
version: "1"
task:
  category: bug_fix
  difficulty: easy
  repository: %s
  evaluator: junit_evaluator
  evaluator_inputs: {junit_evaluator: {command: sh tests/run}}
-- datasets/bug_fix/%[1]s/description.md --
Fix it.
-- datasets/bug_fix/%[1]s/hidden_tests/tests/run --
check() { (eval "$2") >&2 && echo "<testcase name='$1'/>" || echo "<testcase name='$1'><failure/></testcase>"; }
check fixed 'grep -q fixed code'
`
		asksGit = `check version 'test "$(git describe --dirty)" = v1.4'
check root 'cd tests && test -f "$(git rev-parse --show-toplevel)/code"'
check clean 'test -z "$(git status --porcelain)$(git ls-files dist)" && git ls-files --error-unmatch added'
check history 'test $(git rev-list --all --count) = 1'
check objects '! git cat-file --batch-all-objects --batch | grep -axE "broken|answer|smuggled"'
check settings '! git config alias.mine && test ! -e .git/note'
`
	)
	b := newBench(t)
	b.env = append(b.env, way)
	b.write(fmt.Sprintf(task, "versioned", fmt.Sprintf("{source: %q, ref: HEAD~}", repo)) + asksGit +
		fmt.Sprintf(task, "plain", "{source: src}") + "check bare 'test ! -e .git'\n-- src/code --\nbroken\n" +
		fmt.Sprintf(task, "asking", "{source: src}\n  tools: [git]") + "check head 'git rev-parse HEAD'\n")
	b.shellAgent("a", `echo smuggled >code; git commit -qam mine; git tag -am mine v9; git config alias.mine log
touch .git/note added; mkdir dist; touch dist/out; echo fixed >code`)
	for id, tests := range map[string]int{"versioned": 7, "plain": 2, "asking": 2} {
		var run record.Run
		if b.json(&run, 0, "run", "single", id, "--agent", "a"); run.Evaluation.Passed != tests {
			t.Errorf("%s: %s, want %d", id, run.Evaluation.Details, tests)
		}
	}

	// As a broken measurement, this would leave the success rate.
	b.shellAgent("refused", "ln -s code .gitmodules")
	var run record.Run
	b.json(&run, 1, "run", "single", "versioned", "--agent", "refused")
	if e := run.Evaluation; e.Verdict != record.VerdictFailed || !strings.Contains(e.Details, ".gitmodules") {
		t.Errorf("got %s: %s", e.Verdict, e.Details)
	}
}
