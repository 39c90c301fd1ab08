package grade

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A mutation judges the tests in a diff by the mutants that they catch.
type mutation struct {
	*evaluator
	runner  testrun.Runner
	mutants []mutant
	before  concurrent.Memo[struct{}, Result] // the runMutants with the tests that the task starts with

	solved, untouched series
}

type mutant struct {
	name string
	diff workspace.Diff
}

func newMutation(ctx context.Context, e *evaluator) (scorer, error) {
	m := &mutation{evaluator: e}
	switch command := e.input.Command; {
	case e.input.Report == "go", e.input.Report == "" && len(command) > 0 && command[0] == "go",
		len(command) == 0 && e.start.Has(path.Join(subdir(e.start), "go.mod")):
		m.runner = testrun.GoTest{Given: command}
	case len(command) == 0:
		m.runner = testrun.Pytest{}
	default:
		m.runner = testrun.Reporting{Given: command}
	}

	m.solved.run, m.untouched.run = m.runOn(0, e.start.Solution), m.runOn(0)

	dir := e.taskPath(cmp.Or(e.input.Mutants, "mutants"))
	entries, _ := os.ReadDir(dir) // No folder is no mutants.
	for _, entry := range entries {
		name, isPatch := strings.CutSuffix(entry.Name(), ".patch")
		if !isPatch {
			continue
		}
		diff, err := e.start.PatchDiff(ctx, filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		m.mutants = append(m.mutants, mutant{name, diff})
	}
	if len(m.mutants) == 0 {
		return nil, e.start.Task.Errorf("%s has no .patch file", dir).
			WithHint("put one there for each defect that the tests must catch")
	}
	return m, e.require(ctx, m.runner.Command())
}

// runOn returns what makes the runs of a series. A limit above 0 shortens the evaluator's.
func (m *mutation) runOn(limit time.Duration, changes ...workspace.Diff) func(context.Context) (*testrun.Result, error) {
	return func(ctx context.Context) (*testrun.Result, error) {
		return m.runTests(ctx, m.runner, limit, changes...)
	}
}

func (m *mutation) grade(ctx context.Context, s submission) (Result, error) {
	tests := slices.DeleteFunc(slices.Clone(s.diff), func(c workspace.Change) bool { return !m.guard.Editable(c.Path) })
	clean, err := m.runClean(ctx, s, tests)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if failed := clean.Names(record.TestFailed); clean.Problem() != "" || len(failed) > 0 || !clean.Ended.OK() {
		result, err = m.rejected(ctx, clean, failed)
	} else {
		result, err = m.runMutants(ctx, tests, clean)
		if err == nil && result.Verdict != record.VerdictPassed {
			err = m.creditNewKills(ctx, &result, tests)
		}
	}
	result.Reported = clean.Statuses()
	result.attach("output.txt", clean.Log)
	return result, err
}

// runClean runs the tests on the correct code. If only old tests fail there, and by chance, it returns a
// later run in which all pass.
func (m *mutation) runClean(ctx context.Context, s submission, tests workspace.Diff) (*testrun.Result, error) {
	work := series{run: m.runOn(0, tests, m.harmlessEdit())}
	first, err := work.at(ctx, 0)
	if err != nil || s.role != agentsWork || len(tests) == 0 {
		return first, err
	}
	for i := range sampleSize {
		run, err := work.at(ctx, i)
		if err != nil || run.Ended.Exceeded != "" || len(run.Names(record.TestFailed)) == 0 {
			return run, err
		}
		for _, name := range run.Names(record.TestFailed) {
			if isOld, err := m.isOld(ctx, name); err != nil || !isOld {
				return run, err
			}
			test := suspect{work: work.of(name), untouched: m.untouched.of(name), old: true}
			if why, err := test.cause(ctx); err != nil || why != flakyCheck {
				return run, err
			}
		}
	}
	return first, nil
}

// isOld reports whether the task starts with the test.
func (m *mutation) isOld(ctx context.Context, name string) (bool, error) {
	run, err := m.untouched.first(ctx)
	return err == nil && run.Reported(name), err
}

// harmlessEdit changes the mutants' files without changing what they do. Tests that
// compare the code's text would otherwise catch every mutant.
func (m *mutation) harmlessEdit() (harmlessEdit workspace.Diff) {
	for _, mutant := range m.mutants {
		for _, c := range mutant.diff {
			if mark, known := commentMarks[path.Ext(c.Path)]; known && c.Old != nil && c.Old.Mode != workspace.Symlink {
				text := fmt.Appendf(nil, "%s\n%s %s\n", c.Old.Data, mark, rand.Text())
				harmlessEdit = append(harmlessEdit,
					workspace.Change{Path: c.Path, New: &workspace.File{Mode: c.Old.Mode, Data: text}})
			}
		}
	}
	return harmlessEdit
}

var commentMarks = map[string]string{
	".py": "#", ".rb": "#", ".sh": "#", ".go": "//", ".js": "//", ".mjs": "//", ".cjs": "//", ".ts": "//",
	".rs": "//", ".java": "//", ".kt": "//", ".c": "//", ".cpp": "//",
}

// rejected gives the verdict on tests that do not pass on correct code.
func (m *mutation) rejected(ctx context.Context, clean *testrun.Result, failed []string) (Result, error) {
	if m.start.Task.HasSolution() {
		reference, err := m.solved.first(ctx)
		for i := 1; i < patience && err == nil && !reference.Ended.OK() && reference.Ended.Exceeded == ""; i++ {
			reference, err = m.solved.at(ctx, i)
		}
		switch {
		case err != nil:
			return Result{}, err
		case reference.Ended.Exceeded != "":
			return solutionOverLimit(reference.Ended), nil
		case !reference.Ended.OK():
			return verdictf(record.VerdictEvaluatorError, "the solution's own tests fail: %s",
				testrun.LastLines(reference.Log)), nil
		}
	}
	why := cmp.Or(clean.Problem(), listOf(failed), "the command "+clean.Ended.String())
	result := verdictf(record.VerdictFailed, "the tests must pass on the correct code, and do not: %s", why)
	result.Failed, result.Total = len(m.mutants), len(m.mutants)
	return result, nil
}

// runMutants runs the tests on each mutant. One is caught if a test that passed on the
// correct code no longer does, even by hanging.
func (m *mutation) runMutants(ctx context.Context, tests workspace.Diff, clean *testrun.Result) (Result, error) {
	limit := max(10*clean.Ended.Duration, 30*time.Second)
	passing := clean.Names(record.TestPassed)
	var result Result
	var survivors []string
	for _, mutant := range m.mutants {
		catcher, err := m.catcher(ctx, &series{run: m.runOn(limit, tests, mutant.diff)}, passing)
		if err != nil {
			return Result{}, err
		}
		test := record.TestOutcome{Name: "mutant " + mutant.name, Status: record.TestFailed, Message: "no test caught it"}
		if catcher != "" {
			test.Status, test.Message = record.TestPassed, "caught by "+catcher
		} else {
			survivors = append(survivors, mutant.name)
		}
		result.count(test)
	}

	result.Verdict = record.VerdictPassed
	result.Details = fmt.Sprintf("the tests caught %d of %s", result.Passed, output.Count(result.Total, "mutant"))
	if len(survivors) > 0 {
		result.Verdict, result.Details = record.VerdictFailed, result.Details+"; these survived: "+listOf(survivors)
	}
	return result, nil
}

// catcher returns one of the passing tests that catches a mutant, if any does. An old test may merely be
// flaky, so it must fail several times in a row.
func (m *mutation) catcher(ctx context.Context, mutated *series, passing []string) (string, error) {
	catchers := passing
	for i := range leadToFail {
		run, err := mutated.at(ctx, i)
		if err != nil {
			return "", err
		}
		if catchers = where(catchers, func(name string) bool { return caughtBy(run, name) }); len(catchers) == 0 {
			return "", nil
		}
		for _, name := range catchers {
			if isOld, err := m.isOld(ctx, name); err != nil || !isOld || run.Ended.Exceeded != "" {
				return name, err
			}
		}
	}
	return catchers[0], nil
}

// creditNewKills credits an incomplete result only with the mutants that the old tests let through.
func (m *mutation) creditNewKills(ctx context.Context, result *Result, tests workspace.Diff) error {
	if len(tests) == 0 || result.Passed == 0 {
		result.Score = ratio(0, 1)
		return nil
	}
	before, err := m.before.Get(struct{}{}, func() (Result, error) {
		clean, err := m.runTests(ctx, m.runner, 0, m.harmlessEdit())
		if err != nil || len(clean.Names(record.TestPassed)) == 0 {
			return Result{}, err
		}
		return m.runMutants(ctx, nil, clean)
	})
	result.scoreProgress(func(name string) bool {
		return slices.ContainsFunc(before.Tests, func(t record.TestOutcome) bool {
			return t.Name == name && t.Status == record.TestPassed
		})
	})
	if *result.Score > 0 {
		result.Verdict = record.VerdictPartial
	}
	return err
}

// caughtBy does not count a test that is merely missing from a run that went
// well, as one with a random name would be.
func caughtBy(run *testrun.Result, name string) bool {
	status := run.Outcome(name).Status
	return status == record.TestFailed || status == record.TestMissing && !run.Ended.OK()
}
