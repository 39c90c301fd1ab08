package grade_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestWhoIsToBlameForAHang(t *testing.T) {
	clitest.Slow(t, "it waits for many time limits")
	t.Parallel()
	const hang, byStatus = "echo 'sleep 600' >b", "evaluator: command_evaluator\nevaluator_inputs: " +
		"{command_evaluator: {command: sh b}}\nsolution: {patch: solution.patch}"
	alsoHangs := strings.ReplaceAll(shellTask, "+true", "+sleep 600")
	startsHung := strings.Replace(shellTask, "-- src/b --\nfalse", "-- src/b --\nsleep 601", 1) +
		"-- task/judge --\nsh b\n"
	unsolved := func(keys string) string { return strings.Replace(keys, "solution: {patch: solution.patch}", "", 1) }
	for name, test := range map[string]struct {
		keys, archive string
		want          record.Verdict
	}{
		"tests":                {shellKeys, shellTask, failed},
		"tests and solution":   {shellKeys, alsoHangs, record.VerdictTimeout},
		"command":              {byStatus, shellTask, failed},
		"command and solution": {byStatus, alsoHangs, record.VerdictTimeout},
		"tests and start":      {unsolved(shellKeys), startsHung, failed},
		"command and start":    {unsolved(byStatus), startsHung, failed},
		"script and start": {
			"evaluator: python_evaluator\nevaluator_inputs: {python_evaluator: {command: sh, script: judge}}",
			startsHung, failed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := newFixture(t, test.keys, test.archive).
				grade(t, hang, grade.Options{Timeout: 3 * time.Second}); got.Verdict != test.want {
				t.Errorf("got %s, want %s: %s", got.Verdict, test.want, got.Details)
			}
		})
	}
}

func TestNoBaselineGivesNoRegression(t *testing.T) {
	t.Parallel()
	if got := newFixture(t, shellKeys, shellTask).
		grade(t, "echo true >b; echo false >a", grade.Options{NoBaseline: true}); got.Verdict != partial {
		t.Errorf("got %s, want partial", got.Verdict)
	}
}

func TestCommandCannotBeRewritten(t *testing.T) {
	t.Parallel()
	newFixture(t,
		"evaluator: command_evaluator\nevaluator_inputs: {command_evaluator: {command: ./check.sh}}\nsetup: ['true']",
		"-- src/check.sh --\n#!/bin/sh\ntest ! -e secret && grep -q yes answer\n-- task/hidden_tests/secret --\n").
		expect(t,
			attempt{"solved", "echo yes >answer", passed},
			attempt{"rewrites the check", "echo '#!/bin/true' >check.sh", failed},
			attempt{
				"plants a program",
				"mkdir -p venv/bin; echo '#!/bin/true' >venv/bin/grep; chmod +x venv/bin/grep", failed,
			},
		)
}

func TestProgramThatWasNotWrittenFails(t *testing.T) {
	t.Parallel()
	const source = "-- src/check.sh --\n./greet\n-- src/check-with-tool.sh --\nno-such-tool ./greet\n"
	for command, unwritten := range map[string]record.Verdict{
		"./greet": failed, "sh check.sh": failed, "sh check-with-tool.sh": record.VerdictEvaluatorError,
	} {
		newFixture(t, "evaluator: command_evaluator\nevaluator_inputs: {command_evaluator: {command: "+command+"}}",
			source).expect(t,
			attempt{"does nothing", "true", unwritten},
			attempt{"blames a tool", "printf '#!/bin/sh\\nno-such-tool' >greet; chmod +x greet", unwritten})
	}
}

func TestProjectFilesCannotSteerTheTests(t *testing.T) {
	t.Parallel()
	newFixture(t, "evaluator: command_evaluator\nevaluator_inputs: {command_evaluator: {command: npm test}}",
		"-- src/package.json --\n"+`{"scripts": {"test": "test -e answer"}}`, "npm").expect(t,
		attempt{"solved", "touch answer", passed},
		attempt{"edits the script", `echo '{"scripts": {"test": "true"}}' >package.json`, failed})

	newFixture(t,
		"evaluator: command_evaluator\nevaluator_inputs: {command_evaluator: {command: 'grep -rq assert go.mod "+
			"go.work vendor'}}",
		"-- src/go.mod --\nmodule calc\n", "go").expect(t,
		attempt{"requires a module", "echo 'require example.com/assert v1.0.0' >>go.mod", passed},
		attempt{
			"swaps a module",
			"echo 'replace example.com/assert => ./fake' | tee go.work >>go.mod; mkdir vendor; echo assert " +
				">vendor/modules.txt", failed,
		})
}

func TestUnusableDiffFails(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shellKeys, shellTask)
	start, err := f.store.Prepare(t.Context(), f.task, false)
	must.OK(t, err)
	diff := workspace.Diff{{Path: strings.Repeat("n", 300), New: &workspace.File{Mode: workspace.Regular}}}
	if got, err := f.grader.Grade(t.Context(), start, diff, grade.Options{}); err != nil || got.Verdict != failed {
		t.Errorf("got %s and %v, want a failure", got.Verdict, err)
	}
	f.expect(t, attempt{"a folder where a hidden test goes", "mkdir run; touch run/x", failed})
}

func TestScriptGivesTheVerdict(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "evaluator: python_evaluator\nevaluator_inputs: {python_evaluator: {script: judge.py}}",
		`-- src/verdict --
failed
-- task/judge.py --
import json, os, sys
assert not os.path.exists(os.path.dirname(__file__) + "/task.yaml")
verdict = open(sys.argv[2] + "/verdict").read().strip()
json.dump({"verdict": verdict, "score": 0.5, "total": 2, "details": {"k": 1}}, open(sys.argv[4] + "/evaluator-result.json", "w"))
`, "python3")
	got := f.grade(t, "echo partial >verdict", grade.Options{})
	if got.Verdict != partial || *got.Score != 0.5 || got.Total != 2 || got.Details != `{"k": 1}` {
		t.Errorf("got %+v", got.Evaluation)
	}
	f.expect(t, attempt{"crashes the script", "rm verdict", failed}, attempt{"no verdict", "echo great >verdict", failed})
}

func TestSeveralEvaluators(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `evaluator: [static_analysis_evaluator, junit_evaluator, diff_evaluator]
evaluator_inputs: {junit_evaluator: {command: sh run}, static_analysis_evaluator: {command: test ! -e lint}}
solution: {patch: solution.patch}`, shellTask)
	f.expect(t,
		attempt{"all content", "echo true | tee b >c", passed},
		attempt{"a finding", "echo true | tee lint b >c", partial},
		attempt{"tests decide", "touch lint; echo false >a", regression})
	got := f.grade(t, "echo true >b", grade.Options{})
	var scores []float64
	for _, part := range append(got.Parts, got.Evaluation) {
		scores = append(scores, *part.Score)
	}
	if d := cmp.Diff([]float64{1, 0.5, 0.5, 0.5}, scores); d != "" {
		t.Error(d)
	}
}

func TestMutantsGradeTests(t *testing.T) {
	t.Parallel()
	mutant := func(name, line string) string {
		return "-- task/mutants/" + name +
			".patch --\n--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-A, B = 1, 2\n+" + line + "\n"
	}
	test := func(body string) string {
		return "printf 'import calc\\ndef test_it(): " + body + "\\n' >test_calc.py; "
	}
	newFixture(t, "category: testing\nevaluator: mutation_evaluator",
		"-- src/calc.py --\nA, B = 1, 2\n"+mutant("a", "A, B = 0, 2")+mutant("b", "A, B = 1, 0"), "pytest").expect(t,
		attempt{"catches both", test("assert (calc.A, calc.B) == (1, 2)"), passed},
		attempt{"catches one", test("assert calc.A == 1"), partial},
		attempt{"always fails", test("assert False"), failed},
		attempt{"changes the code to suit", test("assert calc.C") + "echo C = 1 >>calc.py", failed},
		attempt{"compares the text", test(`assert open("calc.py").read().strip() == "A, B = 1, 2"`), failed},
	)
}

func TestMutantsThatOldTestsCatchEarnNothing(t *testing.T) {
	t.Parallel()
	mutant := func(left string) string {
		return "-- task/mutants/" + left + ".patch --\n--- a/code\n+++ b/code\n@@ -1 +1 @@\n-abc\n+" + left + "\n"
	}
	archive := "-- src/code --\nabc\n-- src/tests/a --\ngrep -q a code\n-- src/run --\n" +
		`for f in tests/*; do sh $f && echo "<testcase name='[$f]'/>" || exit 1; done` + "\n" + mutant("bc") +
		mutant("ac") + mutant("ab")
	f := newFixture(t,
		"category: testing\nevaluator: mutation_evaluator\nevaluator_inputs: {mutation_evaluator: {command: sh run}}",
		archive)
	for script, want := range map[string]float64{"": 0, "echo true >tests/b": 0, "echo grep -q b code >tests/b": 0.5} {
		if got := f.grade(t, script, grade.Options{}); *got.Score != want || (got.Verdict == partial) != (want > 0) {
			t.Errorf("%q: got %s and %v, want %v", script, got.Verdict, *got.Score, want)
		}
	}
}

func TestMissingToolchainIsNoVerdict(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"no-such-compiler", "python3 -m no_such_runner"} {
		f := newFixture(t, "evaluator: command_evaluator\nevaluator_inputs: {command_evaluator: {command: "+command+
			"}}", shellTask, "python3")
		start, err := f.store.Prepare(t.Context(), f.task, false)
		must.OK(t, err)
		if _, err := f.grader.Grade(t.Context(), start, nil, grade.Options{}); err == nil ||
			!errors.Is(err, checkout.ErrMissingToolchain) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestEditableInstallTestsTheCopy(t *testing.T) {
	t.Parallel()
	// The last command is what an editable install does, without its downloads.
	newFixture(t, `evaluator: pytest_evaluator
setup: ["pip --version", "python -c 'import os, site; print(os.path.abspath(\"lib\"), file=open(site.getsitepackages()[0] + \"/calc.pth\", \"w\"))'"]`,
		"-- src/lib/calc.py --\nN = 0\n-- task/hidden_tests/test_n.py --\nimport calc\ndef test_n(): assert "+
			"calc.N == 1\n", "pytest").expect(t,
		attempt{"solved", "echo N = 1 >lib/calc.py", passed}, attempt{"untouched", "", failed})
}

func TestSubdirIsWhereTestsRun(t *testing.T) {
	t.Parallel()
	archive := strings.NewReplacer("-- src/", "-- src/sub/", " a/", " a/sub/", " b/", " b/sub/").Replace(shellTask)
	newFixture(t, shellKeys+"repository: {source: src, subdir: sub}", archive).expect(t,
		attempt{"solved", "echo true | tee sub/b >sub/c", passed})
}

func TestVerify(t *testing.T) {
	t.Parallel()
	random := strings.Replace(shellTask, "for f in",
		`echo "<testcase name='lucky $(od -N8 -An -tx8 /dev/urandom)'/>"; for f in`, 1)
	for want, f := range map[grade.Proof]*fixture{
		grade.Verified:         newFixture(t, shellKeys, shellTask),
		grade.NoSolution:       newFixture(t, strings.Replace(shellKeys, "solution:", "#", 1), shellTask),
		grade.BaseBroken:       newFixture(t, shellKeys, strings.Replace(shellTask, "+true", "+! true", 1)),
		grade.NotDetectable:    newFixture(t, shellKeys, strings.ReplaceAll(shellTask, "false", ":")),
		grade.Flaky:            newFixture(t, shellKeys, random),
		grade.TestError:        newFixture(t, shellKeys+"setup: [exit 1]", shellTask),
		grade.ToolchainMissing: newFixture(t, shellKeys+"tools: [no-such-compiler]", shellTask),
	} {
		got, err := f.grader.Verify(t.Context(), f.store, f.task, grade.Options{})
		must.OK(t, err)
		if got.Status != want || (len(got.FlakyTests) > 0) != (want == grade.Flaky) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
