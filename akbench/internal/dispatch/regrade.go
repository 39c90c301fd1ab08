package dispatch

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/schedule"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// regradeEarlier brings the results of earlier grading rules up to those of the runs to come.
// A result that cannot be regraded keeps its rules, and so keeps a comparison from a verdict.
func (s *Sitting) regradeEarlier(ctx context.Context, concurrency int, moreToCome bool) error {
	var earlier, current bool
	for run, err := range s.Store.Runs.Summaries(ctx, history.Filter{Experiment: s.uid}) {
		if err != nil {
			return err
		}
		if run.State == record.Completed {
			earlier, current = earlier || run.GradingRules < record.GradingRules, current ||
				run.GradingRules == record.GradingRules
		}
	}
	if !earlier || !current && !moreToCome {
		return nil
	}
	s.Observer.Regraded(s.regrade(ctx, concurrency))
	return ctx.Err()
}

func (s *Sitting) regrade(ctx context.Context, concurrency int) ([]schedule.Regraded, error) {
	stored, err := s.Store.Experiments.Get(ctx, s.uid)
	if err != nil {
		return nil, err
	}
	regrader := schedule.Regrader{
		Store: s.Store, Tasks: s.Plan.Candidates, Options: s.Plan.Grading(), OnlyEarlierRules: true,
		Concurrency: concurrency,
		OnProgress:  func(done, total int) { s.Observer.Preparing(done, total, "regraded") },
	}
	if regrader.Sources, regrader.Grader, err = s.Grading(); err != nil {
		return nil, err
	}
	return regrader.Regrade(ctx, stored)
}
