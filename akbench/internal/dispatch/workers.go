package dispatch

import (
	"context"
	"errors"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/schedule"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/transfer"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// dispatch is what a sitting has handed to workers.
type dispatch struct {
	queue *queue.Queue
	order *queue.Order
	// earlier holds the uids of the runs from before.
	earlier map[string]bool
}

// Queue hands the missing cells to the workers, which go on without this process.
func (s *Sitting) Queue(ctx context.Context) (err error) {
	if s.Plan.Memory != nil {
		return exitcode.New("not_distributable", "the phases of a knowledge_replay experiment run on one machine").
			WithHint("leave out --distributed")
	}
	d := &dispatch{earlier: map[string]bool{}}
	if d.queue, err = queue.Open(s.Store); err != nil {
		return err
	}
	if err := s.register(ctx); err != nil {
		return err
	}
	for run, err := range s.Store.Runs.Summaries(ctx, history.Filter{Experiment: s.uid}) {
		if err != nil {
			return err
		}
		d.earlier[run.UID] = true
	}
	turn, err := schedule.TakeTurn(ctx, s.Store, s.Project.Paths.Data, s.uid)
	if err != nil {
		return err
	}
	defer turn.End()
	cells, err := s.missing(ctx)
	if err != nil {
		return err
	}
	if err := s.regradeEarlier(ctx, s.Plan.File.Policy.Concurrency, len(cells) > 0); err != nil {
		return err
	}
	sender := transfer.Sender{
		Plan: s.Plan, Project: s.Project, Store: s.Store, Sources: s.sources(),
		OnProgress: func(done, total int) { s.Observer.Preparing(done, total, "tasks sent") },
	}
	if d.order, err = d.queue.Dispatch(ctx, sender, cells, s.settings); err != nil {
		return err
	}
	s.queued = d
	s.Observer.Queued(len(cells))
	return nil
}

// Watch follows the workers, after [Sitting.Queue], until they have nothing more to do.
func (s *Sitting) Watch(ctx context.Context) error {
	var atStart *int
	err := s.queued.queue.Watch(ctx, s.queued.order, func(status queue.Status) {
		if atStart == nil {
			atStart = new(status.Finished)
		}
		s.Observer.Watched(status.Finished-*atStart, status)
	})
	if errors.Is(err, queue.ErrStranded) {
		s.stranded = err
	} else if err != nil {
		return err
	}
	for run, err := range s.Store.Runs.Records(ctx, history.Filter{Experiment: s.uid}) {
		if err != nil {
			return err
		}
		if !s.queued.earlier[run.UID] {
			s.note(run.Run)
		}
	}
	return nil
}
