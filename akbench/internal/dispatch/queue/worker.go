package queue

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/schedule"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

const (
	workerPrefix = "worker-"

	surveyInterval = time.Second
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

	id      string
	queue   *Queue
	station *schedule.Station
	// slots holds the limit across River's clients, of which there are two while one replaces another.
	slots chan struct{}
	// taking ends when the worker is to start no more runs, and running when it is to give up those in flight.
	taking, running context.Context
	quit            context.CancelCauseFunc
	background      sync.WaitGroup

	mu    sync.Mutex
	shops map[string]*workshop // by experiment
	jobs  map[int64]bool       // those in hand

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
	w.id, w.slots, w.shops, w.jobs = workerPrefix+
		rand.Text(), make(chan struct{}, w.Concurrency), map[string]*workshop{}, map[int64]bool{}
	w.station, err = schedule.Open(ctx, w.Store,
		history.Worker{ID: w.id, Name: w.Name, Version: w.Version, Concurrency: w.Concurrency})
	if err != nil {
		return err
	}
	defer w.station.Close(ctx)
	w.running = ctx
	w.taking, w.quit = context.WithCancelCause(drain)
	defer w.quit(nil)
	w.OnStart()

	w.background.Go(func() { concurrent.Every(w.taking, sweepInterval, w.sweep) })
	w.background.Go(func() {
		w.survey()
		concurrent.Every(w.taking, surveyInterval, w.survey)
		w.fetchOnly(nil)
		for uid := range w.shops {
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

// survey sets up for new experiments, clears up after those that have stopped,
// and fetches the kinds of job that the worker can now run.
func (w *Worker) survey() {
	ctx := w.taking
	active, err := w.Store.Experiments.Queued(ctx)
	if err != nil {
		slog.Debug("cannot list the experiments", "error", err)
		return
	}
	current := map[string]bool{}
	for _, e := range active {
		current[e.UID] = true
		w.attend(ctx, e)
	}
	var kinds []string
	refusals := map[string]string{}
	for uid, shop := range w.shops { // only this goroutine writes to it
		if !current[uid] {
			w.retire(uid)
			continue
		}
		for kind, reason := range shop.refusals {
			if reason == "" {
				kinds = append(kinds, kind)
			} else {
				refusals[kind] = reason
			}
		}
	}
	w.station.Refuse(refusals)
	w.fetchOnly(kinds)
}

// attend keeps an experiment's workshop up to date.
func (w *Worker) attend(ctx context.Context, e history.Overview) {
	shop := w.shops[e.UID]
	due := shop == nil || time.Since(shop.checkedAt) > recheckInterval
	if shop == nil || shop.settings.Order != e.Order || shop.settings.Unsandboxed != e.Unsandboxed || due && shop.unfit != nil {
		fresh, err := w.openWorkshop(ctx, e)
		if err != nil {
			slog.Warn("cannot read an experiment's order", "experiment", e.UID, "error", err)
			return
		}
		w.mu.Lock()
		w.shops[e.UID] = fresh
		w.mu.Unlock()
		if shop != nil {
			w.background.Go(shop.close)
		}
		shop, due = fresh, true
	}
	if due {
		shop.refusals, shop.checkedAt = shop.check(ctx), time.Now()
	}
}

func (w *Worker) retire(uid string) {
	w.mu.Lock()
	shop := w.shops[uid]
	delete(w.shops, uid)
	w.mu.Unlock()
	w.background.Go(shop.close)
	if err := Withdraw(w.taking, w.Store, uid); err != nil {
		slog.Debug("cannot withdraw an experiment's jobs", "experiment", uid, "error", err)
	}
}
