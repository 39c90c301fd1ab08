package grade

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// An otherSuite guards a task with the tests of another package or language than its command's.
type otherSuite struct {
	wholeSuite // without a runner if none is recognised
	of         toolchain.Suite
	// updated is set if the hidden tests or the solution change the suite's tests.
	updated bool
}

// newOtherSuites returns the suites that guard the task, apart from the one that its command runs.
func newOtherSuites(s *suite) (others []*otherSuite) {
	all := s.start.Suites(s.guard.SolutionTests(), s.hidden)
	for _, found := range all {
		holds := func(c workspace.Change) bool { return slices.Contains(found.Files, c.Path) }
		hasHidden := slices.ContainsFunc(s.hidden, holds)
		runner := newSuiteRunner(s.start, found, all)
		// A command that was written for hidden tests with an unknown runner is taken to run their suite.
		if s.startsRunnerOf(found) || runner == nil && slices.ContainsFunc(s.hidden, func(c workspace.Change) bool {
			return holds(c) && !slices.ContainsFunc(all, s.startsRunnerOf)
		}) {
			continue
		}
		o := &otherSuite{of: found, updated: hasHidden || slices.ContainsFunc(s.guard.SolutionTests(), holds)}
		o.task, o.runner, o.overlaps = s, runner, hasHidden
		o.solved.run = func(ctx context.Context) (*testrun.Result, error) { return o.run(ctx, s.start.Solution) }
		o.untouched.run = func(ctx context.Context) (*testrun.Result, error) { return s.runTests(ctx, runner, 0) }
		if o.updated {
			o.unsolved = &series{run: func(ctx context.Context) (*testrun.Result, error) { return o.run(ctx, nil) }}
		}
		others = append(others, o)
	}
	return others
}

// startsRunnerOf reports whether the task's command starts a suite's runner in that suite's folder.
func (s *suite) startsRunnerOf(found toolchain.Suite) bool {
	if found.Dir != subdir(s.start) || found.Runner == "" {
		return false
	}
	words := strings.Fields(strings.Join(s.runner.Command(), " "))
	return slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == string(found.Runner) })
}

// runnableFiles returns the files, from the working folder, among which a wider command finds its tests. Mocha and
// Node get only those of their suite, since one that they cannot load would end the run.
func (s *suite) runnableFiles() (files []string) {
	for _, found := range s.start.Suites(s.guard.SolutionTests(), s.hidden) {
		if s.startsRunnerOf(found) && found.Runner.NeedsFiles() {
			return suiteRunner{suite: found}.files()
		}
	}
	return s.filesAfter([]workspace.Diff{s.guard.SolutionTests()})
}

// fitness reports whether the suite can guard anything. If it cannot, or only in part, gap says why.
func (o *otherSuite) fitness(ctx context.Context) (fit bool, gap string, err error) {
	if o.runner == nil {
		return false, o.describe("guard nothing unless the task's command runs them",
			"their runner is not recognised"), nil
	}
	run, err := o.solved.first(ctx)
	if err != nil {
		return false, "", err
	}
	switch problem := run.Problem(); {
	case run.Ended.Exceeded == "" && len(run.Names(record.TestPassed)) > 0:
		if problem != "" {
			gap = o.describe("guard only in part", problem)
		}
		return true, gap, nil
	case problem != "":
		return false, o.describe("guard nothing", problem), nil
	}
	return false, o.describe("guard nothing", "none of them passes with the solution"), nil
}

func (o *otherSuite) describe(state, reason string) string {
	return fmt.Sprintf("%s %s: %s", o.of, state, output.Clip(strings.Join(strings.Fields(reason), " "), 300))
}

// Unguarded names the repository's other suites that cannot run in whole, each with its reason.
func (g *Grader) Unguarded(ctx context.Context, start *checkout.Start, options Options) (gaps []string, err error) {
	evaluators, err := g.evaluatorsFor(ctx, start, options)
	for _, e := range evaluators {
		if s, ok := e.kind.(*suite); ok {
			return s.unguarded(ctx)
		}
	}
	return nil, err
}

// UnguardedAmong is Unguarded for the suites that are wanted. The task's first evaluator must report tests.
func (g *Grader) UnguardedAmong(
	ctx context.Context, start *checkout.Start, options Options, wanted func(toolchain.Suite) bool,
) ([]string, error) {
	s, err := g.firstSuite(ctx, start, options)
	if err != nil {
		return nil, err
	}
	return gapsOf(ctx, slices.DeleteFunc(slices.Clone(s.others), func(o *otherSuite) bool { return !wanted(o.of) }))
}

func (s *suite) unguarded(ctx context.Context) ([]string, error) { return gapsOf(ctx, s.others) }

func gapsOf(ctx context.Context, others []*otherSuite) (gaps []string, err error) {
	for _, o := range others {
		_, gap, err := o.fitness(ctx)
		if err != nil {
			return nil, err
		}
		if gap != "" {
			gaps = append(gaps, gap)
		}
	}
	return gaps, nil
}

// gradeOthers takes a pass away at the first other suite that the diff breaks. A pass that
// stands says which suites could not test it. own is the run that gave the pass.
func (s *suite) gradeOthers(ctx context.Context, diff workspace.Diff, own *testrun.Result, result *Result) error {
	for _, o := range s.others {
		fit, _, err := o.fitness(ctx)
		if err == nil && fit {
			err = o.grade(ctx, diff, own, result)
		}
		if err != nil || result.Verdict != record.VerdictPassed {
			return err
		}
	}
	gaps, err := s.unguarded(ctx)
	for _, gap := range gaps {
		result.Details += "\nNote that " + gap
	}
	return err
}

func (o *otherSuite) grade(ctx context.Context, diff workspace.Diff, own *testrun.Result, result *Result) error {
	run, broken, err := o.findBroken(ctx, diff, own)
	if err != nil {
		return err
	}
	result.attach("other-suites.txt", fmt.Appendf(result.Files["other-suites.txt"], "=== %s\n%s\n", o.of, run.Log))
	if o.updated {
		if broken, err = o.brokenAsTheyWere(ctx, diff, broken); err != nil {
			return err
		}
	}
	if len(broken) == 0 {
		return nil
	}
	return o.revokePass(ctx, run, broken, "these of "+o.of.String(), result)
}

// brokenAsTheyWere excuses the tests that pass in their old form. Their new form may not load for
// want of a part of the solution that the task does not ask for.
func (o *otherSuite) brokenAsTheyWere(ctx context.Context, diff workspace.Diff, broken []string) ([]string, error) {
	admitted, _ := o.task.guard.Admit(diff)
	admitted = slices.DeleteFunc(admitted, func(c workspace.Change) bool {
		return slices.ContainsFunc(o.task.guard.SolutionTests(), func(t workspace.Change) bool {
			return t.Path == c.Path
		})
	})
	tries := series{run: func(ctx context.Context) (*testrun.Result, error) {
		return o.task.runTests(ctx, o.runner, 0, admitted)
	}}
	return o.regressedAmong(ctx, broken, &tries)
}
