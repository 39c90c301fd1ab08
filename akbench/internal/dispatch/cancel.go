package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

// Cancel marks an experiment as cancelled, and waits until it can be resumed or
// deleted: until no live process has a run of it, or its lock in dataDir.
func Cancel(
	ctx context.Context, store *history.Store, dataDir, uid string, onWait func(inFlight int),
) (history.Progress, error) {
	for {
		// Marking it each time also catches a process that was still preparing, and clears the mark as it starts.
		if err := store.Experiments.Halt(ctx, uid, history.Cancelled, "cancelled from the command line"); err != nil {
			return history.Progress{}, err
		}
		inFlight, err := settle(ctx, store, dataDir, uid)
		if err != nil {
			return history.Progress{}, err
		}
		if inFlight == 0 {
			if err := queue.Withdraw(ctx, store, uid); err != nil {
				return history.Progress{}, err
			}
			return store.Experiments.Progress(ctx, uid)
		}
		onWait(inFlight)
		if err := concurrent.Sleep(ctx, 100*time.Millisecond); err != nil {
			return history.Progress{}, err
		}
	}
}

// settle clears up after ended processes, and counts what is still going on.
func settle(ctx context.Context, store *history.Store, dataDir, uid string) (int, error) {
	lock, err := lockExperiment(ctx, store, dataDir, uid)
	if errors.Is(err, errLocked) {
		inFlight, err := store.Workers.InFlight(ctx)
		return max(inFlight[uid], 1), err
	} else if err != nil {
		return 0, err
	}
	defer lock.release()
	inFlight, err := store.Workers.InFlight(ctx)
	return inFlight[uid], err
}
