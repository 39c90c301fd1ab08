package grade

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A wholeSuite finds what a diff breaks among the repository's tests that the
// task's own command leaves out. Those count that pass both untouched and solved.
type wholeSuite struct {
	task   *suite
	runner testrun.Runner
	// overlaps is set if the runner also runs the task's own tests, which are judged apart.
	overlaps          bool
	solved, untouched series
	// unsolved, if set, is the untouched task with the new tests. Those that pass there count too.
	unsolved *series
}

// newWholeSuite returns nil if the task does not ask for one, or if its command leaves nothing out.
func newWholeSuite(s *suite) *wholeSuite {
	if !s.start.Task.GuardsWholeSuite() {
		return nil
	}
	w := &wholeSuite{task: s}
	var command []string
	switch own := s.runner.(type) {
	case testrun.GoTest:
		command = widenGo(own.Given)
		w.runner, w.overlaps = testrun.GoTest{Given: command}, true
	case testrun.Reporting:
		var hidden []string
		for _, c := range s.hidden {
			name, _ := fromWorkDir(s.start, c.Path)
			hidden = append(hidden, name)
		}
		command, w.overlaps = widen(own.Given, hidden, s.runnableFiles())
		w.runner = testrun.Reporting{Given: command}
	}
	if command == nil {
		return nil
	}
	w.solved.run = func(ctx context.Context) (*testrun.Result, error) { return w.run(ctx, s.start.Solution) }
	// Without the hidden tests, which may keep their neighbours from loading.
	w.untouched.run = func(ctx context.Context) (*testrun.Result, error) { return s.runTests(ctx, w.runner, 0) }
	return w
}

func (w *wholeSuite) run(ctx context.Context, diff workspace.Diff) (*testrun.Result, error) {
	admitted, _ := w.task.guard.Admit(diff)
	return w.task.runTests(ctx, w.runner, 0, admitted, w.task.hidden)
}

// RunWholeSuite runs all the tests of the task's runner on its solution. problem says why they cannot guard the task.
// The run is nil if the task's own command leaves nothing out.
func (g *Grader) RunWholeSuite(
	ctx context.Context, start *checkout.Start, options Options,
) (run *testrun.Result, problem string, err error) {
	s, err := g.firstSuite(ctx, start, options)
	if err != nil || s.whole == nil {
		return nil, "", err
	}
	if run, err = s.whole.solved.at(ctx, 0); err != nil {
		return nil, "", err
	}
	return run, unfitToGuard(run), nil
}

// unfitToGuard accepts failing tests and files that do not load, which merely guard nothing.
func unfitToGuard(run *testrun.Result) string {
	if run.Ended.Exceeded == "" && (run.Ended.OK() || len(run.Tests)+len(run.LoadErrors) > 0) {
		return ""
	}
	return run.Problem()
}

// check returns a broken measurement if the suite cannot be run even on the solution.
func (w *wholeSuite) check(ctx context.Context) (Result, error) {
	run, err := w.solved.first(ctx)
	if err != nil || unfitToGuard(run) == "" {
		return Result{}, err
	}
	return verdictf(solutionOverLimit(run.Ended).Verdict,
		"the repository's whole suite cannot be run on the task's own solution (allow more time, or set "+
			"whole_suite: false): %s", run.Problem()), nil
}

// grade takes a pass away from a diff that breaks a test outside own, the run that gave the pass.
func (w *wholeSuite) grade(ctx context.Context, diff workspace.Diff, own *testrun.Result, result *Result) error {
	run, broken, err := w.findBroken(ctx, diff, own)
	if err != nil {
		return err
	}
	result.attach("whole-suite.txt", run.Log)
	if len(broken) == 0 {
		return nil
	}
	return w.revokePass(ctx, run, broken, "these other tests of the repository", result)
}

// findBroken returns the suite's first run on diff, and the tests outside own that diff breaks.
func (w *wholeSuite) findBroken(
	ctx context.Context, diff workspace.Diff, own *testrun.Result,
) (run *testrun.Result, broken []string, err error) {
	tries := series{run: func(ctx context.Context) (*testrun.Result, error) { return w.run(ctx, diff) }}
	if run, err = tries.first(ctx); err != nil {
		return nil, nil, err
	}
	broken, err = w.brokenIn(ctx, &tries, func(name string) bool {
		return !run.Passed(name) && (!w.overlaps || !own.Reported(name))
	})
	return run, broken, err
}

// revokePass makes result a regression. Its details introduce the broken tests as which.
func (w *wholeSuite) revokePass(
	ctx context.Context, run *testrun.Result, broken []string, which string, result *Result,
) error {
	required := result.Total
	for _, name := range broken {
		test := run.Outcome(name)
		test.Regressed = !w.task.options.NoBaseline
		result.count(test)
	}
	passedBefore, err := w.task.passedBefore(ctx)
	if err != nil {
		return err
	}
	result.scoreProgress(func(name string) bool { return passedBefore(name) || slices.Contains(broken, name) })
	if result.Verdict = record.VerdictRegression; w.task.options.NoBaseline {
		result.Verdict = record.VerdictFailed
	}
	result.Details = fmt.Sprintf("%s passed, but %s no longer do: %s",
		output.Count(required, "required test"), which, listOf(broken))
	if problem := run.Problem(); problem != "" &&
		slices.ContainsFunc(broken, func(name string) bool { return !run.Reported(name) }) {
		result.Details += "; " + problem
	}
	return nil
}

// brokenIn returns the suspects that can pass both untouched and solved, and that the tries
// show to be broken. Nobody has vetted these tests, so one run proves nothing about them.
func (w *wholeSuite) brokenIn(ctx context.Context, tries *series, isSuspect func(string) bool) ([]string, error) {
	solved, err := w.solved.first(ctx)
	if err != nil {
		return nil, err
	}
	suspects := where(namesIn(solved), func(name string) bool {
		return isSuspect(name) && solved.Outcome(name).Status != record.TestSkipped
	})
	if suspects, _, err = w.solved.split(ctx, suspects, Rounds); err != nil {
		return nil, err
	}
	guards, rest, err := w.untouched.split(ctx, suspects, Rounds)
	if err == nil && w.unsolved != nil {
		rest, _, err = w.unsolved.split(ctx, rest, Rounds)
		guards = append(guards, rest...)
	}
	if err != nil {
		return nil, err
	}
	return w.regressedAmong(ctx, guards, tries)
}
