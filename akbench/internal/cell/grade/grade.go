// Package grade judges a diff. Each evaluator works in a sandbox without a
// network, on a fresh copy of the task to which the diff has been applied, with
// the tests put back as the task has them.
package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// DefaultTimeout limits each command of an evaluator.
const DefaultTimeout = 5 * time.Minute

// A Grader grades diffs, and remembers how each task fares untouched and
// solved. It is safe for concurrent use.
type Grader struct {
	// Judges is called when a rubric needs its judge. Set it before the first grading.
	Judges func() (Judges, error)

	box      sandbox.Sandbox
	registry *descriptor.Registry
	bound    concurrent.Memo[evaluatorsKey, []*evaluator]
}

type evaluatorsKey struct {
	start   *checkout.Start
	options string
}

// New returns a grader that finds evaluators in registry and runs them in box.
func New(box sandbox.Sandbox, registry *descriptor.Registry) *Grader {
	return &Grader{box: box, registry: registry, Judges: noJudges}
}

// Options vary how a task is graded. The zero value grades as the task says.
type Options struct {
	// Evaluators replace the task's.
	Evaluators []string
	// Checks are judged besides the evaluators, and have no say in the verdict.
	Checks []descriptor.Check
	// Input is laid over each evaluator's settings. Its paths may be absolute.
	Input     task.EvaluatorInput
	Timeout   time.Duration
	Resources record.Resources
	// Image is the one in which a task that names none is to be prepared.
	Image containers.Default
	// TaskVariables names the user's variables that a task may have.
	TaskVariables []string
	// NoBaseline does not compare with the untouched task, so nothing is a regression.
	NoBaseline bool
	// Reuse is a folder in which runs, one at a time, keep what they have
	// compiled. One could steer the next, so it is not for an agent's code.
	Reuse string
	// Scratch is where fresh copies are made; by default, the system's temporary folder.
	Scratch string
}

// A Result is a verdict with its evidence.
type Result struct {
	record.Evaluation
	// Files holds the evaluators' output by slash-separated name, not yet screened.
	Files map[string][]byte
	// Reported holds every test that was reported, required or not.
	Reported map[string]record.TestStatus
	// abstains is set if the evaluator only advised, so that the verdict is left to the others.
	abstains bool
	// stopped is set if a program that judges the work reached a limit.
	stopped bool
}

// A submission is a diff to judge.
type submission struct {
	diff workspace.Diff
	// A run of the untouched task or of its solution serves later comparisons too.
	role role
	// conduct is nil unless a run made the diff.
	conduct *behaviour.Conduct
	// verified has an entry for each step that ran, in a task that lives in an image.
	verified []containers.Verification
}

type role int

const (
	agentsWork role = iota
	untouched
	solved
)

// Check reports whether the task can be graded here. If a program is lacking,
// the error is checkout.ErrMissingToolchain.
func (g *Grader) Check(ctx context.Context, start *checkout.Start, options Options) error {
	evaluators, err := g.evaluatorsFor(ctx, start, options)
	if err != nil {
		return err
	}
	if err := checkNames(evaluators, options.Checks); err != nil {
		return err
	}
	return checkJudges(ctx, evaluators)
}

// Grade judges the changes in diff. A measurement that breaks is a verdict; the
// error is Check's, or the context's.
func (g *Grader) Grade(ctx context.Context, start *checkout.Start, diff workspace.Diff, options Options) (Result, error) {
	return g.grade(ctx, start, submission{diff: diff}, options)
}

// GradeRun is Grade for the diff of a run, whose evaluators also get what the agent said and did.
func (g *Grader) GradeRun(
	ctx context.Context, start *checkout.Start, diff workspace.Diff, conduct *behaviour.Conduct, options Options,
) (Result, error) {
	return g.grade(ctx, start, submission{diff: diff, conduct: conduct}, options)
}

func (g *Grader) grade(ctx context.Context, start *checkout.Start, s submission, options Options) (Result, error) {
	evaluators, err := g.evaluatorsFor(ctx, start, options)
	if err != nil {
		return Result{}, err
	}
	results := make([]Result, len(evaluators))
	for i, e := range evaluators {
		began := time.Now()
		result, err := e.gradeAndConfirm(ctx, s)
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		if errors.Is(err, attempt.ErrUnusable) {
			result = verdictf(record.VerdictFailed, "%v", err)
		} else if err != nil {
			result = verdictf(record.VerdictInfrastructureError, "%v", err)
		}
		result.EvaluatorID, result.EvaluatorVersion = e.ID, e.Version
		result.DurationSeconds = time.Since(began).Seconds()
		results[i] = result
	}
	excuseJudges(evaluators, results)
	result, err := combine(ctx, evaluators, results)
	result.flagRunnerTouches(s.diff)
	result.Checks = append(result.Checks, advise(options.Checks, start, s)...)
	return result, err
}

// evaluatorsFor returns the task's evaluators, ready to judge.
func (g *Grader) evaluatorsFor(ctx context.Context, start *checkout.Start, options Options) ([]*evaluator, error) {
	options.Checks = nil // no evaluator reads them
	return g.bound.Get(evaluatorsKey{start, fmt.Sprintf("%#v", options)}, func() ([]*evaluator, error) {
		options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
		refs := options.Evaluators
		if len(refs) == 0 {
			refs = start.Task.Evaluators
		}
		var evaluators []*evaluator
		for _, ref := range refs {
			e, err := g.newEvaluator(ctx, start, ref, options)
			if err != nil {
				return nil, fmt.Errorf("task %s: %w", start.Task.UID(), err)
			}
			evaluators = append(evaluators, e)
		}
		for _, r := range rubricsOf(evaluators) {
			r.judges = g.Judges
		}
		if len(evaluators) == 0 {
			return nil, start.Task.Errorf("the task names no evaluator").WithHint("give one under task.evaluator")
		}
		return slices.Clip(evaluators), cmp.Or(checkUsed(options.Input, evaluators), checkNames(evaluators, nil))
	})
}

// checkUsed refuses a file that no evaluator would read: the verdict would pass for its own.
func checkUsed(input task.EvaluatorInput, evaluators []*evaluator) error {
	check := func(file string, kind descriptor.EvaluatorKind, id string) error {
		if file == "" || slices.ContainsFunc(evaluators, func(e *evaluator) bool { return e.Kind == kind }) {
			return nil
		}
		return exitcode.Usage("none of the task's evaluators reads %s", file).WithHint("add --evaluator %s", id)
	}
	return cmp.Or(check(input.Script, descriptor.PythonEvaluator, "python_evaluator"),
		check(input.ReferencePatch, descriptor.DiffEvaluator, "diff_evaluator"))
}
