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
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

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

// Store is an open history. It is safe for concurrent use.
type Store struct {
	location     Location
	artifactsDir string
	schema       string // PostgreSQL's search_path
	echo         *slog.Logger
	files        runFiles

	db *sql.DB
	// leases is for claims and heartbeats. On SQLite it spares them an fsync, and
	// on PostgreSQL it keeps them from waiting behind an upload.
	leases *sql.DB
	// writer lets SQLite's writers queue in the process, rather than poll its lock.
	writer sync.Mutex
	// scratchDir is set for a history that is thrown away.
	scratchDir string
}

// Open opens a history, and brings its schema up to date.
func Open(ctx context.Context, options Options) (*Store, error) {
	location, err := ParseURL(options.URL, options.Root)
	if err != nil {
		return nil, err
	}
	s := &Store{location: location, artifactsDir: options.ArtifactsDir, echo: options.Echo}
	return s.open(ctx, options)
}

// OpenScratch returns an empty history that Close throws away. It lets an
// experiment that is not stored take the same path as one that is.
func OpenScratch(ctx context.Context, artifactsDir string) (*Store, error) {
	dir, err := os.MkdirTemp("", "akbench-history-")
	if err != nil {
		return nil, err
	}
	s := &Store{location: sqliteAt("history.sqlite", dir), artifactsDir: artifactsDir, scratchDir: dir}
	return s.open(ctx, Options{Create: true, Volatile: true})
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

func (s *Store) connectSQLite(timeout time.Duration, options Options) error {
	path := s.location.Address
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !options.Create {
		return s.errNoHistory()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	connect := func(synchronous string) (*sql.DB, error) {
		file := url.URL{Path: filepath.ToSlash(path)}
		return sql.Open("sqlite",
			fmt.Sprintf("file:%s?_busy_timeout=%d&_journal_mode=WAL&_synchronous=%s&_foreign_keys=1&_txlock=immediate",
				file.EscapedPath(), timeout.Milliseconds(), synchronous))
	}
	durable, casual := "FULL", "NORMAL"
	if options.Volatile {
		durable, casual = "OFF", "OFF"
	}
	s.files = diskFiles{root: s.artifactsDir, durable: !options.Volatile}
	var err error
	if s.db, err = connect(durable); err != nil {
		return err
	}
	s.leases, err = connect(casual)
	return err
}

func (s *Store) connectPostgres(timeout time.Duration, connections int) error {
	config, err := pgx.ParseConfig(s.location.Address)
	if err != nil {
		// pgx quotes the URL, and masks only some of the places for a password.
		return errors.New(strings.ReplaceAll(err.Error(), s.location.Address, s.location.String()))
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, timeout)
	// A frozen worker must not keep rows locked for longer than its lease.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(LeaseTerm.Milliseconds())
	s.schema = config.RuntimeParams["search_path"]
	s.db, s.leases = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	s.db.SetMaxOpenConns(connections)
	s.db.SetMaxIdleConns(connections)
	s.leases.SetMaxOpenConns(1)
	s.files = tableFiles{s}
	return nil
}

func (s *Store) errNoHistory() error {
	return exitcode.New("no_history", "there is no history at %s", s.location).
		WithHint(`create it with "akbench init", or record a run with --store`)
}

// Location returns where the history is.
func (s *Store) Location() Location { return s.location }

// Folder returns the folder in which a run is written before it is stored.
func (s *Store) Folder(runUID string) (string, error) {
	return diskFiles{root: s.artifactsDir}.dir(runUID)
}

// DB returns the connection pool, for the queue that shares the database.
func (s *Store) DB() *sql.DB { return s.db }

// Close releases the connections.
func (s *Store) Close() error {
	var errs []error
	for _, db := range []*sql.DB{s.leases, s.db} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	if s.scratchDir != "" {
		errs = append(errs, os.RemoveAll(s.scratchDir))
	}
	return errors.Join(errs...)
}
