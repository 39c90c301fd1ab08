package dispatch

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// regradeEarlier brings the results of earlier grading rules up to those of the runs to come.
// A result that cannot be regraded keeps its rules, and comparisons count it as unknown.
func (d *Dispatcher) regradeEarlier(ctx context.Context, concurrency int, moreToCome bool) error {
	versions := map[int]bool{}
	if moreToCome {
		versions[record.GradingRules] = true
	}
	for run, err := range d.Store.Runs.Summaries(ctx, history.Filter{Experiment: d.uid}) {
		if err != nil {
			return err
		}
		if run.State == record.Completed {
			versions[run.GradingRules] = true
		}
	}
	if len(versions) < 2 {
		return nil
	}
	d.Observer.Regraded(d.regrade(ctx, concurrency))
	return ctx.Err()
}

func (d *Dispatcher) regrade(ctx context.Context, concurrency int) ([]Regraded, error) {
	stored, err := d.Store.Experiments.Get(ctx, d.uid)
	if err != nil {
		return nil, err
	}
	regrader := Regrader{
		Store: d.Store, Tasks: d.Plan.Candidates, Options: d.Plan.Grading(), OnlyEarlierRules: true,
		Concurrency: concurrency,
		OnProgress:  func(done, total int) { d.Observer.Preparing(done, total, "regraded") },
	}
	if regrader.Sources, regrader.Grader, err = d.Grading(); err != nil {
		return nil, err
	}
	return regrader.Regrade(ctx, stored)
}
