package history

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
)

const (
	// tryTimeout ends a try whose connection has gone silent. It allows for a slow upload.
	tryTimeout = 5 * time.Minute
	// triesWhileUp is how often to try with a database that answers, in case it has just come back.
	triesWhileUp = 4
	retryPause   = 500 * time.Millisecond
)

// Persist calls try again for as long as PostgreSQL is unreachable, so try must
// be safe to repeat. With SQLite there is nothing to wait for.
func (db *database) Persist(ctx context.Context, try func(context.Context) error) error {
	if db.location.Backend == SQLite {
		return try(ctx)
	}
	warned := false
	for tries := 1; ; {
		err := within(ctx, tryTimeout, try)
		if err == nil || slices.Contains([]error{ErrHalted, ErrTaken, ErrDone, ErrLeaseLost}, err) {
			return err
		}
		if within(ctx, LeaseTerm, db.pool.PingContext) == nil {
			if tries++; tries > triesWhileUp {
				return err
			}
		} else if !warned && ctx.Err() == nil {
			slog.Warn("waiting for the database", "error", err)
			warned = true
		}
		if err := concurrent.Sleep(ctx, retryPause); err != nil {
			return err
		}
	}
}

func within(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return do(ctx)
}
