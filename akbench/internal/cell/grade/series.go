package grade

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
)

// patience is how many runs a test gets to pass once, where a failure may be chance.
const patience = 5

// A series is the repeated runs of the tests on one state of a task. Each is
// made when it is first asked for, and then serves every comparison.
type series struct {
	run  func(context.Context) (*testrun.Result, error)
	runs concurrent.Memo[int, *testrun.Result]
}

func (s *series) at(ctx context.Context, i int) (*testrun.Result, error) {
	return s.runs.Get(i, func() (*testrun.Result, error) { return s.run(ctx) })
}

// first returns the first run, or the second if only that one stays within the limits.
func (s *series) first(ctx context.Context) (*testrun.Result, error) {
	run, err := s.at(ctx, 0)
	if err != nil || run.Ended.Exceeded == "" {
		return run, err
	}
	if again, err := s.at(ctx, 1); err != nil || again.Ended.Exceeded == "" {
		return again, err
	}
	return run, nil
}

// offer takes a run that was made anyway as the first, unless there is one.
func (s *series) offer(run *testrun.Result) {
	_, _ = s.runs.Get(0, func() (*testrun.Result, error) { return run, nil })
}

// split sorts tests by whether they pass in any of the first n runs. It makes no
// more runs than that takes, and none once too many were stopped at a limit.
func (s *series) split(ctx context.Context, names []string, n int) (pass, never []string, err error) {
	never = slices.Clone(names)
	for i, stops := 0, 0; i < n && stops < leadToStop && len(never) > 0; i++ {
		run, err := s.at(ctx, i)
		if err != nil {
			return nil, nil, err
		}
		pass, never = append(pass, where(never, run.Passed)...), slices.DeleteFunc(never, run.Passed)
		if run.Ended.Exceeded != "" {
			stops++
		}
	}
	return pass, never, nil
}

// where returns the names for which keep is true.
func where(names []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !keep(name) })
}

// namesIn returns each test that any of the runs reported, once.
func namesIn(runs ...*testrun.Result) (names []string) {
	listed := map[string]bool{}
	for _, run := range runs {
		for _, test := range run.Tests {
			if !listed[test.Name] {
				names, listed[test.Name] = append(names, test.Name), true
			}
		}
	}
	return names
}
