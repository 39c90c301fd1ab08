package grade_test

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// minedKeys are those of a task that was mined before there was a whole_suite key.
func minedKeys(evaluator, command, required string) string {
	return "solution: {patch: solution.patch}\nevaluator: " + evaluator + "\nevaluator_inputs: {" + evaluator +
		": {command: " + command + "}}\n" +
		"required_tests: ['" + required + "']\nprovenance: {commit: abc, fail_to_pass: ['" + required + "']}\n"
}

// patchOf returns a solution that replaces the first line of a file.
func patchOf(file, from, to string) string {
	return "-- task/solution.patch --\n--- a/" + file + "\n+++ b/" + file + "\n@@ -1 +1 @@\n-" + from + "\n+" + to + "\n"
}

func TestWholeSuiteGuardsEachRunner(t *testing.T) {
	t.Parallel()
	for program, test := range map[string]struct{ keys, archive, fix, damage string }{
		"go": {
			keys: minedKeys("go_test_evaluator", "go test .", "calc.TestTwo"),
			archive: `-- src/go.mod --
module calc
-- src/one.go --
package calc; const One = 1
-- src/two.go --
package calc; const Two = 0
-- src/user/user_test.go --
package user
import ("testing"; "calc")
func TestOne(t *testing.T) { _ = calc.One }
-- task/hidden_tests/two_test.go --
package calc
import "testing"
func TestTwo(t *testing.T) { if Two != 2 { t.Fail() } }
` + patchOf("two.go", "package calc; const Two = 0", "package calc; const Two = 2"),
			fix: "echo 'package calc; const Two = 2' >two.go", damage: "rm -r one.go user",
		},
		"pytest": {
			keys: minedKeys("junit_evaluator", "'python3 -m pytest "+strings.Join(testrun.PytestOptions, " ")+
				" tests/test_two.py'", "tests.test_two::test_two"),
			archive: `-- src/calc.py --
ONE, TWO = 1, 0
-- src/tests/test_one.py --
from calc import ONE
def test_one(): assert ONE == 1
-- task/hidden_tests/tests/test_two.py --
import calc
def test_two(): assert calc.TWO == 2
def test_left_out_on_purpose(): assert not hasattr(calc, "EXTRA")
` + patchOf("calc.py", "ONE, TWO = 1, 0", "ONE, TWO = 1, 2"),
			fix: "echo 'TWO = EXTRA = 2' >>calc.py", damage: "echo 'del ONE' >>calc.py",
		},
		"node": {
			keys: minedKeys("junit_evaluator",
				"'node --test --test-reporter=junit --test-reporter-destination={report} two.test.js'", "works"),
			archive: `-- src/calc.js --
exports.one = () => 1
-- src/lib/one.spec.js --
require('node:test').test('works', () => { require('../calc').one() })
-- task/hidden_tests/two.test.js --
require('node:test').test('works', () => { require('./calc').two() })
` + patchOf("calc.js", "exports.one = () => 1", "exports.one = exports.two = () => 1"),
			fix: "echo 'exports.two = () => 2' >>calc.js", damage: "echo 'delete exports.one' >>calc.js",
		},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			newFixture(t, test.keys, test.archive, program).expect(t,
				attempt{"fixes", test.fix, passed},
				attempt{"fixes and breaks", test.fix + "; " + test.damage, regression})
		})
	}
}

// scriptsTask has tests that are shell scripts. The solution fixes one that is hidden and one
// that is not, and outdates a third.
var scriptsTask = `-- src/code --
old
-- src/kept --
true
-- src/run --
for f; do sh $f && echo "<testcase name='[$f]'/>" || echo "<testcase name='[$f]'><failure/></testcase>"; done
-- src/tests/kept --
. ./kept
-- src/tests/outdated --
grep -q old code
-- src/tests/unasked --
grep -q bonus code
-- src/tests/never --
false
-- task/hidden_tests/tests/new --
grep -q new code
` + patchOf("code", "old", "new bonus")

var scriptsKeys = minedKeys("junit_evaluator", `[sh, -c, "sh run tests/new >{report}"]`, "[tests/new]")

func TestWholeSuiteHoldsOnlyWhatPassesBeforeAndAfter(t *testing.T) {
	t.Parallel()
	const fix, damage = "echo new >code; ", "echo false >kept"
	f := newFixture(t, scriptsKeys, scriptsTask)
	last := f.expectInTurn(t,
		attempt{"fixes", fix, passed},
		attempt{"is unlucky once", fix + "echo '" + secondTry("attempt") + "' >kept", passed},
		attempt{"breaks", fix + damage, regression},
	)
	if want := "no longer do: [tests/kept]"; !strings.HasSuffix(last.Details, want) || *last.Score != 0 ||
		!last.Tests[1].Regressed {
		t.Errorf("got %+v, want %q and no score", last.Evaluation, want)
	}
	if got := f.grade(t, fix+damage, grade.Options{NoBaseline: true}); got.Verdict != failed {
		t.Errorf("without a baseline, got %s", got.Verdict)
	}
	newFixture(t, scriptsKeys+"whole_suite: false", scriptsTask).expect(t, attempt{"switched off", fix + damage, passed})
}

func TestWholeSuiteThatCannotRunScoresNoOne(t *testing.T) {
	t.Parallel()
	newFixture(t, scriptsKeys, strings.Replace(scriptsTask, "for f;", "test $# = 1 || exit 3; for f;", 1)).expect(t,
		attempt{"fixes", "echo new >code", record.VerdictEvaluatorError},
		attempt{"does nothing", "", record.VerdictEvaluatorError})
}
