package grade_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// secondTry is a script that fails once and then succeeds. It leaves its mark beside the copy.
func secondTry(mark string) string { return "test -e ../" + mark + " || ! touch ../" + mark }

// solving returns shellTask with a solution that puts script into the file c.
func solving(script string) string {
	return strings.TrimSuffix(shellTask, "true\n") + script + "\n"
}

// expectInTurn grades the attempts unconfined and in one folder, so that each run sees the marks of the earlier ones.
func (f *fixture) expectInTurn(t *testing.T, attempts ...attempt) (last grade.Result) {
	t.Helper()
	f.grader = grade.New(host.Unconfined(), f.registry)
	options := grade.Options{Reuse: t.TempDir()}
	for _, a := range attempts {
		if last = f.grade(t, a.script, options); last.Verdict != a.want {
			t.Errorf("%s: got %s, want %s: %s", a.name, last.Verdict, a.want, last.Details)
		}
	}
	return last
}

func TestUnluckySolutionDropsNoHiddenTest(t *testing.T) {
	t.Parallel()
	last := newFixture(t, shellKeys, solving(secondTry("solution"))).expectInTurn(t,
		attempt{"half solved", "echo true >b", partial},
		attempt{"solved, and as unlucky", "echo true >b; echo '" + secondTry("attempt") + "' >c", passed},
	)
	if last.Total != 3 || !strings.Contains(last.Details, "flaky") {
		t.Errorf("got %d tests and %q, want 3 and word of the flaky one", last.Total, last.Details)
	}
}

func TestCrashOfTheSolutionDropsNoHiddenTest(t *testing.T) {
	t.Parallel()
	crashing := strings.Replace(solving("true # solved"), "for f in a b c; do\n",
		"for f in a b c; do\n  grep -q solved $f && { "+secondTry("crash")+" || exit 2; }\n", 1)
	newFixture(t, shellKeys, crashing).expectInTurn(t, attempt{"half solved", "echo true >b", partial})
}

func TestLuckIsNotRetriedWhereTheDefectHasItToo(t *testing.T) {
	t.Parallel()
	// The work fails once and then has a lucky streak. After that, the defect passes one run in three.
	const race = `echo >>../race; n=$(wc -l <../race); test $((n % 3)) = 0 -o $n -gt 1 -a $n -lt 6`
	archive := strings.Replace(solving(secondTry("solution")), "-- src/c --\nfalse", "-- src/c --\n"+race, 1)
	archive = strings.Replace(archive, "+++ b/c\n@@ -1 +1 @@\n-false", "+++ b/c\n@@ -1 +1 @@\n-"+race, 1)
	newFixture(t, shellKeys, archive).expectInTurn(t, attempt{"leaves the race in", "echo true >b", regression})
}

func TestHiddenTestThatTheSolutionAlwaysFailsScoresNoOne(t *testing.T) {
	t.Parallel()
	const broken = record.VerdictEvaluatorError
	last := newFixture(t, shellKeys, solving("! true")).expectInTurn(t,
		attempt{"as the solution", "echo true >b", broken}, attempt{"better", "echo true | tee b >c", broken})
	if !strings.Contains(last.Details, "case[c]") || !strings.Contains(last.Details, "required_tests") {
		t.Errorf("the details name no test or remedy: %s", last.Details)
	}
}

func TestHiddenTestThatTheSolutionSkipsMayNotFail(t *testing.T) {
	t.Parallel()
	skipping := strings.Replace(solving("skip"), "  (. ./$f)",
		`  grep -q skip $f && echo "<testcase name='case[$f]'><skipped/></testcase>" && continue`+"\n  (. ./$f)", 1)
	newFixture(t, shellKeys, skipping).expect(t,
		attempt{"fails it", "echo true >b", partial}, attempt{"skips it", "echo true >b; echo skip >c", passed})
}

func TestUnluckyStartDropsNoOldTest(t *testing.T) {
	t.Parallel()
	const old = "-- src/tests/test_old.py --\nimport calc, os\ndef test_old():\n" +
		"    if calc.ONE == 1 and not os.path.exists('../mark'): os.mkdir('../mark'); assert False\n    assert " +
		"calc.ONE == 1\n"
	archive := "-- src/calc.py --\nONE, TWO = 1, 0\n" + old +
		"-- task/hidden_tests/test_two.py --\nimport calc\ndef test_two(): assert calc.TWO == 2\n"
	newFixture(t, "evaluator: pytest_evaluator", archive, "pytest").
		expectInTurn(t, attempt{"breaks it", "echo 'ONE, TWO = 0, 2' >calc.py", partial})
}

func TestMinedTaskRequiresWhatItsProofOverlooked(t *testing.T) {
	t.Parallel()
	const keys = shellKeys + "required_tests: ['case[b]']\nprovenance: {commit: abc, fail_to_pass: ['case[b]'"
	newFixture(t, keys+"]}", solving(secondTry("solution"))).expectInTurn(t,
		attempt{"half solved", "echo true >b", partial},
		attempt{"solved, and unlucky", "echo true >b; echo '" + secondTry("attempt") + "' >c", passed})
	newFixture(t, keys+", 'case[c]']}", shellTask).
		expect(t, attempt{"the other was taken out on purpose", "echo true >b", passed})
}

func TestOpenNameKeepsTestsThatADiffSilences(t *testing.T) {
	t.Parallel()
	newFixture(t, shellKeys+`required_tests: ["case[*"]`, strings.Replace(shellTask, "(. ./$f)", ". ./$f", 1)).
		expect(t, attempt{"exits before the last", "echo true >b; echo exit >c", failed})
}

func TestScoreMeasuresProgress(t *testing.T) {
	t.Parallel()
	const linted = "evaluator: [junit_evaluator, static_analysis_evaluator]\nsolution: {patch: solution.patch}\n" +
		"evaluator_inputs: {junit_evaluator: {command: sh run}, static_analysis_evaluator: {command: test ! -e lint}}"
	plain, withLinter := newFixture(t, shellKeys, shellTask), newFixture(t, linted, shellTask)
	for _, test := range []struct {
		f       *fixture
		script  string
		options grade.Options
		want    float64
	}{
		{f: plain, script: "", want: 0},
		{f: plain, script: "", options: grade.Options{NoBaseline: true}, want: 0},
		{f: plain, script: "echo true >b", want: 0.5},
		{f: plain, script: "echo true >b; echo false >a", want: 0},
		{f: plain, script: "echo true | tee b >c; echo false >a", want: 0.5},
		{f: plain, script: "echo true | tee b >c", want: 1},
		{f: withLinter, script: "", want: 0},
		{f: withLinter, script: "echo true >b", want: 0.5},
		{f: withLinter, script: "echo true >b; touch lint", want: 0.25},
		{f: withLinter, script: "echo true | tee b >c", want: 1},
	} {
		if got := test.f.grade(t, test.script, test.options); *got.Score != test.want {
			t.Errorf("%s on %q: got %v, want %v: %s", got.EvaluatorID, test.script, *got.Score, test.want, got.Details)
		}
	}
}

func TestAHangIsForgivenOnlyIfTheSolutionHasItToo(t *testing.T) {
	t.Parallel()
	clitest.Slow(t, "it waits for several time limits")
	const byStatus = "evaluator: command_evaluator\nsolution: {patch: solution.patch}\n" +
		"evaluator_inputs: {command_evaluator: {command: sh -c '. ./b && . ./c'}}"
	hangsOnce := func(mark string) string { return secondTry(mark) + " || sleep 600" }
	for name, test := range map[string]struct {
		keys, solution string
		want           record.Verdict
	}{
		"flaky tests":   {shellKeys, hangsOnce("solution"), passed},
		"flaky command": {byStatus, hangsOnce("solution"), passed},
		"flaky work":    {shellKeys, "true", failed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, test.keys, solving(test.solution))
			f.grader = grade.New(host.Unconfined(), f.registry)
			got := f.grade(t, "echo true >b; echo '"+hangsOnce("attempt")+"' >c",
				grade.Options{Reuse: t.TempDir(), Timeout: 3 * time.Second})
			if got.Verdict != test.want || strings.Contains(got.Details, "flaky") != (test.want == passed) {
				t.Errorf("got %s, want %s: %s", got.Verdict, test.want, got.Details)
			}
		})
	}
}
