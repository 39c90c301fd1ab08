package dispatch

import (
	"context"
	"errors"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// enqueued is what has been handed to workers.
type enqueued struct {
	queue *queue.Queue
	order *queue.Order
	// earlier holds the uids of the runs from before.
	earlier map[string]bool
}

// Enqueue hands the missing cells to the workers, which go on without this process.
func (d *Dispatcher) Enqueue(ctx context.Context) (err error) {
	if d.Plan.Memory != nil {
		return exitcode.New("not_distributable", "the phases of a knowledge_replay experiment run on one machine").
			WithHint("leave out --distributed")
	}
	q := &enqueued{earlier: map[string]bool{}}
	if q.queue, err = queue.Open(d.Store); err != nil {
		return err
	}
	if err := d.register(ctx); err != nil {
		return err
	}
	for run, err := range d.Store.Runs.Summaries(ctx, history.Filter{Experiment: d.uid}) {
		if err != nil {
			return err
		}
		q.earlier[run.UID] = true
	}
	lock, err := lockExperiment(ctx, d.Store, d.Project.Paths.Data, d.uid)
	if err != nil {
		return err
	}
	defer lock.release()
	cells, err := d.missing(ctx)
	if err != nil {
		return err
	}
	if err := d.regradeEarlier(ctx, d.Plan.File.Policy.Concurrency, len(cells) > 0); err != nil {
		return err
	}
	uploader := queue.Uploader{
		Plan: d.Plan, Project: d.Project, Store: d.Store, Sources: d.sources(),
		OnProgress: func(done, total int) { d.Observer.Preparing(done, total, "tasks sent") },
	}
	if q.order, err = q.queue.Enqueue(ctx, uploader, cells, d.settings, d.Gate.Margins); err != nil {
		return err
	}
	d.queued = q
	d.Observer.Queued(len(cells))
	return nil
}

// Watch follows the workers, after [Dispatcher.Enqueue], until they have nothing more to do.
func (d *Dispatcher) Watch(ctx context.Context) error {
	var atStart *int
	err := d.queued.queue.Watch(ctx, d.queued.order, func(status queue.Status) {
		if atStart == nil {
			atStart = new(status.Finished)
		}
		d.Observer.Watched(status.Finished-*atStart, status)
	})
	if errors.Is(err, queue.ErrStranded) {
		d.stranded = err
	} else if err != nil {
		return err
	}
	for run, err := range d.Store.Runs.Records(ctx, history.Filter{Experiment: d.uid}) {
		if err != nil {
			return err
		}
		if !d.queued.earlier[run.UID] {
			d.note(run.Run)
		}
	}
	return nil
}
