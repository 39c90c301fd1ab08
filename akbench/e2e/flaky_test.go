package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// flakyTask is solved by putting "one two" after the name in the file code. The script luck counts the runs under
// each name in a folder, and fails in those whose numbers are listed there.
const flakyTask = `-- datasets/bug_fix/flaky/task.yaml --
id: flaky
version: "1"
task:
  category: bug_fix
  difficulty: easy
  repository: {source: src}
  solution: {patch: solution.patch}
  %s
-- datasets/bug_fix/flaky/description.md --
Count to two.
-- datasets/bug_fix/flaky/solution.patch --
--- a/code
+++ b/code
@@ -1 +1 @@
-untouched
+solution one two
-- datasets/bug_fix/flaky/hidden_tests/tests/new --
grep -q one code
-- src/code --
untouched
-- src/luck --
read name rest <code; cd %q; echo >>$name.runs
! grep -qsw $(wc -l <$name.runs) $name.fails
-- src/tests/old --
sh luck
-- src/run --
for f; do sh $f && echo "<testcase name='[$f]'/>" || echo "<testcase name='[$f]'><failure/></testcase>"; done
-- src/second --
sh luck && grep -q two code
`

func TestFlakyTestsFailNoCorrectWorkAndPassNoOther(t *testing.T) {
	t.Parallel()
	const (
		junit = "evaluator: junit_evaluator\n  evaluator_inputs: {junit_evaluator: {command: [sh, -c, 'sh run %s " +
			">{report}']}}"
		narrow   = "\n  whole_suite: true\n  required_tests: ['[tests/new]']"
		command  = "evaluator: command_evaluator\n  evaluator_inputs: {command_evaluator: {command: sh second}}"
		complete = "work one two"
	)
	required, whole := fmt.Sprintf(junit, "tests/new second"), fmt.Sprintf(junit, "tests/new")+narrow
	for _, test := range []struct {
		name, keys, code         string
		workFails, solutionFails string
		want                     record.Verdict
		says                     string
		runs                     int // of the work
	}{
		{"steady", required, complete, "", "", record.VerdictPassed, "", 1},
		{"unlucky", required, complete, "1 2 4", "12", record.VerdictPassed, "run again: [second]", 9},
		{"half a fix", required, "work one", "", "2", record.VerdictPartial, "", 4},
		{"race", required, complete, "1", "", record.VerdictPartial, "only at times", 5},
		{
			"far flakier than the solution", required, complete, "1 3 4 5 6", "12", record.VerdictPartial,
			"only at times", 6,
		},
		{"whole suite, one failure", whole, complete, "1", "", record.VerdictPassed, "", 5},
		{"whole suite, unlucky", whole, complete, "1 3", "12", record.VerdictPassed, "", 7},
		{"whole suite, race", whole, complete, "1 3", "", record.VerdictRegression, "[tests/old]", 7},
		{"command, unlucky", command, complete, "1", "12", record.VerdictPassed, "is flaky", 5},
		{"command, half a fix", command, "work one", "", "2", record.VerdictFailed, "", 4},
		{"command, race", command, complete, "1", "", record.VerdictFailed, "only at times", 5},
		{"command, no change", command, "untouched", "", "", record.VerdictFailed, "", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			counts := filepath.Join(b.dir, "counts")
			b.write(fmt.Sprintf(flakyTask, test.keys, counts) +
				"-- counts/work.fails --\n" + test.workFails + "\n-- counts/solution.fails --\n" + test.solutionFails)
			b.shellAgent("a", "echo "+test.code+" >code")
			status := 1
			if test.want == record.VerdictPassed {
				status = 0
			}
			var run record.Run
			b.json(&run, status, "run", "single", "flaky", "--agent", "a", "--no-sandbox")
			if e := run.Evaluation; e.Verdict != test.want || !strings.Contains(e.Details, test.says) {
				t.Errorf("got %s, want %s and %q: %s", e.Verdict, test.want, test.says, e.Details)
			}
			if runs, err := os.ReadFile(filepath.Join(counts,
				strings.Fields(test.code)[0]+".runs")); len(runs) != test.runs {
				t.Errorf("the work ran %d times, want %d (%v)", len(runs), test.runs, err)
			}
		})
	}
}

func TestFlakyOldTestNeitherCatchesAMutantNorSinksNewTests(t *testing.T) {
	t.Parallel()
	const (
		keys = "editable_tests: [tests]\n  evaluator: mutation_evaluator\n" +
			"  evaluator_inputs: {mutation_evaluator: {command: [sh, -c, 'sh run tests/* >{report}']}}"
		mutant = `-- datasets/bug_fix/flaky/mutants/renamed.patch --
--- a/code
+++ b/code
@@ -1 +1 @@
-untouched
+mutant
`
	)
	for _, test := range []struct {
		name, newTest, fails string
		status               int
	}{
		{"a lucky catch", "true", "-- counts/mutant.fails --\n1 2", 1},
		// The agent's tests have the first run and four more. The second is the untouched task's, as are the last.
		{"an unlucky start", "grep -q untouched code", "-- counts/untouched.fails --\n1 9", 0},
	} {
		b := newBench(t)
		b.write(fmt.Sprintf(flakyTask, keys, filepath.Join(b.dir, "counts")) + mutant + test.fails)
		b.shellAgent("a", "echo "+test.newTest+" >tests/new")
		var run record.Run
		if b.json(&run, test.status, "run", "single", "flaky", "--agent", "a", "--no-sandbox"); !strings.Contains(
			run.Evaluation.Details, "the tests caught") {
			t.Errorf("%s: %s", test.name, run.Evaluation.Details)
		}
	}
}
