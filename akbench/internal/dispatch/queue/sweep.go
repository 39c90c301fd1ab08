package queue

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

const (
	sweepInterval = 2 * time.Second
	// sweepers is about how many workers sweep in each interval, however many there are.
	sweepers = 4
)

// holder is the id of the worker that is running a job.
const holder = `split_part(attempted_by[cardinality(attempted_by)], '/', 1)`

// sweep gives the cells of silent workers to others. Only a worker that has
// itself been in touch with the database for a whole lease may judge another's
// silence, so an outage counts against nobody.
func (w *Worker) sweep() {
	if w.heartbeat.SteadyFor() < history.LeaseTerm || rand.IntN(max(w.fleet, 1)) >= sweepers {
		return
	}
	ctx, cancel := context.WithTimeout(w.taking, history.LeaseTerm/2)
	defer cancel()
	fleet, err := w.Store.Workers.Expire(ctx)
	if err == nil {
		w.fleet = fleet
		err = errors.Join(w.queue.requeue(ctx, holder+` NOT IN (SELECT id FROM workers)`), w.requeueStrays(ctx))
	}
	if err != nil {
		slog.Debug("cannot sweep", "error", err)
	}
}

// requeueStrays finds the jobs that River gave to this worker in an answer that never arrived.
func (w *Worker) requeueStrays(ctx context.Context) error {
	w.mu.Lock()
	held := slices.AppendSeq([]int64{}, maps.Keys(w.jobs))
	w.mu.Unlock()
	// One that has just ended may look the same. Its twin then finds the cell done.
	return w.queue.requeue(ctx, holder+` = $1 AND id <> ALL($2) AND attempted_at < now() - make_interval(secs => $3)`,
		w.id, held, history.LeaseTerm.Seconds())
}
