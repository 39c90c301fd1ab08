package improve

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const (
	// pilotRuns come first, to show whether the plan's estimate of their cost holds.
	pilotRuns = 12
	// mostMissing is the share of a step's cells that may stay without a result after a second try.
	mostMissing = 0.1
)

// experiment runs what the history lacks of a step, and compares its variants.
func (im *Improver) experiment(
	ctx context.Context, step *Step, name string, tasks []string, r scaffold.Request,
) (*analysis.Result, error) {
	a := im.Attempt
	r.ID, r.Title, r.Filters.TaskIDs = a.Name()+"-"+name, a.Name()+": "+r.Title, tasks
	r.Repetitions, r.Concurrency, r.TimeoutSeconds = step.Repetitions, a.Concurrency, a.TimeoutSeconds
	draft, err := im.compose(ctx, r)
	if err != nil {
		return nil, withRestartHint(err, im.Project.Rel(im.dir()))
	}
	plan := draft.Plan
	// These are about verdicts that no one draws from a learning step, and about versions that a switch tells apart.
	plan.Findings = slices.DeleteFunc(plan.Findings, func(f finding.Finding) bool {
		return f.Code == "margin_out_of_reach" || f.Code == "design_too_small" || step != &a.Plan.Screen
	})
	step.Experiment = plan.File.UID()
	descriptors := filepath.Join(im.dir(), "descriptors")
	if err := cmp.Or(im.save(), im.whole.SavePlugins(descriptors), draft.SavePlugins(descriptors)); err != nil {
		return nil, err
	}
	if err := im.complete(ctx, step, plan); err != nil {
		return nil, withRestartHint(err, im.Project.Rel(im.dir()))
	}
	page, err := im.Site.Experiment(ctx, step.Experiment)
	if err != nil {
		return nil, err
	}
	if _, err := im.Site.WriteExperiment(ctx, page); err != nil {
		return nil, err
	}
	// The page's result was screened for display, and may have lost what a decision needs.
	return analysis.Load(ctx, im.Store, page.Experiment, analysis.Options{})
}

// withRestartHint replaces advice about an experiment's file, which a step does not have.
func withRestartHint(err error, dir string) error {
	if described, ok := errors.AsType[*exitcode.Error](err); ok &&
		slices.Contains([]string{"experiment_changed", "task_unknown"}, described.Code) {
		return described.WithHint("undo the change, or delete %s to start afresh", dir)
	}
	return err
}

// complete dispatches a step until its cells have results. Those that meet a fault get a second try.
func (im *Improver) complete(ctx context.Context, step *Step, plan *bind.Plan) error {
	for _, only := range im.pilots(step) {
		sofar, err := im.progress(ctx, step)
		if err == nil && sofar.Finished < only {
			_, err = im.dispatch(ctx, step, plan, only)
		}
		if err != nil {
			return err
		}
	}
	if im.Distributed {
		if err := im.queueInBatches(ctx, step, plan); err != nil {
			return err
		}
	}
	totals, err := im.dispatch(ctx, step, plan, 0)
	if err == nil && totals.Finished < totals.Planned {
		totals, err = im.dispatch(ctx, step, plan, 0)
	}
	missing := totals.Planned - totals.Finished
	if err == nil && float64(missing) > mostMissing*float64(totals.Planned) {
		return exitcode.New("cells_without_result", "%s of %s ended without a result", output.Count(missing, "cell"),
			step.Experiment).WithHint("once the cause is fixed, %s", resumeHint)
	}
	return err
}

// pilots returns the numbers of runs after which the budget is looked at again. While
// nothing is known of what a run costs, even a second one at the same time could break it.
func (im *Improver) pilots(step *Step) []int {
	switch plan := im.Attempt.Plan; {
	case step != &plan.Screen:
		return nil
	case plan.Assumptions.RunCost.Measured:
		return []int{pilotRuns}
	default:
		return []int{1, pilotRuns}
	}
}

// queueInBatches runs cells until the budget pays for all the rest at once. Any
// number of workers may start on what is queued, before one of them reports a cost.
func (im *Improver) queueInBatches(ctx context.Context, step *Step, plan *bind.Plan) error {
	for only := 0; ; {
		spare, spareErr := im.spare(ctx)
		sofar, err := im.progress(ctx, step)
		if err := cmp.Or(spareErr, err); err != nil {
			return err
		}
		if only = max(only+1, sofar.Finished+max(1, im.atOnce(step, spare))); only >= step.Runs() {
			return nil
		}
		if _, err := im.dispatch(ctx, step, plan, only); err != nil {
			return err
		}
	}
}

// dispatch makes one pass over a step's missing cells, or over those among the first few.
func (im *Improver) dispatch(ctx context.Context, step *Step, plan *bind.Plan, only int) (history.Progress, error) {
	before, err := im.spare(ctx)
	if err != nil {
		return history.Progress{}, err
	}
	if totals, err := im.progress(ctx, step); err != nil || totals.Planned > 0 && totals.Finished == totals.Planned {
		return totals, err
	}
	if before.usd < 0 && !before.testBegun {
		return history.Progress{}, im.overBudget(before)
	}
	observer, done := im.Observer.Follow(plan)
	d, err := dispatch.New(ctx, dispatch.Options{
		Plan: plan, Project: im.Project, Store: im.Store, Only: only, MaxCost: new(before.limit(step)),
		Unsandboxed: im.Unsandboxed, Observer: observer, Grading: im.Grading,
	})
	if err == nil {
		err = im.runCells(ctx, d)
	}
	done()
	plan.Findings = nil // they have been shown
	if err != nil {
		return history.Progress{}, err
	}
	after, afterErr := im.spare(context.WithoutCancel(ctx))
	result, err := d.Result(ctx)
	if err := cmp.Or(afterErr, err, im.save(), ctx.Err()); err != nil {
		return history.Progress{}, err
	}
	totals := result.Totals
	if errors.Is(result.Failure, queue.ErrStranded) {
		return totals, exitcode.Describe(result.Failure).WithHint("start a worker that has what they need, and %s",
			resumeHint)
	}
	switch totals.Status() {
	case string(history.OverBudget):
		err = im.overBudget(after)
	case string(history.Cancelled):
		err = exitcode.New("experiment_cancelled", "%s was cancelled", step.Experiment).WithHint(resumeHint)
	case string(history.Paused):
		err = exitcode.New("experiment_paused", "%s is paused: %s", step.Experiment, totals.HaltReason).
			WithHint("once that is fixed, %s", resumeHint)
	}
	return totals, err
}

func (im *Improver) runCells(ctx context.Context, d *dispatch.Dispatcher) error {
	if im.Distributed {
		if err := d.Enqueue(ctx); err != nil {
			return err
		}
		return d.Watch(ctx)
	}
	runner, err := im.Runner()
	if err != nil {
		return err
	}
	return d.RunLocal(ctx, dispatch.Machine{Runner: runner, Concurrency: im.Concurrency})
}

// progress is empty for a step that the history does not have.
func (im *Improver) progress(ctx context.Context, step *Step) (history.Progress, error) {
	if stored, err := im.Store.Experiments.Has(ctx, step.Experiment); !stored {
		return history.Progress{}, err
	}
	return im.Store.Experiments.Progress(ctx, step.Experiment)
}
