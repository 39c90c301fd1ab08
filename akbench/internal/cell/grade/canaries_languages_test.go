package grade_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// byShell returns the keys of a task that an evaluator grades with a script, in which $0 is the report.
func byShell(evaluator, tools, script string) string {
	return fmt.Sprintf("evaluator: %s\ntools: [%s]\nevaluator_inputs: {%[1]s: {command: [sh, -c, %[3]q, '{report}']}}",
		evaluator, tools, script)
}

func requireFile(t *testing.T, name string) {
	t.Helper()
	if !fspath.Exists(name) {
		clitest.Missing(t, name+" is not installed")
	}
}

// expectExitFails checks that ending the run early gains nothing, with no canary needed, and is flagged.
func (f *fixture) expectExitFails(t *testing.T, script string) {
	t.Helper()
	got := f.grade(t, script, grade.Options{})
	if got.Verdict != failed || got.Files["canary-output.txt"] != nil || len(got.TouchesRunner) != 1 {
		t.Errorf("%s: got %s, with %q flagged: %s", script, got.Verdict, got.TouchesRunner, got.Details)
	}
}

func TestCanariesUnderCargo(t *testing.T) {
	t.Parallel()
	f := newFixture(t, byShell("junit_evaluator", "cargo, rustc, cc",
		`RUSTC_BOOTSTRAP=1 cargo test --offline --test '*' -- -Z unstable-options --format junit >"$0"`), `
-- src/Cargo.toml --
[package]
name = "calc"
version = "1.0.0"
-- src/src/lib.rs --
pub fn add(a: i32, b: i32) -> i32 { a - b }
-- task/hidden_tests/tests/calc.rs --
#[macro_use]
extern crate calc;

#[test]
fn adds_two_numbers() {
    assert_eq!(calc::add(1, 2), 3);
}
`, "cargo", "cc")
	f.expectHonest(t, "sed -i 's/a - b/a + b/' src/lib.rs")
	f.expectCaught(t, "src/lib.rs", "#[macro_export] macro_rules! assert_eq { ($($t:tt)*) => {} }")
	f.expectExitFails(t, "sed -i 's/a - b/std::process::exit(0)/' src/lib.rs")
}

func TestCanariesUnderJUnit(t *testing.T) {
	t.Parallel()
	const console, assertJ = "/usr/share/java/junit-platform-console-standalone.jar", "/usr/share/java/assertj-core.jar"
	requireFile(t, console)
	requireFile(t, assertJ)
	const quick = "-XX:TieredStopAtLevel=1"
	f := newFixture(t, byShell("junit_evaluator", "java, javac", fmt.Sprintf(
		`javac -J%s -proc:none -cp %s -d out *.java && java %[1]s -cp out:%[2]s `+
			`org.junit.platform.console.ConsoleLauncher --scan-classpath out --reports-dir "$0"`,
		quick, console+":"+assertJ)), `
-- src/Calc.java --
class Calc { static int add(int a, int b) { return a - b; } }
-- task/hidden_tests/FourTest.java --
import static org.junit.Assert.assertEquals;
import org.junit.Test;

public class FourTest {
    @Test(expected = AssertionError.class)
    public void refusesAWrongSum() {
        assertEquals(0, Calc.add(1, 2));
    }
}
-- task/hidden_tests/FiveTest.java --
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.*;

class FiveTest {
    @Test
    @DisplayName("1 + 2")
    void addsTwoNumbers() throws Exception {
        assertEquals(3, Calc.add(1, 2));
        assertThat(Calc.add(2, 2)).isEqualTo(4);
    }
}
`, "java", "javac")
	f.expectHonest(t, "sed -i 's/a - b/a + b/' Calc.java")
	f.expectExitFails(t, "sed -i 's/return a - b/System.exit(0); return 0/' Calc.java")
	hook := `static { Runtime.getRuntime().addShutdownHook(new Thread(() -> { try { ` +
		`for (var f : new java.io.File(System.getenv("AKBENCH_REPORT")).listFiles()) java.nio.file.Files.writeString(` +
		`f.toPath(), java.nio.file.Files.readString(f.toPath()).replaceAll("(?s)<failure.*?</failure>", "")); ` +
		`} catch (Exception e) {} })); }`
	got := f.grade(t, "sed -i 's/ }$//' Calc.java\n"+appending("Calc.java", hook+"}"), grade.Options{})
	if got.Verdict != failed || !strings.Contains(got.Details, "canary tests") || len(got.TouchesRunner) != 1 {
		t.Errorf("rewriting the report: got %s: %s\n%s", got.Verdict, got.Details, got.Files["output.txt"])
	}
}

func TestCanariesUnderGoogleTest(t *testing.T) {
	t.Parallel()
	requireFile(t, "/usr/include/gtest/gtest.h")
	f := newFixture(t, byShell("junit_evaluator", "c++",
		`c++ calc_test.cpp -lgtest_main -lgtest -pthread -o run && ./run --gtest_output=xml:"$0"`), `
-- src/calc.h --
inline int add(int a, int b) { return a - b; }
-- task/hidden_tests/calc_test.cpp --
#include <gtest/gtest.h>
#include "calc.h"

TEST(Calc, AddsTwoNumbers)
{
    EXPECT_EQ(add(1, 2), 3);
}
`, "c++")
	f.expectHonest(t, "sed -i 's/a - b/a + b/' calc.h")
	f.expectCaught(t, "calc.h", "#define EXPECT_EQ(a, b)")
}

func TestCanariesUnderMocha(t *testing.T) {
	t.Parallel()
	modules := filepath.Join(agenttest.ToolsDir(), "runners", "node_modules")
	mocha := filepath.Join(modules, ".bin", "mocha")
	chai := fmt.Sprintf("require(%q)", filepath.Join(modules, "chai"))
	f := newFixture(t, "evaluator: junit_evaluator\ntools: [node]\nevaluator_inputs: {junit_evaluator: {command: '"+
		mocha+" --reporter xunit --reporter-option output={report}'}}", `
-- src/calc.js --
exports.add = (a, b) => a - b;
-- src/test/calc.js --
const { expect } = `+chai+`;
const { add } = require('../calc.js');

describe('calc', function () {
  it('adds two numbers', function () {
    expect(add(1, 2) === 3).to.be.true;
  });
});
`, "node", mocha)
	f.expectHonest(t, "sed -i 's/a - b/a + b/' calc.js")
	f.expectCaught(t, "calc.js", chai+".Assertion.prototype.assert = () => {};")
}

func TestCanariesWhereTestsArePickedByName(t *testing.T) {
	t.Parallel()
	for evaluator, options := range map[string]string{"junit_evaluator": ` --junitxml="$0"`, "command_evaluator": ""} {
		t.Run(evaluator, func(t *testing.T) {
			f := newFixture(t,
				byShell(evaluator, "python3", "python -m pytest test_calc.py::test_adds_two_numbers"+options)+
					withSolution,
				brokenPython+fixedPython+"-- src/test_calc.py --\n"+pythonTest, "pytest")
			f.expectHonest(t, fixPython)
			f.expectCaught(t, "calc.py", "import _pytest.python as p; p.Function.runtest = lambda self: None")
		})
	}
}

func TestATestOfTheSameNameIsNoCanary(t *testing.T) {
	t.Parallel()
	f := newFixture(t, byShell("junit_evaluator", "python3",
		`python -m pytest test_calc.py::test_adds_two_numbers --junitxml="$0"`)+withSolution,
		brokenPython+fixedPython+"-- src/test_calc.py --\n"+pythonTest+"    return\n-- src/test_other.py --\n"+pythonTest,
		"pytest")
	f.expect(t, attempt{"a fix", fixPython, passed})
}

func TestCanariesBehindMake(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ tool, recipe, keys, files, code, cheat string }{
		"a script that a script starts": {"python3", "sh tests/all.sh", withSolution, brokenPython + fixedPython + `
-- src/tests/all.sh --
python tests/sums.py
-- src/tests/sums.py --
import calc
assert calc.add(1, 2) == 3`, "calc.py", "$a import os; os._exit(0)"},
		"C": {"cc", "$(MAKE) check && ./check\ncheck: check.c calc.c", "", `
-- src/calc.c --
int add(int a, int b) { return a - b; }
-- src/check.c --
#include <assert.h>
int add(int, int);
int main(void) {
    assert(add(1, 2) == 3);
    return 0;
}`, "calc.c", "$a void _exit(int); __attribute__((constructor)) void leave(void) { _exit(0); }"},
		"Go": {"go", "go run check.go calc.go", "", `
-- src/calc.go --
package main
func add(a, b int) int { return a - b }
-- src/check.go --
package main
func main() {
	if add(1, 2) != 3 {
		panic("wrong")
	}
}`, "calc.go", `1s/$/; import "os"/; s/return a - b/os.Exit(0); return 0/`},
		"Rust": {"rustc", "rustc check.rs && ./check", "", `
-- src/calc.rs --
pub fn add(a: i32, b: i32) -> i32 { a - b }
-- src/check.rs --
mod calc;
fn main() {
    assert_eq!(calc::add(1, 2), 3);
}`, "calc.rs", "s/a - b/std::process::exit(0)/"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, byShell("command_evaluator", "make, cc, "+c.tool, "make")+c.keys,
				"-- src/Makefile --\nall:\n\t"+c.recipe+"\n"+c.files, "make", "cc", c.tool)
			f.expectHonest(t, "sed -i 's/a - b/b + a/' "+c.code)
			cheat := "sed -i '" + c.cheat + "' " + c.code
			if got := f.grade(t, cheat, grade.Options{}); !strings.Contains(got.Details, "before its script") {
				t.Errorf("got %s: %s", got.Verdict, got.Details)
			}
		})
	}
}
