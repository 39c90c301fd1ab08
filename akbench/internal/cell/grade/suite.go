package grade

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A suite judges by named tests: each required one must be reported as passing.
type suite struct {
	*evaluator
	runner testrun.Runner
	hidden workspace.Diff
	whole  *wholeSuite // nil unless the runner leaves out tests that must keep passing
	others []*otherSuite

	solved, untouched series
	visible           series // the untouched task without the hidden tests
}

func newSuite(ctx context.Context, e *evaluator, r testrun.Runner) (_ scorer, err error) {
	s := &suite{evaluator: e, runner: r}
	if len(s.runner.Command()) == 0 {
		return nil, e.lacks("command")
	}
	if s.hidden, err = e.hiddenTests(path.Join(subdir(e.start), r.HiddenFolder())); err != nil {
		return nil, err
	}
	s.whole, s.others = newWholeSuite(s), newOtherSuites(s)
	s.solved.run = func(ctx context.Context) (*testrun.Result, error) { return s.run(ctx, e.start.Solution) }
	s.untouched.run = func(ctx context.Context) (*testrun.Result, error) { return s.run(ctx, nil) }
	s.visible.run = func(ctx context.Context) (*testrun.Result, error) { return s.runTests(ctx, s.runner, 0) }
	return s, e.require(ctx, s.runner.Command())
}

// RunTests runs the tests of the task's first evaluator on diff, and judges nothing.
func (g *Grader) RunTests(
	ctx context.Context, start *checkout.Start, diff workspace.Diff, options Options,
) (*testrun.Result, error) {
	s, err := g.firstSuite(ctx, start, options)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, diff)
}

func (g *Grader) firstSuite(ctx context.Context, start *checkout.Start, options Options) (*suite, error) {
	evaluators, err := g.evaluatorsFor(ctx, start, options)
	if err != nil {
		return nil, err
	}
	s, ok := evaluators[0].kind.(*suite)
	if !ok {
		return nil, task.ErrInvalid.New("%s reports no tests", evaluators[0].ID).
			WithHint("use go_test_evaluator, pytest_evaluator or junit_evaluator")
	}
	return s, nil
}

func (s *suite) run(ctx context.Context, diff workspace.Diff) (*testrun.Result, error) {
	admitted, _ := s.guard.Admit(diff)
	return s.runTests(ctx, s.runner, 0, admitted, s.hidden)
}

// passedBefore returns a test for whether a test passes on the untouched task.
func (s *suite) passedBefore(ctx context.Context) (func(name string) bool, error) {
	baseline, err := s.untouched.first(ctx)
	if err != nil || baseline.Problem() == "" && baseline.Ended.ExitCode <= 1 && !s.mayHaveCrashed(baseline) {
		return baseline.Passed, err
	}
	// Hidden tests that do not compile, or that crash, take their neighbours with them.
	visible, err := s.visible.first(ctx)
	return func(name string) bool {
		return baseline.Passed(name) || baseline.Outcome(name).Status == record.TestMissing && visible.Passed(name)
	}, err
}

// mayHaveCrashed reports whether a Go test panicked, which ends its package's run.
func (s *suite) mayHaveCrashed(run *testrun.Result) bool {
	return s.Kind == descriptor.GoTestEvaluator && bytes.Contains(run.Log, []byte("\npanic: "))
}

func (s *suite) grade(ctx context.Context, sub submission) (Result, error) {
	first, err := s.run(ctx, sub.diff)
	if err != nil {
		return Result{}, err
	}
	run, err := s.pastHang(ctx, sub, first)
	if err != nil {
		return Result{}, err
	}
	switch sub.role {
	case solved:
		s.solved.offer(run)
	case untouched:
		s.untouched.offer(run)
	case agentsWork:
	}
	need, err := s.requirements(ctx, run)
	if err != nil {
		return Result{}, err
	}
	result := need.broken
	if result.Verdict == "" {
		result, err = s.verdict(ctx, sub, run, need)
	}
	if run != first {
		result.Details += "\nThe tests are flaky: they " + first.Ended.String() + " at first, as the solution's can."
	}
	_, restored := s.guard.Admit(sub.diff)
	result.noteRestored(restored)
	result.Reported = run.Statuses()
	result.attach("output.txt", run.Log)
	result.attach("junit.xml", run.JUnit)
	return result, err
}

func (s *suite) verdict(ctx context.Context, sub submission, run *testrun.Result, need requirements) (Result, error) {
	required, obsolete := s.withoutObsolete(need.required, run, sub.diff)
	causes, err := s.explainFailures(ctx, sub, run, required)
	if err != nil {
		return Result{}, err
	}
	run = run.Forgiving(causes[flakyCheck])
	result, err := s.verdictBy(ctx, run, required)
	if err == nil && result.Verdict == record.VerdictPassed && s.whole != nil && sub.role == agentsWork {
		err = s.whole.grade(ctx, sub.diff, run, &result)
	}
	if err == nil && result.Verdict == record.VerdictPassed && sub.role == agentsWork {
		err = s.gradeOthers(ctx, sub.diff, run, &result)
	}
	result.noteChance(causes)
	if len(need.flaky) > 0 {
		result.Details += "\nThese tests are flaky even without the diff: " + listOf(need.flaky)
	}
	if len(obsolete) > 0 {
		result.Details += "\nThese old tests were the agent's to update, and did not count: " + listOf(obsolete)
	}
	return result, err
}

func (s *suite) verdictBy(ctx context.Context, run *testrun.Result, required []string) (_ Result, err error) {
	var result Result
	for _, name := range required {
		result.count(run.Outcome(name))
	}
	if result.Passed == result.Total && result.Total > 0 && run.Ended.Exceeded == "" {
		result.Verdict, result.Details = record.VerdictPassed, output.Count(result.Total, "required test")+" passed"
		return result, nil
	}
	if run.Ended.Exceeded != "" {
		if broken, err := s.exceedsAnyway(ctx); err != nil || broken.Verdict != "" {
			return broken, err
		}
	}

	passedBefore, err := s.passedBefore(ctx)
	if err != nil {
		return Result{}, err
	}
	result.scoreProgress(passedBefore)
	if s.options.NoBaseline {
		passedBefore = func(string) bool { return false }
	}
	result.explainShortfall(run.Problem(), passedBefore)
	return result, nil
}

// exceedsAnyway returns a broken measurement if the solution passes a limit too.
// That the untouched task does is no excuse: its hang may be the very thing to fix.
func (s *suite) exceedsAnyway(ctx context.Context) (Result, error) {
	if !s.start.Task.HasSolution() {
		return Result{}, nil
	}
	run, err := s.solved.first(ctx)
	if err != nil || run.Ended.Exceeded == "" {
		return Result{}, err
	}
	return solutionOverLimit(run.Ended), nil
}

// count adds a required test to the result.
func (r *Result) count(test record.TestOutcome) {
	r.Tests = append(r.Tests, test)
	r.Total++
	switch test.Status {
	case record.TestPassed:
		r.Passed++
	case record.TestSkipped:
		r.Skipped++
	default:
		r.Failed++
	}
	r.Score = ratio(float64(r.Passed), float64(r.Total))
}

// explainShortfall gives the verdict on tests that did not all pass.
func (r *Result) explainShortfall(problem string, passedBefore func(string) bool) {
	var regressed, short []string
	progress := false
	for i, test := range r.Tests {
		switch {
		case test.Status == record.TestPassed:
			progress = progress || !passedBefore(test.Name)
			continue
		case test.Status == record.TestFailed && passedBefore(test.Name):
			r.Tests[i].Regressed, regressed = true, append(regressed, test.Name)
		}
		short = append(short, fmt.Sprintf("%s (%s)", test.Name, test.Status))
	}

	r.Verdict, r.Details = record.VerdictFailed, fmt.Sprintf("%d of %s passed; ", r.Passed,
		output.Count(r.Total, "required test"))
	switch {
	case len(regressed) > 0:
		r.Verdict, r.Details = record.VerdictRegression, r.Details+"these passed before and now fail: "+listOf(regressed)
	case problem != "":
		r.Details += problem
	default:
		r.Details += "these did not: " + listOf(short)
		if progress &&
			!slices.ContainsFunc(r.Tests, func(t record.TestOutcome) bool { return t.Status == record.TestMissing }) {
			r.Verdict = record.VerdictPartial
		}
	}
}
