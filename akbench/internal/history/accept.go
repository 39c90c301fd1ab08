package history

import (
	"context"
	"database/sql"
	"errors"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Accept stores the run that holds a lease, from its folder under the artifacts
// directory, and ends the lease. A scored run becomes the cell's one result.
// Accept halts the experiment if the run used up its budget or its patience
// with faults. It waits out an outage, and may be repeated after an error.
func (s *Cells) Accept(ctx context.Context, lease Lease, run *record.Run) (Progress, error) {
	e, err := s.runs.stage(run)
	if err != nil {
		return Progress{}, err
	}
	e.cell = &lease.Position
	var p Progress
	err = s.db.Persist(ctx, func(ctx context.Context) (err error) {
		p, err = s.accept(ctx, lease, e)
		return err
	})
	return p, err
}

func (s *Cells) accept(ctx context.Context, lease Lease, e entry) (p Progress, err error) {
	run := e.run
	err = s.db.write(ctx, func(tx session) error {
		err := tx.row(ctx, `
			UPDATE cells SET done = $4, attempts = attempts + 1, run_uid = NULL, worker_id = NULL
			WHERE experiment_uid = $1 AND position = $2 AND run_uid = $3 AND NOT done RETURNING attempts`,
			lease.ExperimentUID, lease.Position, run.UID, run.State.Scored()).Scan(&e.attempt)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrLeaseLost
		} else if err != nil {
			return err
		}
		if p, err = s.runs.insert(ctx, tx, e); err != nil {
			return err
		}
		return haltIfDue(ctx, tx, &p, run)
	})
	if errors.Is(err, ErrLeaseLost) {
		// An earlier try may have committed without our hearing of it.
		if stored, err := s.runs.has(ctx, run.UID); err != nil {
			return p, err
		} else if stored {
			return s.experiments.Progress(ctx, lease.ExperimentUID)
		}
	}
	return p, err
}

// Deliver stores a run, even once ctx has ended, and removes its folder if the
// history has no further use for that. After any error but ErrLeaseLost,
// the lease and the folder remain, for the next resume to find.
func (s *Cells) Deliver(ctx context.Context, lease Lease, run *record.Run) (Progress, error) {
	progress, err := s.Accept(context.WithoutCancel(ctx), lease, run)
	if errors.Is(err, ErrLeaseLost) || err == nil && s.db.Location().Backend == PostgreSQL {
		s.files.Discard(run.UID)
	}
	return progress, err
}
