// Package schedule runs the cells that a history lacks. The history decides
// everything that processes must agree on: who has a cell, whether the budget
// is spent, whether the experiment was cancelled.
package schedule

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

const (
	// beatInterval is how often a process says that it is alive, and so how soon it hears of a cancellation.
	beatInterval = 750 * time.Millisecond
	// longestGap is the longest silence in a steady heartbeat. An outage that is shorter costs nobody a lease.
	longestGap = history.LeaseTerm / 2
)

// Runner runs one cell: it is a *cell.Runner, or a test's stand-in.
type Runner interface {
	Check(ctx context.Context, spec cell.Spec) error
	Run(ctx context.Context, spec cell.Spec) (*record.Run, error)
}

// Station is one process's place in a history. It keeps the heartbeat on which
// the process's leases depend, and ends its runs when they are no longer wanted.
type Station struct {
	store *history.Store

	mu      sync.Mutex
	worker  history.Worker
	flights map[string]context.CancelFunc // by run uid
	// The heartbeat has been steady from steadySince to lastBeat.
	steadySince, lastBeat time.Time

	stop func()
}

// Open announces a worker and starts its heartbeat.
func Open(ctx context.Context, store *history.Store, worker history.Worker) (*Station, error) {
	s := &Station{store: store, worker: worker, flights: map[string]context.CancelFunc{}}
	if err := s.beat(ctx); err != nil {
		return nil, err
	}
	// The heartbeat outlasts ctx, since interrupted runs still have to be stored.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	beating.Go(func() {
		concurrent.Every(ctx, beatInterval, func() {
			if err := s.beat(ctx); err != nil {
				slog.Debug("missed a heartbeat", "error", err)
			}
		})
	})
	s.stop = func() {
		cancel()
		beating.Wait()
	}
	return s, nil
}

func (s *Station) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, history.LeaseTerm/2)
	defer cancel()
	s.mu.Lock()
	worker, flights := s.worker, maps.Clone(s.flights) // the answer says nothing of later ones
	s.mu.Unlock()
	wanted, err := s.store.Workers.Beat(ctx, worker)
	if err != nil {
		return err
	}
	s.mu.Lock()
	if time.Since(s.lastBeat) > longestGap {
		s.steadySince = time.Now()
	}
	s.lastBeat = time.Now()
	s.mu.Unlock()
	for uid, end := range flights {
		if !slices.Contains(wanted, uid) {
			end()
		}
	}
	return nil
}

// InTouchFor returns how long the heartbeat has been steady, up to now.
func (s *Station) InTouchFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.lastBeat) > longestGap {
		return 0
	}
	return time.Since(s.steadySince)
}

// Refuse publishes, from the next heartbeat, which jobs the worker leaves to others and why.
func (s *Station) Refuse(reasons map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.worker.Refusals = reasons
}

// Close ends the heartbeat and withdraws the worker.
func (s *Station) Close(ctx context.Context) {
	s.stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), history.LeaseTerm/2)
	defer cancel()
	if err := s.store.Workers.Leave(ctx, s.worker.ID); err != nil {
		slog.Debug("the worker's entry is left to expire", "error", err)
	}
}

// Run runs a leased cell, for as long as the history wants it.
func (s *Station) Run(ctx context.Context, runner Runner, lease history.Lease, spec cell.Spec) (*record.Run, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.mu.Lock()
	s.flights[lease.RunUID] = cancel
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.flights, lease.RunUID)
	}()
	spec.RunUID = lease.RunUID
	return runner.Run(ctx, spec)
}

// Deliver stores a run, even once ctx has ended, and removes its folder if the
// history has no further use for that. After any error but history.ErrLeaseLost,
// the lease and the folder remain, for the next TakeTurn to find.
func Deliver(ctx context.Context, store *history.Store, lease history.Lease, run *record.Run) (history.Progress, error) {
	progress, err := store.Cells.Accept(context.WithoutCancel(ctx), lease, run)
	if errors.Is(err, history.ErrLeaseLost) || err == nil && store.Location().Backend == history.PostgreSQL {
		discard(store, run.UID)
	}
	return progress, err
}

func discard(store *history.Store, runUID string) {
	dir, err := store.Files.Folder(runUID)
	if err == nil {
		err = os.RemoveAll(dir)
	}
	if err != nil {
		slog.Warn("cannot remove a run's folder", "error", err)
	}
}
