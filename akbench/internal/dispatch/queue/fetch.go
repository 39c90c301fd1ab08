package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// fetcher is the River client that now fetches for a worker.
type fetcher struct {
	client     *river.Client[*sql.Tx]
	kinds      []string
	generation int
}

// fetchOnly makes the worker fetch exactly these kinds of job. A River client's
// kinds are fixed, so another takes over, and the old one finishes what it has.
func (w *Worker) fetchOnly(kinds []string) {
	f := &w.fetcher
	if slices.Sort(kinds); slices.Equal(kinds, f.kinds) {
		return
	}
	if old := f.client; old != nil {
		w.background.Go(func() { _ = old.Stop(context.Background()) }) // which fails only if its context ends
	}
	if f.client, f.kinds = nil, nil; len(kinds) == 0 {
		return
	}
	f.generation++
	client, err := w.startClient(fmt.Sprint(w.id, "/", f.generation), kinds)
	if err != nil {
		slog.Warn("cannot start to fetch jobs", "error", err) // the next poll tries again
		return
	}
	f.client, f.kinds = client, kinds
}

func (w *Worker) startClient(id string, kinds []string) (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	for _, kind := range kinds {
		river.AddWorkerArgs(workers, job{kind: kind}, handler{worker: w})
	}
	client, err := river.NewClient(riverdatabasesql.New(w.Store.DB()), &river.Config{
		ID:                  id,
		Workers:             workers,
		Queues:              map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: w.Concurrency}},
		FetchOnlyKnownKinds: true,
		FetchCooldown:       5 * time.Millisecond,
		FetchPollInterval:   500 * time.Millisecond,
		// Listening would cost each worker another connection.
		PollOnly: true,
		// Runs have their own limits, and sweep does the rescuing.
		JobTimeout:           -1,
		RescueStuckJobsAfter: 365 * 24 * time.Hour,
		// The history is the record.
		CompletedJobRetentionPeriod: time.Minute,
		Logger:                      slog.New(debugOnly{slog.Default().Handler()}),
	})
	if err != nil {
		return nil, err
	}
	return client, client.Start(context.Background())
}

type handler struct {
	river.WorkerDefaults[job]
	worker *Worker
}

func (h handler) Work(_ context.Context, j *river.Job[job]) error { return h.worker.work(j) }

// debugOnly shows River's complaints only under --verbose. During an outage
// they come many a second, and the worker reports that once.
type debugOnly struct{ slog.Handler }

func (h debugOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, slog.LevelDebug)
}
