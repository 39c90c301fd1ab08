package history

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"strings"
	"syscall"
	"time"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// dialect holds all the SQL that differs between the backends.
type dialect struct {
	now      string // the database's clock, in Unix milliseconds
	hasTable string
	version  string
}

func (db *database) dialect() dialect {
	if db.location.Backend == PostgreSQL {
		return dialect{
			now:      `CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)`,
			hasTable: `SELECT to_regclass($1) IS NOT NULL`,
			version:  `SHOW server_version`,
		}
	}
	return dialect{
		now:      `CAST(unixepoch('subsec') * 1000 AS BIGINT)`,
		hasTable: `SELECT COUNT(*) > 0 FROM sqlite_schema WHERE name = $1`,
		version:  `SELECT sqlite_version()`,
	}
}

// session runs statements on the pool or in a transaction.
type session struct {
	on interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
		QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	}
	echo *slog.Logger
}

func (db *database) read() session { return session{db.pool, db.echo} }

// write runs change in a transaction that is on disk when it returns.
func (db *database) write(ctx context.Context, change func(session) error) error {
	return db.transact(ctx, db.pool, change)
}

func (db *database) transact(ctx context.Context, pool *sql.DB, change func(session) error) (err error) {
	if db.location.Backend == SQLite {
		db.writer.Lock()
		defer db.writer.Unlock()
		defer func() {
			if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlitelib.SQLITE_FULL {
				err = fmt.Errorf("%s: %w", db.location, syscall.ENOSPC)
			}
		}()
	}
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	if err := change(session{tx, db.echo}); err != nil {
		return err
	}
	return tx.Commit()
}

func (q session) log(query string) {
	if q.echo != nil {
		q.echo.Info("sql", "statement", strings.Join(strings.Fields(query), " "))
	}
}

func (q session) exec(ctx context.Context, query string, args ...any) error {
	_, err := q.changed(ctx, query, args...)
	return err
}

// changed runs a statement, and reports whether it touched any row.
func (q session) changed(ctx context.Context, query string, args ...any) (bool, error) {
	q.log(query)
	result, err := q.on.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func (q session) row(ctx context.Context, query string, args ...any) *sql.Row {
	q.log(query)
	return q.on.QueryRowContext(ctx, query, args...)
}

// insertRows inserts n rows in batches, skipping those that are already there.
func (q session) insertRows(ctx context.Context, table, columns string, n int, row func(i int) []any) error {
	const batch = 100
	for start := 0; start < n; start += batch {
		var tuples []string
		var args []any
		for i := start; i < min(start+batch, n); i++ {
			values := row(i)
			tuples = append(tuples, placeholders(len(args), len(values)))
			args = append(args, values...)
		}
		query := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s ON CONFLICT DO NOTHING", table, columns,
			strings.Join(tuples, ", "))
		if err := q.exec(ctx, query, args...); err != nil {
			return err
		}
	}
	return nil
}

// placeholders returns "($a, $b, ...)" for the n arguments that follow the first skip.
func placeholders(skip, n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("$%d", skip+i+1)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// stream yields a query's rows one at a time. fields says where in a T each column goes.
func stream[T any](ctx context.Context, q session, fields func(*T) []any, query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		q.log(query)
		rows, err := q.on.QueryContext(ctx, query, args...)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var item T
			if err := rows.Scan(fields(&item)...); err != nil {
				yield(zero, err)
				return
			}
			if !yield(item, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(zero, err)
		}
	}
}

// list returns all of a query's rows.
func list[T any](ctx context.Context, q session, fields func(*T) []any, query string, args ...any) ([]T, error) {
	return Collect(stream(ctx, q, fields, query, args...))
}

// Collect gathers a stream into a slice, which is never nil without an error.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

// scalar and decoded are the fields of one-column queries.
func scalar[T any](v *T) []any  { return []any{v} }
func decoded[T any](v *T) []any { return []any{document{v}} }

// document stores a value as JSON text.
type document struct{ value any }

func (d document) Value() (driver.Value, error) {
	data, err := json.Marshal(d.value)
	return string(data), err
}

func (d document) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a document is %T, not text", src)
	}
	if err := json.Unmarshal([]byte(text), d.value); err != nil {
		return exitcode.New("history_damaged", "%w: %w", errDamaged, err).
			WithHint(`see where with "akbench history verify"`)
	}
	return nil
}

// errDamaged is the error for a document that cannot be read.
var errDamaged = errors.New("the history is damaged")

// checksum stores the digest of a value's document.
type checksum document

func (c checksum) Value() (driver.Value, error) {
	data, err := json.Marshal(c.value)
	return manifest.Bytes(data), err
}

// instant stores a time as Unix milliseconds.
type instant struct{ at *time.Time }

func (i instant) Value() (driver.Value, error) { return i.at.UnixMilli(), nil }

func (i instant) Scan(src any) error {
	ms, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time is %T, not an integer", src)
	}
	*i.at = time.UnixMilli(ms).UTC()
	return nil
}
