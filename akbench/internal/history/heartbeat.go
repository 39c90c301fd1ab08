package history

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
)

const (
	// BeatInterval is how often a process says that it is alive, and so how soon it hears of a cancellation.
	BeatInterval = 750 * time.Millisecond
	// longestGap is the longest silence in a steady heartbeat. An outage that is shorter costs nobody a lease.
	longestGap = LeaseTerm / 2
)

// Heartbeat keeps one process's leases alive, and ends its runs when they are no longer wanted.
type Heartbeat struct {
	workers *Workers

	mu      sync.Mutex
	worker  Worker
	running map[string]context.CancelFunc // by run uid
	// The heartbeat has been steady from steadySince to lastBeat.
	steadySince, lastBeat time.Time

	stop func()
}

// StartHeartbeat announces a worker and starts its heartbeat.
func (w *Workers) StartHeartbeat(ctx context.Context, worker Worker) (*Heartbeat, error) {
	h := &Heartbeat{workers: w, worker: worker, running: map[string]context.CancelFunc{}}
	if err := h.beat(ctx); err != nil {
		return nil, err
	}
	// The heartbeat outlasts ctx, since interrupted runs still have to be stored.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	beating.Go(func() {
		concurrent.Every(ctx, BeatInterval, func() {
			if err := h.beat(ctx); err != nil {
				slog.Debug("missed a heartbeat", "error", err)
			}
		})
	})
	h.stop = func() {
		cancel()
		beating.Wait()
	}
	return h, nil
}

func (h *Heartbeat) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, LeaseTerm/2)
	defer cancel()
	h.mu.Lock()
	worker, running := h.worker, maps.Clone(h.running) // the answer says nothing of later ones
	h.mu.Unlock()
	wanted, err := h.workers.Beat(ctx, worker)
	if err != nil {
		return err
	}
	h.mu.Lock()
	if time.Since(h.lastBeat) > longestGap {
		h.steadySince = time.Now()
	}
	h.lastBeat = time.Now()
	h.mu.Unlock()
	for uid, end := range running {
		if !slices.Contains(wanted, uid) {
			end()
		}
	}
	return nil
}

// SteadyFor returns how long the heartbeat has been steady, up to now.
func (h *Heartbeat) SteadyFor() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.lastBeat) > longestGap {
		return 0
	}
	return time.Since(h.steadySince)
}

// Refuse publishes, from the next heartbeat, which jobs the worker leaves to others and why.
func (h *Heartbeat) Refuse(reasons map[string]string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.worker.Refusals = reasons
}

// Close ends the heartbeat and withdraws the worker.
func (h *Heartbeat) Close(ctx context.Context) {
	h.stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), LeaseTerm/2)
	defer cancel()
	if err := h.workers.Leave(ctx, h.worker.ID); err != nil {
		slog.Debug("the worker's entry is left to expire", "error", err)
	}
}

// Watch returns the context of a leased run, which ends once the history no longer
// wants that run. Call done when the run has ended.
func (h *Heartbeat) Watch(ctx context.Context, lease Lease) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.running[lease.RunUID] = cancel
	return ctx, func() {
		cancel()
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.running, lease.RunUID)
	}
}
