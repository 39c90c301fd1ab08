package queue

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

const (
	workerPrefix = "worker-"

	pollInterval = time.Second
	// handBackTime is how long a worker that is told to leave at once waits for the database.
	handBackTime = 15 * time.Second
)

// Worker runs the cells of whatever experiments are queued.
type Worker struct {
	Store *history.Store
	// Project gives the folders to work in. Its own tasks and descriptors play no part.
	Project       *project.Project
	Sandbox       sandbox.Sandbox
	Name, Version string
	Concurrency   int
	// OnStart is called once the worker has been accepted.
	OnStart func()
	// OnRun gets each run that was stored. Calls may overlap.
	OnRun func(run *record.Run, variant string)

	id        string
	queue     *Queue
	heartbeat *history.Heartbeat
	// slots holds the limit across River's clients, of which there are two while one replaces another.
	slots chan struct{}
	// taking ends when the worker is to start no more runs, and running when it is to give up those in flight.
	taking, running context.Context
	quit            context.CancelCauseFunc
	background      sync.WaitGroup

	mu     sync.Mutex
	setups map[string]*setup // by experiment
	jobs   map[int64]bool    // those held

	fetcher fetcher
	// fleet is the number of live workers at the last sweep.
	fleet int
}

// Run works until drain ends, and then finishes the runs in flight. If ctx
// ends too, it hands them back instead. It also stops, with an error, if this
// machine cannot keep a run.
func (w *Worker) Run(ctx, drain context.Context) (err error) {
	if w.queue, err = Open(w.Store); err != nil {
		return err
	}
	if err := w.checkCompatible(ctx); err != nil {
		return err
	}
	w.id, w.slots = workerPrefix+rand.Text(), make(chan struct{}, w.Concurrency)
	w.setups, w.jobs = map[string]*setup{}, map[int64]bool{}
	w.heartbeat, err = w.Store.Workers.StartHeartbeat(ctx,
		history.Worker{ID: w.id, Name: w.Name, Version: w.Version, Concurrency: w.Concurrency})
	if err != nil {
		return err
	}
	defer w.heartbeat.Close(ctx)
	w.running = ctx
	w.taking, w.quit = context.WithCancelCause(drain)
	defer w.quit(nil)
	w.OnStart()

	w.background.Go(func() { concurrent.Every(w.taking, sweepInterval, w.sweep) })
	w.background.Go(func() {
		w.poll()
		concurrent.Every(w.taking, pollInterval, w.poll)
		w.fetchOnly(nil)
		for uid := range w.setups {
			w.retire(uid)
		}
	})
	w.await(ctx)
	if drain.Err() == nil {
		return context.Cause(w.taking)
	}
	return nil
}

func (w *Worker) checkCompatible(ctx context.Context) error {
	active, err := w.Store.Experiments.Queued(ctx)
	for _, e := range active {
		if err := checkProtocol(e); err != nil {
			return err
		}
	}
	return err
}

// await returns when all the worker's work has ended, or handBackTime after ctx has.
func (w *Worker) await(ctx context.Context) {
	done := make(chan struct{})
	go func() {
		w.background.Wait()
		close(done)
	}()
	select {
	case <-done:
		return
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(handBackTime):
		slog.Warn("leaving without the database; this worker's cells will go to others when its leases run out")
	}
}

// poll sets up for new experiments, clears up after those that have stopped,
// and fetches the kinds of job that the worker can now run.
func (w *Worker) poll() {
	ctx := w.taking
	active, err := w.Store.Experiments.Queued(ctx)
	if err != nil {
		slog.Debug("cannot list the experiments", "error", err)
		return
	}
	current := map[string]bool{}
	for _, e := range active {
		current[e.UID] = true
		w.refresh(ctx, e)
	}
	var kinds []string
	refusals := map[string]string{}
	for uid, prepared := range w.setups { // only this goroutine writes to it
		if !current[uid] {
			w.retire(uid)
			continue
		}
		for kind, reason := range prepared.refusals {
			if reason == "" {
				kinds = append(kinds, kind)
			} else {
				refusals[kind] = reason
			}
		}
	}
	w.heartbeat.Refuse(refusals)
	w.fetchOnly(kinds)
}

// refresh keeps an experiment's setup up to date.
func (w *Worker) refresh(ctx context.Context, e history.Overview) {
	prepared := w.setups[e.UID]
	due := prepared == nil || time.Since(prepared.checkedAt) > recheckInterval
	if prepared == nil || prepared.settings.Order != e.Order || prepared.settings.Unsandboxed != e.Unsandboxed || due && prepared.unusable != nil {
		fresh, err := w.openSetup(ctx, e)
		if err != nil {
			slog.Warn("cannot read an experiment's order", "experiment", e.UID, "error", err)
			return
		}
		w.mu.Lock()
		w.setups[e.UID] = fresh
		w.mu.Unlock()
		if prepared != nil {
			w.background.Go(prepared.close)
		}
		prepared, due = fresh, true
	}
	if due {
		prepared.refusals, prepared.checkedAt = prepared.check(ctx), time.Now()
	}
}

func (w *Worker) retire(uid string) {
	w.mu.Lock()
	prepared := w.setups[uid]
	delete(w.setups, uid)
	w.mu.Unlock()
	w.background.Go(prepared.close)
	if err := Withdraw(w.taking, w.Store, uid); err != nil {
		slog.Debug("cannot withdraw an experiment's jobs", "experiment", uid, "error", err)
	}
}
