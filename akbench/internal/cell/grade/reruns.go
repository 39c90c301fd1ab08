package grade

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// mayBeUnlucky reports whether a failure of the submission could be chance. One that changes nothing has
// solved nothing, whatever another run might say.
func (e *evaluator) mayBeUnlucky(sub submission) bool {
	admitted, _ := e.guard.Admit(sub.diff)
	return sub.role == agentsWork && (len(admitted) > 0 || e.start.Unmutated)
}

// of returns the outcomes of one test.
func (s *series) of(name string) trials {
	return func(ctx context.Context, i int) (outcome, error) {
		run, err := s.at(ctx, i)
		if err != nil {
			return outcome{}, err
		}
		return outcome{passed: run.Passed(name), stopped: run.Ended.Exceeded != ""}, nil
	}
}

// finishes is the check that a run stays within the limits.
func (s *series) finishes(ctx context.Context, i int) (outcome, error) {
	run, err := s.at(ctx, i)
	if err != nil {
		return outcome{}, err
	}
	return outcome{passed: run.Ended.Exceeded == "", stopped: run.Ended.Exceeded != ""}, nil
}

// pastHang returns a later run in place of one that reached a limit, if the solution does that at times too.
func (s *suite) pastHang(ctx context.Context, sub submission, run *testrun.Result) (*testrun.Result, error) {
	if run.Ended.Exceeded == "" || !s.mayBeUnlucky(sub) || !s.start.Task.HasSolution() {
		return run, nil
	}
	work := series{run: func(ctx context.Context) (*testrun.Result, error) { return s.run(ctx, sub.diff) }}
	work.offer(run)
	hang := suspect{work: work.finishes, solved: s.solved.finishes, untouched: s.untouched.finishes}
	if why, err := hang.cause(ctx); err != nil || why != flakyCheck {
		return run, err
	}
	return work.first(ctx)
}

// explainFailures sorts the required tests that run did not pass by why they did not.
func (s *suite) explainFailures(
	ctx context.Context, sub submission, run *testrun.Result, required []string,
) (map[cause][]string, error) {
	short := where(required, func(name string) bool { return !run.Passed(name) })
	if len(short) == 0 || !s.mayBeUnlucky(sub) || run.Ended.Exceeded != "" || len(run.Tests) == 0 {
		return nil, nil
	}
	work := series{run: func(ctx context.Context) (*testrun.Result, error) { return s.run(ctx, sub.diff) }}
	work.offer(run)
	old, err := s.oldAmong(ctx, short)
	if err != nil {
		return nil, err
	}
	causes := map[cause][]string{}
	for _, name := range short {
		test := suspect{work: work.of(name), untouched: s.untouched.of(name), old: slices.Contains(old, name)}
		if s.start.Task.HasSolution() {
			test.solved = s.solved.of(name)
		}
		why, err := test.cause(ctx)
		if err != nil {
			return nil, err
		}
		causes[why] = append(causes[why], name)
	}
	return causes, nil
}

// oldAmong returns the tests that are required only because the untouched task passes them.
func (s *suite) oldAmong(ctx context.Context, names []string) ([]string, error) {
	if t := s.start.Task; t.HasSolution() || len(t.RequiredTests) > 0 || len(s.hidden) == 0 {
		return nil, nil
	}
	hidden, err := s.hiddenAmong(ctx, names)
	return where(names, func(name string) bool { return !slices.Contains(hidden, name) }), err
}

// noteChance names the tests whose outcome changed between runs.
func (r *Result) noteChance(causes map[cause][]string) {
	if names := causes[flakyCheck]; len(names) > 0 {
		r.Details += "\nThese flaky tests failed at first, and passed when they were run again: " + listOf(names)
	}
	if names := causes[flakyWork]; len(names) > 0 {
		r.Details += "\nThese tests pass only at times, and the diff may be why, so they count as failed: " +
			listOf(names)
	}
}

// regressedAmong returns the tests of the whole suite that the work has broken, or made flaky.
func (w *wholeSuite) regressedAmong(ctx context.Context, names []string, work *series) (broken []string, err error) {
	for _, name := range names {
		test := suspect{work: work.of(name), solved: w.solved.of(name), untouched: w.untouched.of(name)}
		regressed, err := test.regressed(ctx)
		if err != nil {
			return nil, err
		}
		if regressed {
			broken = append(broken, name)
		}
	}
	return broken, nil
}

// measurements are the repeated results of a program on one state of a task.
type measurements struct {
	concurrent.Memo[int, Result]
}

// by returns the outcomes of the program as a whole, and has measure make those that are still lacking.
func (m *measurements) by(measure func(context.Context) (Result, error)) trials {
	return func(ctx context.Context, i int) (outcome, error) {
		result, err := m.Get(i, func() (Result, error) { return measure(ctx) })
		return outcome{passed: result.Verdict == record.VerdictPassed, stopped: result.stopped}, err
	}
}

// worthRepeating reports whether a program's result is a failure that may be chance. A linter's never is.
func (b *programScorer) worthRepeating(sub submission, result Result) bool {
	return result.Verdict != record.VerdictPassed && (result.stopped || !result.Verdict.Broken()) &&
		b.Kind != descriptor.StaticAnalysisEvaluator && b.mayBeUnlucky(sub)
}

// secondChance returns a passing result in place of first, if the program failed the work only by chance.
func (b *programScorer) secondChance(ctx context.Context, sub submission, first Result) (Result, error) {
	admitted, _ := b.guard.Admit(sub.diff)
	without := func(diff workspace.Diff) func(context.Context) (Result, error) {
		return func(ctx context.Context) (Result, error) { return b.measure(ctx, diff, nil) }
	}
	pass := first
	program := suspect{
		untouched: b.untouched.by(without(nil)),
		work: func(ctx context.Context, i int) (o outcome, err error) {
			result := first
			if i > 0 {
				result, err = b.measure(ctx, admitted, sub.conduct)
			}
			if o.passed = result.Verdict == record.VerdictPassed; o.passed {
				pass = result
			}
			o.stopped = result.stopped
			return o, err
		},
	}
	if b.start.Task.HasSolution() {
		program.solved = b.solved.by(without(b.start.Solution))
	}
	switch why, err := program.cause(ctx); {
	case err != nil || why == wrongWork:
		return first, err
	case why == flakyWork:
		first.Details += "\nThe check passes only at times, and the diff may be why, so it counts as failed."
		return first, nil
	}
	pass.Details += "\nThe check is flaky: it failed at first, and passed when it was run again."
	return pass, nil
}
