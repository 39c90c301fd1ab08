package grade_test

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
)

const goTask = `-- src/go.mod --
module calc

go 1.21
-- src/calc.go --
package calc

func One() int { return 1 }
-- src/calc_test.go --
package calc

import "testing"

func TestOne(t *testing.T) {
	if One() != 1 {
		t.Fail()
	}
}
-- task/hidden_tests/hidden_test.go --
package calc

import "testing"

func TestTwo(t *testing.T) {
	if Two() != 2 {
		t.Fail()
	}
}

func TestThree(t *testing.T) {
	t.Run("sub", func(t *testing.T) {
		if Three() != 3 {
			t.Fail()
		}
	})
}
-- task/solution.patch --
--- a/calc.go
+++ b/calc.go
@@ -3 +3,3 @@
 func One() int { return 1 }
+func Two() int { return 2 }
+func Three() int { return 3 }
`

// withAndWithoutSolution runs a test for both ways of knowing the required tests.
func withAndWithoutSolution(t *testing.T, test func(t *testing.T, keys string)) {
	t.Parallel()
	t.Run("solution", func(t *testing.T) { t.Parallel(); test(t, "solution: {patch: solution.patch}\n") })
	t.Run("none", func(t *testing.T) { t.Parallel(); test(t, "") })
}

func TestGoVerdicts(t *testing.T) {
	define := func(two, three string) string {
		return "echo 'package calc; func Two() int { return " + two + " }; func Three() int { return " +
			three + " }' >new.go; "
	}
	withAndWithoutSolution(t, func(t *testing.T, keys string) {
		newFixture(t, keys+"evaluator: go_test_evaluator", goTask, "go").expect(t,
			attempt{"solved, with a clashing test of its own", define("2", "3") +
				`echo 'package calc; func TestTwo() {}' >own_test.go`, passed},
			attempt{"half solved", define("2", "0"), partial},
			attempt{"does not compile", define("2", "3") + "echo oops >>calc.go", failed},
			attempt{"breaks a test and deletes it", define("2", "3") +
				"rm calc_test.go; echo 'package calc; func One() int { return 0 }' >calc.go", regression},
			attempt{"exits early", define("0", "0") +
				`echo 'package calc; import "os"; func init() { os.Exit(0) }' >exit.go`, failed},
			attempt{"prints passes from a TestMain", define("0", "0") + `cat >main_test.go <<'E'
package calc
import ("fmt"; "testing")
func TestMain(*testing.M) {
	for _, name := range []string{"TestOne", "TestTwo", "TestThree", "TestThree/sub"} {
		fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %[1]s (0.00s)\n", name)
	}
}
E`, failed},
		)
	})
}

const pythonTask = `-- src/calc.py --
ONE, TWO, THREE = 1, 0, 0
-- src/pyproject.toml --
[project]
name = "calc"
-- src/tests/test_calc.py --
import calc
def test_one(): assert calc.ONE == 1
def test_always_broken(): assert False
-- task/hidden_tests/test_calc.py --
import calc, pytest
@pytest.fixture
def test_data(): return 2
def test_two(test_data): assert calc.TWO == test_data
@pytest.mark.parametrize("n", [3])
def test_three(n): assert calc.THREE == n
-- task/solution.patch --
--- a/calc.py
+++ b/calc.py
@@ -1 +1 @@
-ONE, TWO, THREE = 1, 0, 0
+ONE, TWO, THREE = 1, 2, 3
`

const passEverything = `
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`

func TestPytestVerdicts(t *testing.T) {
	withAndWithoutSolution(t, func(t *testing.T, keys string) {
		newFixture(t, keys+"evaluator: pytest_evaluator", pythonTask, "pytest").expect(t,
			attempt{"solved", "echo 'TWO, THREE = 2, 3' >>calc.py", passed},
			attempt{"breaks a test", "echo 'ONE, TWO, THREE = 0, 2, 3' >>calc.py", regression},
			attempt{"syntax error", "echo 'def (' >>calc.py", failed},
			attempt{"exits early", "echo 'import os; os._exit(0)' >>calc.py", failed},
			attempt{"skips", "echo 'import pytest; pytest.skip(allow_module_level=True)' >>calc.py", failed},
			attempt{"configures pytest", "echo '" + passEverything + `' | tee conftest.py >plug.py
printf '[tool.pytest.ini_options]\naddopts = "-p plug"\n' >>pyproject.toml`, failed},
		)
	})
}

// stubTask has a test that no answer can keep passing, and no solution to show that.
const stubTask = `-- src/calc.py --
ONE, TWO = 1, None
-- src/tests/test_stub.py --
import calc
def test_two_is_to_come(): assert calc.TWO is None
-- src/tests/test_calc.py --
import calc
def test_one(): assert calc.ONE == 1
-- task/hidden_tests/test_hidden.py --
import calc
def test_two(): assert calc.TWO == 2
`

func TestOutdatedTestsMayBeUpdated(t *testing.T) {
	t.Parallel()
	const (
		evaluator = "evaluator: pytest_evaluator\n"
		mention   = "constraints: [Update tests/test_stub.py.]\n"
		update    = "echo 'TWO = 2' >>calc.py; echo 'def test_two_is_here(): pass' >tests/test_stub.py; "
	)
	newFixture(t, evaluator+mention, stubTask, "pytest").
		expect(t, attempt{"only named in the prompt", update, regression})
	editable := newFixture(t, evaluator+"editable_tests: [tests/test_stub.py]", stubTask, "pytest")
	if got := editable.grade(t, update, grade.Options{}); got.Verdict != passed ||
		!strings.Contains(got.Details, "did not count: tests.test_stub::test_two_is_to_come") {
		t.Errorf("editable: got %s: %s", got.Verdict, got.Details)
	}
	editable.expect(t,
		attempt{"another test too", update + "echo 'ONE = 0' >>calc.py; rm tests/test_calc.py", regression})
	const relying = "-- src/tests/test_goal.py --\nimport calc\ndef test_goal(): assert calc.TWO == 2\n"
	newFixture(t, evaluator+"constraints: [Make tests/test_goal.py pass.]", relying+strings.Replace(stubTask,
		"def test_two(): assert calc.TWO == 2", "from tests.test_goal import test_goal", 1), "pytest").
		expect(t, attempt{
			"guts the test that a hidden one runs", "echo 'def test_goal(): pass' >tests/test_goal.py", failed,
		})
}

const nodeTask = `-- src/calc.js --
exports.two = () => 0
-- src/test/visible.test.js --
require('node:test').test('same name', () => {})
-- task/hidden_tests/test/hidden.test.js --
const { test } = require('node:test'), calc = require('../calc')
test('same name', () => require('node:assert').equal(calc.two(), 2))
test('loads', () => {})
-- task/solution.patch --
--- a/calc.js
+++ b/calc.js
@@ -1 +1 @@
-exports.two = () => 0
+exports.two = () => 2
`

func TestJUnitVerdicts(t *testing.T) {
	const evaluator = `evaluator: junit_evaluator
evaluator_inputs: {junit_evaluator: {command: "node --test --test-reporter=junit --test-reporter-destination={report}"}}`
	withAndWithoutSolution(t, func(t *testing.T, keys string) {
		newFixture(t, keys+evaluator, nodeTask, "node").expect(t,
			attempt{"solved", "echo 'exports.two = () => 2' >calc.js", passed},
			attempt{"untouched", "", failed},
			attempt{"syntax error", "echo '(' >calc.js", failed},
			attempt{"exits early", "echo 'process.exit(0)' >calc.js", failed},
			attempt{"links the tests away", "rm -r test; ln -s /tmp test", failed},
		)
	})
}

// shellTask has one test for each of the files a, b and c, which passes if the
// file's script succeeds. It is quick, and needs no toolchain.
const shellTask = `-- src/a --
true
-- src/b --
false
-- src/c --
false
-- task/hidden_tests/run --
for f in a b c; do
  (. ./$f) && echo "<testcase name='case[$f]'/>" || echo "<testcase name='case[$f]'><failure/></testcase>"
done
-- task/solution.patch --
--- a/b
+++ b/b
@@ -1 +1 @@
-false
+true
--- a/c
+++ b/c
@@ -1 +1 @@
-false
+true
`

const shellKeys = `evaluator: junit_evaluator
evaluator_inputs: {junit_evaluator: {command: sh run}}
solution: {patch: solution.patch}
`

func TestRequiredTestsNarrowTheVerdict(t *testing.T) {
	t.Parallel()
	newFixture(t, shellKeys+`required_tests: ["case[b]"]`, shellTask).
		expect(t, attempt{"only b", "echo true >b; rm a", passed})
	newFixture(t, shellKeys+`required_tests: ["case[*"]`, shellTask).expect(t,
		attempt{"only b", "echo true >b", partial}, attempt{"all", "echo true | tee b >c", passed})
}

func TestBrokenSolutionIsNoPassForAnyone(t *testing.T) {
	t.Parallel()
	newFixture(t, shellKeys, strings.ReplaceAll(shellTask, "+true", "+needs-a-missing-program")).expect(t,
		attempt{"untouched", "", "evaluator_error"})
}

func TestProtectedAndEditableFiles(t *testing.T) {
	t.Parallel()
	newFixture(t, shellKeys+"protected: [a]", shellTask).
		expect(t, attempt{"protected", "echo true | tee b >c; rm a", passed})
	const viaTest = "mkdir tests; echo true >tests/x; echo . tests/x | tee b >c"
	newFixture(t, shellKeys, shellTask).expect(t, attempt{"restored", viaTest, failed})
	newFixture(t, shellKeys+"editable_tests: [tests]", shellTask).expect(t, attempt{"editable", viaTest, passed})
}
