package grade

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// GradeVerified is GradeRun for a task that lives in its image, whose verifiers have run.
func (g *Grader) GradeVerified(
	ctx context.Context, start *checkout.Start, verified []containers.Verification, conduct *behaviour.Conduct,
	options Options,
) (Result, error) {
	return g.grade(ctx, start, submission{verified: verified, conduct: conduct}, options)
}

// checkFits refuses an evaluator that would look for a workspace where there is none.
func checkFits(t *task.Task, d *descriptor.Evaluator) error {
	if !t.InImage() || kinds[d.Kind].inImage {
		return nil
	}
	return task.ErrInvalid.New("%s grades a workspace, which a task that lives in its image lacks", d.ID).
		WithHint("use reward_evaluator, or give the task a repository")
}

// gradeState grades the task untouched, or solved.
func (g *Grader) gradeState(ctx context.Context, start *checkout.Start, state role, options Options) (_ Result, err error) {
	s := submission{role: state}
	if start.Task.InImage() {
		if s.verified, err = verifyState(ctx, start, state, options); err != nil {
			return Result{}, err
		}
	} else if state == solved {
		s.diff = start.Solution
	}
	return g.grade(ctx, start, s, options)
}

// solutionTimeout limits the solution of a task that sets no limit.
const solutionTimeout = 30 * time.Minute

// verifyState takes a fresh container through the task's steps, with their solutions or with no work at all.
func verifyState(
	ctx context.Context, start *checkout.Start, state role, options Options,
) (verified []containers.Verification, err error) {
	if err := start.Task.CheckVariables(options.TaskVariables, state == solved); err != nil {
		return nil, err
	}
	session, err := start.Images.Given(options.TaskVariables).Open(ctx, start.Images.Box, options.Resources.Limits(0))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	for i, step := range start.Task.AllSteps() {
		if err := session.Begin(ctx, step); err != nil && i > 0 && state == untouched {
			break // It may need the work of the step before.
		} else if err != nil {
			return nil, err
		}
		if state == solved {
			if err := session.Solve(ctx, step.Timeout(cmp.Or(start.Task.Timeout(), solutionTimeout)), io.Discard); err != nil {
				return nil, err
			}
		}
		v, err := session.Verify(ctx, options.Timeout)
		if verified = append(verified, v); err != nil || !Continues(v) {
			return verified, err
		}
	}
	return verified, nil
}
