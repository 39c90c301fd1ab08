package queue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Status is how a dispatched experiment stands.
type Status struct {
	history.Progress
	Workers, InFlight int
	// Stranded explains each group of waiting cells that no live worker takes.
	Stranded []string

	// Over is set when the workers have nothing more to do.
	Over bool
}

// ErrStranded means that the only cells left are those that every live worker has refused.
var ErrStranded = errors.New("cells are stranded")

// Watch reports on an experiment until its workers have nothing more to do.
// It only reads, so the experiment goes on just the same without it.
func (q *Queue) Watch(ctx context.Context, order *Order, report func(Status)) error {
	for {
		var status Status
		var took time.Duration
		err := q.store.Persist(ctx, func(ctx context.Context) (err error) {
			began := time.Now()
			status, err = q.status(ctx, order)
			took = time.Since(began)
			return err
		})
		if err != nil {
			return err
		}
		report(status)
		if status.Over && len(status.Stranded) > 0 {
			return exitcode.New("cells_unrunnable", "%w: %s", ErrStranded, strings.Join(status.Stranded, "; ")).
				WithHint(`start a worker that has what they need, which will take them from the queue, or give up with "akbench experiment cancel %s"`, order.Experiment)
		}
		if status.Over {
			return Withdraw(ctx, q.store, order.Experiment)
		}
		// A long queue takes longer to count.
		if err := concurrent.Sleep(ctx, min(max(250*time.Millisecond, 20*took), 5*time.Second)); err != nil {
			return err
		}
	}
}

func (q *Queue) status(ctx context.Context, order *Order) (s Status, err error) {
	if s.Progress, err = q.store.Experiments.Progress(ctx, order.Experiment); err != nil {
		return s, err
	}
	depth, err := q.Depth(ctx, order.Experiment)
	if err != nil {
		return s, err
	}
	inFlight, err := q.store.Workers.InFlight(ctx)
	if err != nil {
		return s, err
	}
	workers, err := q.Workers(ctx)
	if err != nil {
		return s, err
	}
	s.Workers, s.InFlight = len(workers), inFlight[order.Experiment]
	if s.Halt != "" || s.Finished == s.Planned {
		s.Over = s.InFlight == 0
		return s, nil
	}
	for _, kind := range slices.Sorted(maps.Keys(depth.Waiting)) {
		if reason := refusedByAll(workers, kind); reason != "" {
			need := order.Needs[kind]
			s.Stranded = append(s.Stranded, fmt.Sprintf("no worker can run %s of %s, such as %s (%s)",
				output.Count(depth.Waiting[kind], "cell"), need.Label, need.Sample, reason))
		}
	}
	s.Over = depth.Running+s.InFlight == 0 && len(s.Stranded) == len(depth.Waiting)
	return s, nil
}

// refusedByAll returns one worker's reason, if every worker has refused a kind of job.
func refusedByAll(workers []history.Worker, kind string) (reason string) {
	for _, w := range workers {
		if w.Refusals[kind] == "" {
			return ""
		}
		reason = w.Name + ": " + w.Refusals[kind]
	}
	return reason
}

// Workers returns the live processes that take jobs.
func (q *Queue) Workers(ctx context.Context) ([]history.Worker, error) {
	all, err := q.store.Workers.Live(ctx)
	return slices.DeleteFunc(all, func(w history.Worker) bool { return !strings.HasPrefix(w.ID, workerPrefix) }), err
}

// Stranded counts the waiting jobs that none of the workers takes.
func (d Depth) Stranded(workers []history.Worker) (total int) {
	for kind, n := range d.Waiting {
		if len(workers) == 0 || refusedByAll(workers, kind) != "" {
			total += n
		}
	}
	return total
}
