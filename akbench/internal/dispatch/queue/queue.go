// Package queue spreads an experiment over machines. River hands out the cells,
// and that is all it does: leases, results and halts are the history's, just
// as on one machine. So a job may be delivered twice, but none may be lost.
//
// The inputs reach the workers through the database too. Each folder travels as an
// archive named by its digest, and a worker fetches a task only when it is about to run it.
package queue

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Protocol is the version of all that passes between dispatchers and workers:
// jobs, orders, archives and records. They work together only at the same one.
const Protocol = 1

// River's priorities. A cell that comes back goes ahead of those still waiting.
const (
	returned = 1
	planned  = 2
)

// job is one cell. Its River kind is that of its need, and a worker fetches only the kinds that it can meet.
type job struct {
	Experiment string `json:"experiment"`
	Position   int    `json:"position"`
	kind       string
}

func (j job) Kind() string { return j.kind }

// Queue is River's tables in a history's database.
type Queue struct {
	store  *history.Store
	client *river.Client[*sql.Tx] // only inserts
}

// Open returns the queue of a history, which must be in PostgreSQL.
func Open(store *history.Store) (*Queue, error) {
	if err := Require(store.Location()); err != nil {
		return nil, err
	}
	client, err := river.NewClient(riverdatabasesql.New(store.DB()), &river.Config{})
	return &Queue{store, client}, err
}

// Require refuses a history that workers could not share.
func Require(location history.Location) error {
	if location.Backend == history.PostgreSQL {
		return nil
	}
	return exitcode.New("postgres_required", "workers need the history in PostgreSQL, and it is at %s", location).
		WithHint(`set database.url, or AKBENCH__DATABASE__URL, to postgres://USER:PASSWORD@HOST/DATABASE; "akbench history copy" moves a history there`)
}

func (q *Queue) transact(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := q.store.DB().BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (q *Queue) insert(ctx context.Context, tx *sql.Tx, jobs []job, priority int) error {
	options := &river.InsertOpts{Priority: priority}
	for batch := range slices.Chunk(jobs, 2000) {
		params := make([]river.InsertManyParams, len(batch))
		for i, j := range batch {
			params[i] = river.InsertManyParams{Args: j, InsertOpts: options}
		}
		if _, err := q.client.InsertManyFastTx(ctx, tx, params); err != nil {
			return err
		}
	}
	return nil
}

const (
	ofExperiment = `args @> jsonb_build_object('experiment', $1::text)`
	waiting      = `state IN ('available', 'scheduled', 'retryable')`
)

// Withdraw removes the waiting jobs of an experiment that is halted, complete or deleted.
func Withdraw(ctx context.Context, store *history.Store, uid string) error {
	if store.Location().Backend != history.PostgreSQL {
		return nil
	}
	_, err := store.DB().ExecContext(ctx, `
		DELETE FROM river_job WHERE `+ofExperiment+` AND `+waiting+`
		AND NOT EXISTS (SELECT 1 FROM experiments WHERE uid = $1 AND `+history.Dispatched+`)`, uid)
	return err
}

// requeue replaces running jobs with new ones, so that whatever their old
// holder later tells River has no effect. River's own rescuer knows no
// heartbeat, and would wait for as long as the longest run may take.
func (q *Queue) requeue(ctx context.Context, condition string, args ...any) error {
	return q.transact(ctx, func(tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx,
			`DELETE FROM river_job WHERE state = 'running' AND `+condition+` RETURNING kind, args`, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		var jobs []job
		for rows.Next() {
			var j job
			var encoded []byte
			if err := errors.Join(rows.Scan(&j.kind, &encoded), json.Unmarshal(encoded, &j)); err != nil {
				return err
			}
			jobs = append(jobs, j)
		}
		if err := rows.Err(); err != nil {
			return err
		}
		return q.insert(ctx, tx, jobs, returned)
	})
}

// Depth counts unfinished jobs.
type Depth struct {
	// Waiting is by kind.
	Waiting map[string]int
	Running int
}

// TotalWaiting adds up Waiting.
func (d Depth) TotalWaiting() (total int) {
	for _, n := range d.Waiting {
		total += n
	}
	return total
}

// Depth counts the jobs of one experiment, or with an empty uid, of all.
func (q *Queue) Depth(ctx context.Context, uid string) (Depth, error) {
	depth := Depth{Waiting: map[string]int{}}
	rows, err := q.store.DB().QueryContext(ctx, fmt.Sprintf(`
		SELECT kind, COUNT(*) FILTER (WHERE %[1]s), COUNT(*) FILTER (WHERE state = 'running') FROM river_job
		WHERE (%[1]s OR state = 'running') AND ($1 = '' OR %s) GROUP BY kind`, waiting, ofExperiment), uid)
	if err != nil {
		return depth, err
	}
	defer rows.Close()
	for rows.Next() {
		var kind string
		var queued, running int
		if err := rows.Scan(&kind, &queued, &running); err != nil {
			return depth, err
		}
		if depth.Running += running; queued > 0 {
			depth.Waiting[kind] = queued
		}
	}
	return depth, rows.Err()
}

// OpenHistory opens the history for a worker that runs so many cells at a time. It leaves an older schema
// alone, since other workers may still use that.
func OpenHistory(ctx context.Context, options history.Options, concurrency int) (*history.Store, error) {
	options.Create, options.NoUpgrade, options.Connections = true, true, 1+concurrency/8
	location, err := history.ParseURL(options.URL, options.Root)
	if err := cmp.Or(err, Require(location)); err != nil {
		return nil, err
	}
	return history.Open(ctx, options)
}
