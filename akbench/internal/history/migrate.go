package history

import (
	"context"
	"embed"
	"io/fs"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// SchemaVersion is the number of the last migration.
const SchemaVersion = 2

const versionTable = "akbench_migrations"

//go:embed migrations/*.sql
var migrations embed.FS

func (db *database) migrate(ctx context.Context, options Options) error {
	version, err := db.schemaVersion(ctx)
	switch {
	case err != nil || version == SchemaVersion:
		return err
	case version > SchemaVersion:
		return exitcode.New("history_too_new",
			"the history at %s has schema version %d, and this akbench knows up to %d", db.location,
			version, SchemaVersion).
			WithHint("upgrade akbench")
	case version == 0 && !options.Create:
		return db.errNoHistory()
	case version > 0 && options.NoUpgrade:
		return exitcode.New("history_too_old", "the history at %s has schema version %d, and this akbench needs %d",
			db.location, version, SchemaVersion).
			WithHint(`use the akbench that the other machines have, or stop them all and upgrade the history with "akbench init"`)
	}

	// Processes that start together take turns, and the later find nothing to do.
	if db.location.Backend == PostgreSQL {
		return db.migratePostgres(ctx)
	}
	return db.inTurn(func() error { return db.runMigrations(ctx, goose.DialectSQLite3) })
}

// migratePostgres also sets up the queue's tables. So that the schema's version
// speaks for those too, a release of River that changes them needs a migration here.
func (db *database) migratePostgres(ctx context.Context) error {
	turn, err := db.leases.Conn(ctx)
	if err != nil {
		return err
	}
	defer turn.Close() //nolint:errcheck // it goes back to the pool
	if _, err := turn.ExecContext(ctx, `SELECT pg_advisory_lock(hashtext($1))`, versionTable); err != nil {
		return err
	}
	//nolint:errcheck // a broken connection unlocks it too
	defer turn.ExecContext(context.WithoutCancel(ctx), `SELECT pg_advisory_unlock_all()`)
	if err := db.createSchema(ctx); err != nil {
		return err
	}
	river, err := rivermigrate.New(riverdatabasesql.New(db.pool),
		&rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return db.runMigrations(ctx, goose.DialectPostgres)
}

func (db *database) runMigrations(ctx context.Context, dialect goose.Dialect) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.pool, files, goose.WithTableName(versionTable),
		goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// createSchema makes the schema that the URL names, unless one that it names is there.
func (db *database) createSchema(ctx context.Context) error {
	var missing bool
	if err := db.read().row(ctx, `SELECT current_schema() IS NULL`).Scan(&missing); err != nil || !missing {
		return err
	}
	// The server reads a search_path without quotes in lower case.
	return db.read().exec(ctx, `CREATE SCHEMA IF NOT EXISTS `+pgx.Identifier{strings.ToLower(db.schema)}.Sanitize())
}

// schemaVersion returns 0 for a database without a history. It writes nothing,
// which goose's own check does not promise.
func (db *database) schemaVersion(ctx context.Context) (int, error) {
	var exists bool
	if err := db.read().row(ctx, db.dialect().hasTable, versionTable).Scan(&exists); err != nil {
		return 0, err
	} else if !exists {
		return 0, db.checkUnused(ctx)
	}
	var version int
	err := db.read().row(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM `+versionTable).Scan(&version)
	return version, err
}

// checkUnused keeps us out of the Python AK-Bench's database, which its projects still point at.
func (db *database) checkUnused(ctx context.Context) error {
	var taken bool
	if err := db.read().row(ctx, db.dialect().hasTable, "task_runs").Scan(&taken); err != nil || !taken {
		return err
	}
	return exitcode.New("history_foreign",
		"%s holds the history of the Python AK-Bench, which this akbench neither reads nor changes", db.location).
		WithHint("set paths.database_file, or database.url, to a new one in configs/defaults.yaml")
}

// Status describes a history for diagnostics.
type Status struct {
	Backend       Backend `json:"backend"`
	Location      string  `json:"location"` // with any password masked
	ServerVersion string  `json:"server_version"`
	SchemaVersion int     `json:"schema_version"`
}

// Check asks the database for its version.
func (db *database) Check(ctx context.Context) (Status, error) {
	status := Status{Backend: db.location.Backend, Location: db.location.String(), SchemaVersion: SchemaVersion}
	err := db.read().row(ctx, db.dialect().version).Scan(&status.ServerVersion)
	return status, err
}
