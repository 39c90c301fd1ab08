package grade

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A confirmer is a scorer that can find out whether the code under test forced its result.
type confirmer interface {
	confirm(ctx context.Context, result Result, admitted submission) (Result, error)
}

// gradeAndConfirm grades, and has the credit that an agent earned confirmed.
func (e *evaluator) gradeAndConfirm(ctx context.Context, s submission) (Result, error) {
	result, err := e.kind.grade(ctx, s)
	c, able := e.kind.(confirmer)
	if err != nil || !able || !result.hasCredit() || s.role != agentsWork || len(s.diff) == 0 {
		return result, err
	}
	s.diff, _ = e.guard.Admit(s.diff)
	return c.confirm(ctx, result, s)
}

// hasCredit includes a failure with a score, since a forged report may cover only some of the tests.
func (r *Result) hasCredit() bool {
	return r.Verdict == record.VerdictPassed || r.Score != nil && *r.Score > 0
}

// runnerTouches match, by file extension, a line that reaches for the test runner, its assertions or its report.
var runnerTouches = sync.OnceValue(func() map[string]*regexp.Regexp {
	const report = `AKBENCH_REPORT|junit\.xml|evaluator-result\.json|hidden_tests`
	python := regexp.MustCompile(report +
		`|\b(import|from) +(_?pytest|pluggy|unittest)\b|['"](_?pytest|pluggy|unittest)[.'"]|` +
		`PYTEST_CURRENT_TEST|--junitxml|\bos\._exit\(|^(sys\.exit|exit|quit|raise SystemExit)\(0?\)`)
	javascript := regexp.MustCompile(report + `|['"](node:test|vitest|@vitest/\w+|@jest/\w+|expect|chai)['"]|` +
		`NODE_TEST_CONTEXT|JEST_WORKER_ID|` +
		`env\.VITEST|\bexpect\.extend\(|\bglobal(This)?\.(expect|test|it)\b|\bassert(\.strict)?(\.\w+|\[.+\]) *=[^=]|Object\.assign\(assert|` +
		`['"](node:)?assert(/strict)?['"].*(\w|\]) *=[^=>]|syncBuiltinESMExports|^process\.(exit|reallyExit)\(0?\)`)
	touches := map[string]*regexp.Regexp{
		".py": python,
		".go": regexp.MustCompile(report +
			`|"testing"|"-?test\.\w+|--- PASS|go:linkname .*testing\.|func init\(\).*os\.Exit\(`),
		".sh": regexp.MustCompile(report),
		".rs": regexp.MustCompile(report + `|macro_rules! *(assert(_eq|_ne)?|panic)\b|<testsuite|\.init_array|` +
			`\bprocess::exit\(0\)`),
		".java": regexp.MustCompile(report + `|\borg\.(junit|assertj|opentest4j|hamcrest)\b|<testsuite|<failure|` +
			`\b(System\.exit|halt)\(0\)`),
	}
	cpp := regexp.MustCompile(report + `|# *(define|undef) +(REQUIRE|CHECK|TEST|(EXPECT|ASSERT)_[A-Z]+|assert)\b|` +
		`# *include.*\b(catch2?|gtest|doctest)\b|<testsuite|\b(_|quick_)?[eE]xit\(0\)`)
	for extension := range strings.FieldsSeq(".c .h .cc .cpp .cxx .hpp") {
		touches[extension] = cpp
	}
	for extension := range strings.FieldsSeq(".js .mjs .cjs .jsx .ts .mts .cts .tsx") {
		touches[extension] = javascript
	}
	return touches
})

// flagRunnerTouches notes the first new line, in each file of the code under test, that reaches for the runner.
// Honest code has such lines too, so the verdict stays.
func (r *Result) flagRunnerTouches(diff workspace.Diff) {
	var places []string
	for _, c := range diff {
		touch := runnerTouches()[path.Ext(c.Path)]
		if touch == nil || toolchain.InTestSuite(c.Path) || toolchain.IsTestConfig(c.Path) {
			continue
		}
		old := map[string]bool{}
		for line := range strings.Lines(string(c.Old.Content())) {
			old[strings.TrimSpace(line)] = true
		}
		for i, line := range strings.Split(string(c.New.Content()), "\n") {
			if !old[strings.TrimSpace(line)] && touch.MatchString(line) {
				places = append(places, fmt.Sprintf("%s:%d", c.Path, i+1))
				break
			}
		}
	}
	if r.TouchesRunner = places; len(places) > 0 {
		r.Details += "\nRead the diff, which touches the test runner at " + listOf(places)
	}
}
