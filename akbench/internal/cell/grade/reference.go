package grade

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// requirements are what a diff is held to.
type requirements struct {
	required []string
	// flaky holds those of required that were seen to both pass and fail on the same code.
	flaky []string
	// broken is the verdict for every diff, if the task cannot be graded.
	broken Result
}

// requirementsOfSolution requires each test that the solution can pass. One unlucky
// run must not lower the bar, so a run with any fault is repeated.
func (s *suite) requirementsOfSolution(ctx context.Context, attempt *testrun.Result) (requirements, error) {
	runs, err := s.solutionRuns(ctx)
	if err != nil {
		return requirements{}, err
	}
	last := runs[len(runs)-1]
	if last.Ended.Exceeded != "" {
		return requirements{broken: solutionOverLimit(last.Ended)}, nil
	}
	var need requirements
	var failing []string
	for _, name := range namesIn(runs...) {
		switch passes := CountPasses(runs, name); {
		case passes > 0:
			if need.required = append(need.required, name); passes < len(runs) {
				need.flaky = append(need.flaky, name)
			}
		case slices.ContainsFunc(runs, func(run *testrun.Result) bool {
			return run.Outcome(name).Status != record.TestSkipped
		}):
			failing = append(failing, name)
		}
	}
	if len(runs) > 1 || len(need.required) < len(last.Tests) {
		if need.broken, err = s.checkSolution(ctx, runs, need.required, failing); err != nil {
			return requirements{}, err
		}
	}
	// A hidden test that the solution skips may be skipped, but not failed.
	unproven, err := s.hiddenAmong(ctx, where(attempt.Names(record.TestFailed), func(name string) bool {
		return last.Reported(name) && CountPasses(runs, name) == 0
	}))
	need.required = append(need.required, unproven...)
	return need, err
}

// solutionRuns runs the solution until one run is without fault, or patience ends. It leaves out the runs that
// reached a limit, unless the first two did.
func (s *suite) solutionRuns(ctx context.Context) (runs []*testrun.Result, err error) {
	if first, err := s.solved.first(ctx); err != nil || first.Ended.Exceeded != "" {
		return []*testrun.Result{first}, err
	}
	declared := s.declaredTests()
	for i := range patience {
		run, err := s.solved.at(ctx, i)
		if err != nil {
			return nil, err
		}
		if run.Ended.Exceeded != "" {
			continue
		}
		runs = append(runs, run)
		faults := slices.Concat(run.Names(record.TestFailed), run.Names(record.TestMissing),
			s.unreported(declared, namesIn(run)))
		if run.Ended.OK() && run.Problem() == "" && len(faults) == 0 {
			break
		}
	}
	return runs, nil
}

// CountPasses returns in how many of the runs a test passed.
func CountPasses(runs []*testrun.Result, name string) (n int) {
	for _, run := range runs {
		if run.Passed(name) {
			n++
		}
	}
	return n
}

// checkSolution returns a broken measurement if the tests that work here could not tell a solution from less.
func (s *suite) checkSolution(ctx context.Context, runs []*testrun.Result, passed, failing []string) (Result, error) {
	baseline, err := s.untouched.first(ctx)
	if err != nil {
		return Result{}, err
	}
	last := runs[len(runs)-1]
	tellsApart := slices.ContainsFunc(passed, func(name string) bool { return !baseline.Passed(name) })
	if !tellsApart && (len(passed) == 0 || !s.start.Unmutated || last.Problem() != "") {
		why := last.Problem()
		if why == "" {
			why = "these do not pass: " + listOf(append(failing, last.Names(record.TestSkipped)...))
		}
		return verdictf(record.VerdictEvaluatorError,
			"the task's own solution does no better than the untouched task; %s", why), nil
	}

	faults, err := s.hiddenAmong(ctx, failing)
	if err != nil {
		return Result{}, err
	}
	if !slices.ContainsFunc(runs, func(run *testrun.Result) bool { return len(run.LoadErrors) == 0 }) {
		visible, err := s.visible.first(ctx)
		if err != nil {
			return Result{}, err
		}
		// Otherwise the files that do not load are the repository's own.
		if len(last.LoadErrors) > len(visible.LoadErrors) || len(s.unreported(s.declaredTests(), namesIn(runs...))) > 0 {
			faults = append(faults, last.LoadErrors...)
		}
	}
	if len(faults) == 0 {
		return Result{}, nil
	}
	return verdictf(record.VerdictEvaluatorError,
		"the task's own solution fails hidden tests in each of %d runs: %s (fix that, or list the tests that count "+
			"under required_tests)",
		len(runs), listOf(faults)), nil
}

// hiddenAmong returns the tests that the hidden files declare, or that are not there without those files.
func (s *suite) hiddenAmong(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 || len(s.hidden)+len(s.guard.SolutionTests()) == 0 {
		return nil, nil
	}
	visible, err := s.visible.first(ctx)
	if err != nil {
		return nil, err
	}
	declared := s.declaredTests()
	return where(names, func(name string) bool {
		return !visible.Reported(name) || s.isDeclaredHidden(name, declared)
	}), nil
}

// solutionOverLimit is the verdict when the solution passes a limit of the evaluation.
func solutionOverLimit(ended sandbox.Result) Result {
	verdict := record.VerdictEvaluatorError
	if ended.Exceeded == sandbox.TimeLimit {
		verdict = record.VerdictTimeout
	}
	return verdictf(verdict, "the evaluation of the solution itself %s", ended)
}
