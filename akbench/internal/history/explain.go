package history

import (
	"database/sql/driver"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Explain gives a next step to an error that the database raised after it was
// opened. Any other is returned as it is.
func (db *database) Explain(err error) error {
	if err == nil || exitcode.Describe(err).Hint != exitcode.UnforeseenHint {
		return err
	}
	cause, fromSQLite := errors.AsType[*sqlite.Error](err)
	_, refused := errors.AsType[*pgconn.PgError](err)
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	hungUp := db.location.Backend == PostgreSQL &&
		(errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF))

	failure := exitcode.New("database_failed", "the history at %s: %w", db.location, err)
	switch {
	case fromSQLite && cause.Code()&0xff == sqlitelib.SQLITE_BUSY: // the low byte is the primary code
		return failure.WithHint("another program holds its lock: close that, or raise database.timeout_seconds")
	case fromSQLite:
		return failure.WithHint("check that the file can be written; if it is damaged, restore it from a backup")
	case refused, unreachable, hungUp:
		return failure.WithHint(
			`check the server and the user's rights, as with "akbench doctor", then run the command again`)
	}
	return err
}
