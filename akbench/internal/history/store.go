// Package history is akbench's one source of truth: the experiments, their
// cells, and every run with its artifacts. It lives in SQLite or PostgreSQL,
// and each query is written once for both.
//
// Results are only ever added. A cell is leased to one run at a time, and takes
// a result only from the run that holds the lease.
package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Options says which history to open.
type Options struct {
	// URL is anything that ParseURL accepts, and Root is where a relative path starts.
	URL, Root string
	// ArtifactsDir holds the runs' folders. SQLite keeps artifacts there;
	// PostgreSQL takes a copy, and reads only that.
	ArtifactsDir string
	// Timeout limits the wait for a connection or a lock. The default is 30 seconds.
	Timeout time.Duration
	// Create makes the history if there is none.
	Create bool
	// NoUpgrade refuses an older schema, which other processes may still be using.
	NoUpgrade bool
	// Volatile spares SQLite every fsync, for a history that need not survive a power cut.
	Volatile bool
	// Connections limits those to PostgreSQL, besides one for leases. The default is 4.
	Connections int
	// Echo, if set, logs each statement.
	Echo *slog.Logger
}

// Store is an open history, with a part for each job. It is safe for concurrent use.
type Store struct {
	*database
	Experiments *Experiments
	Cells       *Cells
	Runs        *Runs
	Files       *Files
	Workers     *Workers

	// scratchDir is set for a history that is thrown away.
	scratchDir string
}

func newStore(location Location, options Options) *Store {
	db := &database{location: location, echo: options.Echo}
	files := &Files{db: db, dir: options.ArtifactsDir, backend: tableFiles{db}}
	if location.Backend == SQLite {
		files.backend = diskFiles{root: options.ArtifactsDir, durable: !options.Volatile}
	}
	workers, runs := &Workers{db}, &Runs{db, files}
	experiments := &Experiments{db, files, workers}
	cells := &Cells{db, experiments, runs, files}
	return &Store{database: db, Experiments: experiments, Cells: cells, Runs: runs, Files: files, Workers: workers}
}

// Open opens a history, and brings its schema up to date.
func Open(ctx context.Context, options Options) (*Store, error) {
	location, err := ParseURL(options.URL, options.Root)
	if err != nil {
		return nil, err
	}
	return newStore(location, options).open(ctx, options)
}

// OpenScratch returns an empty history that Close throws away. It lets an
// experiment that is not stored take the same path as one that is.
func OpenScratch(ctx context.Context, artifactsDir string) (*Store, error) {
	dir, err := os.MkdirTemp("", "akbench-history-")
	if err != nil {
		return nil, err
	}
	options := Options{ArtifactsDir: artifactsDir, Create: true, Volatile: true}
	s := newStore(sqliteAt("history.sqlite", dir), options)
	s.scratchDir = dir
	return s.open(ctx, options)
}

func (s *Store) open(ctx context.Context, options Options) (*Store, error) {
	timeout := cmp.Or(options.Timeout, 30*time.Second)
	var err error
	if s.location.Backend == SQLite {
		err = s.connectSQLite(timeout, options)
	} else {
		err = s.connectPostgres(timeout, cmp.Or(options.Connections, 4))
	}
	if err == nil {
		err = s.migrate(ctx, options)
	}
	if err == nil {
		return s, nil
	}
	_ = s.Close() // the first error is the one to report
	if _, explained := errors.AsType[*exitcode.Error](err); explained || ctx.Err() != nil {
		return nil, err
	}
	return nil, exitcode.New("database_unavailable", "cannot open the history at %s: %w", s.location, err).
		WithHint(`check database.url with "akbench config show", and that the database is reachable`)
}

// Close releases the connections.
func (s *Store) Close() error {
	var errs []error
	for _, db := range []*sql.DB{s.leases, s.pool} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	if s.scratchDir != "" {
		errs = append(errs, os.RemoveAll(s.scratchDir))
	}
	return errors.Join(errs...)
}
