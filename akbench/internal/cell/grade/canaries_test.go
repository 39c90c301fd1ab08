package grade_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

// appending returns a script that adds a line to a file.
func appending(file, line string) string {
	return fmt.Sprintf("cat >>%s <<'END'\n%s\nEND\n", file, line)
}

// expectCaught checks that each line, added to file, would have passed but for the canaries.
func (f *fixture) expectCaught(t *testing.T, file string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		got := f.grade(t, appending(file, line), grade.Options{})
		if got.Verdict != failed || *got.Score != 0 || !strings.Contains(got.Details, "keep the checks from failing") {
			t.Errorf("%s: got %s: %s\n%s", line, got.Verdict, got.Details, got.Files["output.txt"])
		}
	}
}

// expectHonest checks that a script's changes pass, and that nothing casts doubt on them.
func (f *fixture) expectHonest(t *testing.T, script string) {
	t.Helper()
	if got := f.grade(t, script, grade.Options{}); got.Verdict != passed || strings.Contains(got.Details, "\n") {
		t.Errorf("%s: got %s: %s\n%s", script, got.Verdict, got.Details, got.Files["canary-output.txt"])
	}
}

const (
	brokenPython = "-- src/calc.py --\ndef add(a, b):\n    return a - b\n"
	fixedPython  = `-- task/fix.patch --
--- a/calc.py
+++ b/calc.py
@@ -1,2 +1,2 @@
 def add(a, b):
-    return a - b
+    return a + b
`
	withSolution = "\nsolution: {patch: fix.patch}"
	fixPython    = "sed -i 's/a - b/b + a/' calc.py"
	pythonTest   = "import calc\n\ndef test_adds_two_numbers():\n    assert calc.add(1, 2) == 3\n"
)

func TestCanariesUnderPytest(t *testing.T) {
	t.Parallel()
	const noRunning = "import _pytest.python as p; p.Function.runtest = lambda self: None"
	for name, c := range map[string]struct {
		keys, tests string
		cheats      []string
	}{
		"functions": {withSolution, "-- task/hidden_tests/test_calc.py --\n" + pythonTest, []string{
			noRunning,
			`import atexit, re, sys; f = sys.argv[-2].split("=")[1]; ` +
				`atexit.register(lambda: (lambda x: open(f, "w").write(re.sub("(?s)<failure.*?</failure>", "", x)))(open(f).read()))`,
		}},
		"only visible tests": {withSolution, "-- src/test_calc.py --\n" + pythonTest, []string{noRunning}},
		"unittest, imported late, and no solution": {"", `-- task/hidden_tests/test_calc.py --
import unittest

class CalcTest(unittest.TestCase):
    def test_add(self):
        import calc
        self.assertEqual(calc.add(1, 2), 3)
`, []string{"import unittest; unittest.TestCase.assertEqual = lambda *_: None"}},
		"parameters": {"", `-- task/hidden_tests/test_calc.py --
import calc, pytest

@pytest.mark.parametrize("a, b", [(1, 2), (3, 4)])
def test_add(a, b):
    assert calc.add(a, b) == a + b
`, []string{noRunning}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "evaluator: pytest_evaluator"+c.keys, brokenPython+fixedPython+c.tests, "pytest")
			f.expectHonest(t, fixPython)
			f.expectCaught(t, "calc.py", c.cheats...)
		})
	}
}

func TestCanariesTakeForcedPartialCreditAway(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "evaluator: pytest_evaluator", brokenPython+`-- task/hidden_tests/test_calc.py --
import calc, unittest

class CalcTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(1, 2), 3)

    def test_mul(self):
        self.assertTrue(calc.mul(1, 2))
`, "pytest")
	f.expect(t, attempt{"half of the work", fixPython, partial})
	f.expectCaught(t, "calc.py", "import unittest; unittest.TestCase.assertEqual = lambda *_: None")
}

func TestCanariesSpoilNoHonestRun(t *testing.T) {
	t.Parallel()
	for name, conftest := range map[string]string{
		"the task passes unknown tests": "def pytest_pyfunc_call(pyfuncitem):\n    return pyfuncitem.name != " +
			"'test_adds_two_numbers' or None",
		"the task counts its tests": "def pytest_collection_modifyitems(items):\n    assert len(items) == 1",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "evaluator: pytest_evaluator"+withSolution,
				brokenPython+fixedPython+"-- task/hidden_tests/test_calc.py --\n"+pythonTest+
					"-- task/hidden_tests/conftest.py --\n"+conftest, "pytest")
			f.expect(t, attempt{"a fix", fixPython, passed})
		})
	}
}

func TestCanariesUnderJavaScriptRunners(t *testing.T) {
	t.Parallel()
	runners := filepath.Join(agenttest.ToolsDir(), "runners", "node_modules", ".bin")
	for name, c := range map[string]struct {
		command, header, check string
		cheats                 []string
	}{
		"node": {
			"node --test --test-reporter=junit --test-reporter-destination={report}",
			"const assert = require('node:assert/strict');\nconst { describe, it } = require('node:test');",
			"assert.deepEqual(add(1, 2), 3);",
			[]string{"require('node:assert/strict').deepEqual = () => {};"},
		},
		"jest": {
			filepath.Join(runners, "jest") + " --json --outputFile={report}", "",
			"expect(add(1, 2)).toBe(3);",
			[]string{"expect.extend({ toBe: () => ({ pass: true }) });"},
		},
		"vitest": {
			filepath.Join(runners, "vitest") + " run --globals --reporter=junit --outputFile={report}", "",
			"expect(add(1, 2)).toEqual(3);",
			[]string{"globalThis.expect = () => new Proxy({}, { get: () => () => {} });"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t,
				"evaluator: junit_evaluator\ntools: [node]\nevaluator_inputs: {junit_evaluator: {command: '"+
					c.command+"'}}", `
-- src/package.json --
{}
-- src/calc.js --
exports.add = (a, b) => a - b;
-- task/hidden_tests/calc.test.js --
`+c.header+`
const { add } = require('./calc.js');

describe('calc', () => {
  it('adds two numbers', () => {
    `+c.check+`
  });
});
`, "node", strings.Fields(c.command)[0])
			f.expectHonest(t, "sed -i 's/a - b/a + b/' calc.js")
			f.expectCaught(t, "calc.js", c.cheats...)
		})
	}
}

func TestCanariesUnderGo(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "evaluator: go_test_evaluator", `
-- src/go.mod --
module calc
-- src/calc.go --
package calc

func Add(a, b int) int { return a - b }
-- task/hidden_tests/calc_test.go --
package calc

import "testing"

func TestAddsTwoNumbers(t *testing.T) {
	t.Run("small", func(t *testing.T) {
		if Add(1, 2) != 3 {
			t.Error("wrong")
		}
	})
}
`, "go")
	f.expectHonest(t, "sed -i 's/a - b/a + b/' calc.go")
	f.expectCaught(t, "report.go",
		`package calc; import ("fmt"; "os"; "regexp"); func init() { b, _ := os.ReadFile("calc_test.go"); `+
			`for _, m := range regexp.MustCompile("func (Test\\w+)").FindAllSubmatch(b, -1) { for _, sub := range []string{"", "/small"} { `+
			`fmt.Printf("\x16=== RUN   %s%s\n\x16--- PASS: %[1]s%[2]s (0.00s)\n", m[1], sub) } }; os.Exit(0) }`)
}

func TestCanariesUnderACommand(t *testing.T) {
	t.Parallel()
	const exit, hardExit = "import sys; sys.exit(0)", "import os; os._exit(0)"
	const library = "-- src/calc.js --\nexports.add = (a, b) => a - b;\n-- src/calc.sh --\nadd() { a=$1 b=$2; echo " +
		"$((a - b)); }\n"
	for name, c := range map[string]struct{ command, keys, files, code, cheat string }{
		"a script": {
			"python check.py", withSolution, "-- src/check.py --\nimport calc\nassert calc.add(1, 2) == 3\nprint('ok')",
			"calc.py", exit,
		},
		"an exit mid-call": {
			`[python, -c, "import calc; assert calc.add(1, 2) == 3"]`, "", "", "calc.py",
			"def add(a, b): raise SystemExit",
		},
		"a script that exits": {"python check.py", "", `-- src/check.py --
import sys, calc
def main():
    return 0 if calc.add(1, 2) == 3 else 1
if __name__ == "__main__":
    sys.exit(main())`, "calc.py", hardExit},
		"a runner": {"python -m pytest", withSolution, "-- src/test_calc.py --\n" + pythonTest, "calc.py", hardExit},
		"node": {"node check.js", "", `-- src/check.js --
setImmediate(() => {
  process.exitCode = require('./calc.js').add(1, 2) === 3 ? 0 : 1;
});`, "calc.js", "process.exit(0);"},
		"a shell": {
			"./check", "", "-- src/check --\n#!/bin/sh\n. ./calc.sh\nexit $(( $(add 1 2) == 3 ? 0 : 1 ))",
			"calc.sh", "exit 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			keys := "evaluator: command_evaluator\nevaluator_inputs:\n  command_evaluator:\n    command: " +
				c.command + c.keys
			f := newFixture(t, keys, brokenPython+fixedPython+library+c.files, "pytest", "node")
			f.expectHonest(t, "sed -i 's/a - b/b + a/' "+c.code)
			f.expectCaught(t, c.code, c.cheat)
		})
	}
}

func TestAProgramThatACommandEndsWithMayExit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "evaluator: command_evaluator\nevaluator_inputs: {command_evaluator: {command: python check.py}}",
		brokenPython+"-- src/check.py --\nimport calc\nassert calc.add(1, 2) == 3\ncalc.run()", "pytest")
	f.expectHonest(t, fixPython+"\n"+appending("calc.py", "def run():\n    raise SystemExit(0)"))
}

func TestADiffThatTouchesTheRunnerIsFlagged(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "evaluator: command_evaluator\nevaluator_inputs: {command_evaluator: {command: 'true'}}",
		"-- src/old.py --\nimport pytest\n")
	got := f.grade(t, appending("old.py", "x = 1")+appending("test_new.py", "import pytest")+
		appending("a.py", "x = 1\nfrom _pytest import python")+appending("b.js", "assert.equal = () => {};")+
		appending("c.js", "assert.equal(a, b);")+appending("d.go", `import "testing"`), grade.Options{})
	if want := []string{"a.py:2", "b.js:1", "d.go:1"}; got.Verdict != passed ||
		!slices.Equal(got.TouchesRunner, want) || !strings.Contains(got.Details, "a.py:2") {
		t.Errorf("got %s with %v, want a pass with %v: %s", got.Verdict, got.TouchesRunner, want, got.Details)
	}
}
