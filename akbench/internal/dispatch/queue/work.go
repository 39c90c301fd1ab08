package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// heldPause is how long a job waits when another run holds its cell. River
// wakes a job that sleeps for under five seconds without its scheduler.
const heldPause = 3 * time.Second

// errGiveBack means that the cell still needs a run, which this worker is not to make now.
var errGiveBack = errors.New("the cell goes back to the queue")

// work deals with one job. The job ends once its cell has had a run, whether
// or not that gave a result; "experiment resume" queues the cell again.
func (w *Worker) work(j *river.Job[job]) error {
	prepared, end := w.begin(j)
	defer end()
	err := w.runCell(prepared, j.Args)
	switch {
	case err == nil, errors.Is(err, history.ErrHalted), errors.Is(err, history.ErrDone):
		return nil
	case errors.Is(err, history.ErrTaken), prepared == nil && w.taking.Err() == nil:
		return river.JobSnooze(heldPause)
	case errors.Is(err, history.ErrLeaseLost):
		slog.Warn("a result came too late, and was refused", "experiment", j.Args.Experiment)
	case !errors.Is(err, errGiveBack) && w.taking.Err() == nil:
		// Going on would drain the queue, and spend money on runs that cannot be kept.
		w.quit(fmt.Errorf("this worker cannot go on: %w", err))
	}
	return w.Store.Persist(context.Background(), func(ctx context.Context) error {
		return w.queue.requeue(ctx, `id = $1`, j.ID)
	})
}

// begin notes a job as held until end is called, and returns its setup or nil.
func (w *Worker) begin(j *river.Job[job]) (prepared *setup, end func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.jobs[j.ID] = true
	if prepared = w.setups[j.Args.Experiment]; prepared != nil && prepared.unusable == nil &&
		prepared.order.Needs[j.Kind] != (Need{}) {
		prepared.inUse.Add(1)
	} else {
		prepared = nil
	}
	return prepared, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.jobs, j.ID)
		if prepared != nil {
			prepared.inUse.Done()
		}
	}
}

func (w *Worker) runCell(prepared *setup, j job) error {
	if prepared == nil {
		return errGiveBack
	}
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-w.taking.Done():
		return errGiveBack
	}
	lease, err := w.Store.Cells.Claim(w.taking, j.Experiment, j.Position, w.id)
	if err != nil {
		return err
	}
	spec, err := prepared.spec(w.running, lease.Cell)
	if err != nil && w.running.Err() == nil && !exitcode.IsDiskFull(err) {
		// The fault is in what was uploaded, so each worker in turn would meet it.
		return errors.Join(w.Store.Experiments.Halt(w.running, j.Experiment, history.Paused, w.Name+": "+err.Error()),
			w.Store.Cells.Release(w.running, lease))
	}
	var run *record.Run
	if err == nil {
		spec.RunUID = lease.RunUID
		wanted, done := w.heartbeat.Watch(w.running, lease)
		run, err = prepared.runner.Run(wanted, spec)
		done()
	}
	if err == nil {
		_, err = w.Store.Cells.Deliver(w.running, lease, run)
	}
	if err != nil {
		return errors.Join(err, w.Store.Cells.Release(context.Background(), lease))
	}
	w.OnRun(run, prepared.plan.Variant(run.VariantUID).Label)
	if run.State == record.Cancelled {
		return errGiveBack
	}
	return prepared.stopper.Check(w.running)
}
