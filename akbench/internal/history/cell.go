package history

import (
	"context"
	"errors"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Cells leases the planned runs, and accepts one result for each.
type Cells struct {
	db          *database
	experiments *Experiments
	runs        *Runs
	files       *Files
}

func cellFields(c *experiment.Cell) []any {
	return []any{&c.Position, &c.TaskUID, &c.VariantUID, &c.Repetition}
}

const selectCells = `SELECT position, task_uid, variant_uid, repetition FROM cells WHERE experiment_uid = $1`

// Missing returns the cells that have no result, in the planned order.
func (s *Cells) Missing(ctx context.Context, uid string) ([]experiment.Cell, error) {
	return list(ctx, s.db.read(), cellFields, selectCells+` AND NOT done ORDER BY position`, uid)
}

// Tried reports whether each of the first n cells has had a run, with or without a result.
func (s *Cells) Tried(ctx context.Context, uid string, n int) (bool, error) {
	// Cells run in order, so searching backwards ends at once.
	untried, err := list(ctx, s.db.read(), scalar[int], `
		SELECT position FROM cells WHERE experiment_uid = $1 AND position < $2 AND attempts = 0
		ORDER BY position DESC LIMIT 1`, uid, n)
	return len(untried) == 0, err
}

// Lease is the right of one run to give a cell its result.
type Lease struct {
	ExperimentUID string
	experiment.Cell
	RunUID   string
	WorkerID string
}

func (l *Lease) fields() []any {
	return append(cellFields(&l.Cell), &l.ExperimentUID, &l.RunUID, &l.WorkerID)
}

const leaseColumns = `position, task_uid, variant_uid, repetition, experiment_uid, run_uid, worker_id`

// Why a cell could not be claimed, or a result not accepted.
var (
	ErrHalted    = errors.New("the experiment starts no more runs")
	ErrTaken     = errors.New("the cell has a run in flight")
	ErrDone      = errors.New("the cell has a result")
	ErrLeaseLost = errors.New("the cell was given to another run")
)

// Claim leases a cell to a new run. The lease lasts as long as the worker's heartbeat.
func (s *Cells) Claim(ctx context.Context, uid string, position int, workerID string) (Lease, error) {
	var lease Lease
	runUID := record.NewUID()
	err := s.changeLeases(ctx, func(tx session) error {
		running, err := list(ctx, tx, scalar[string], `SELECT uid FROM experiments WHERE uid = $1 AND halt = ''`, uid)
		if err != nil {
			return err
		}
		if len(running) == 0 {
			return ErrHalted
		}
		claimed, err := list(ctx, tx, (*Lease).fields, `
			UPDATE cells SET run_uid = $3, worker_id = $4
			WHERE experiment_uid = $1 AND position = $2 AND NOT done AND (worker_id IS NULL OR run_uid = $3)
			RETURNING `+leaseColumns, uid, position, runUID, workerID)
		if err != nil {
			return err
		}
		if len(claimed) == 0 {
			return whyUnclaimed(ctx, tx, uid, position)
		}
		lease = claimed[0]
		return nil
	})
	return lease, err
}

func whyUnclaimed(ctx context.Context, tx session, uid string, position int) error {
	var open bool
	err := tx.row(ctx, `SELECT COUNT(*) > 0 FROM cells WHERE experiment_uid = $1 AND position = $2 AND NOT done`, uid,
		position).Scan(&open)
	switch {
	case err != nil:
		return err
	case open:
		return ErrTaken
	}
	return ErrDone
}

// Release gives a cell back without a result. It does nothing if the lease has ended.
func (s *Cells) Release(ctx context.Context, lease Lease) error {
	return s.changeLeases(ctx, func(tx session) error {
		return tx.exec(ctx, `
			UPDATE cells SET run_uid = NULL, worker_id = NULL
			WHERE experiment_uid = $1 AND position = $2 AND run_uid = $3`, lease.ExperimentUID,
			lease.Position, lease.RunUID)
	})
}

func (s *Cells) changeLeases(ctx context.Context, change func(session) error) error {
	return s.db.Persist(ctx, func(ctx context.Context) error { return s.db.transact(ctx, s.db.leases, change) })
}

// Leases returns an experiment's runs in flight, those of dead workers included.
func (s *Cells) Leases(ctx context.Context, uid string) ([]Lease, error) {
	// Filtering here keeps the query on the small index of cells in flight.
	all, err := list(ctx, s.db.read(), (*Lease).fields, `SELECT `+leaseColumns+` FROM cells WHERE worker_id IS NOT NULL`)
	return slices.DeleteFunc(all, func(l Lease) bool { return l.ExperimentUID != uid }), err
}
