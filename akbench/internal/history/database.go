package history

import (
	"cmp"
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

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// ErrNoHistory means that there is none to open, and none was to be created.
var ErrNoHistory = errors.New("there is no history")

// database is the connection that all the parts of a Store share.
type database struct {
	location Location
	schema   string // PostgreSQL's search_path
	echo     *slog.Logger

	pool *sql.DB
	// leases is for claims and heartbeats. On SQLite it spares them an fsync, and
	// on PostgreSQL it keeps them from waiting behind an upload.
	leases *sql.DB
	// writer lets SQLite's writers queue in the process, rather than poll its lock.
	writer sync.Mutex
}

func (db *database) connectSQLite(timeout time.Duration, options Options) error {
	path := db.location.Address
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !options.Create {
		return db.errNoHistory()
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
	var err error
	if db.pool, err = connect(durable); err != nil {
		return err
	}
	if db.leases, err = connect(casual); err != nil || !options.Create {
		return err
	}
	// The first connection turns a new file to WAL, and for that SQLite fails rather than wait for a lock.
	return db.inTurn(db.pool.Ping)
}

// inTurn does a job on an SQLite history while no other process does one.
func (db *database) inTurn(job func() error) error {
	turn := flock.New(db.location.Address + ".lock")
	if err := turn.Lock(); err != nil {
		return err
	}
	defer turn.Close() //nolint:errcheck // exiting unlocks it too
	return job()
}

func (db *database) connectPostgres(timeout time.Duration, connections int) error {
	config, err := pgx.ParseConfig(db.location.Address)
	if err != nil {
		// pgx quotes the URL, and masks only some of the places for a password.
		return errors.New(strings.ReplaceAll(err.Error(), db.location.Address, db.location.String()))
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, timeout)
	// A frozen worker must not keep rows locked for longer than its lease.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(LeaseTerm.Milliseconds())
	db.schema = config.RuntimeParams["search_path"]
	db.pool, db.leases = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	db.pool.SetMaxOpenConns(connections)
	db.pool.SetMaxIdleConns(connections)
	db.leases.SetMaxOpenConns(1)
	return nil
}

func (db *database) errNoHistory() error {
	return exitcode.New("no_history", "%w at %s", ErrNoHistory, db.location).
		WithHint(`create it with "akbench init", or record a run with --store`)
}

// Location returns where the history is.
func (db *database) Location() Location { return db.location }

// DB returns the connection pool, for the queue that shares the database.
func (db *database) DB() *sql.DB { return db.pool }
