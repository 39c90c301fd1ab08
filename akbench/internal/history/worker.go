package history

import (
	"context"
	"fmt"
	"time"
)

// LeaseTerm is how long a worker may be silent before its cells go to others.
const LeaseTerm = 10 * time.Second

// Workers knows which processes are alive, and so whose leases hold.
type Workers struct{ db *database }

// Worker is a process that runs cells: "akbench worker", or an experiment's own pool.
type Worker struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Version     string `json:"version"`
	Concurrency int    `json:"concurrency"`
	// Refusals says why the worker leaves some kinds of job to others.
	Refusals map[string]string `json:"refusals,omitempty"`
}

// Beat records that a worker is alive, and so renews all its leases. It returns
// the worker's runs that are still wanted: leased to it, and not cancelled.
func (s *Workers) Beat(ctx context.Context, w Worker) (wanted []string, err error) {
	err = s.db.transact(ctx, s.db.leases, func(tx session) error {
		err := tx.exec(ctx, `
			INSERT INTO workers (id, document, heartbeat_at) VALUES ($1, $2, `+s.db.dialect().now+`)
			ON CONFLICT (id) DO UPDATE SET document = excluded.document, heartbeat_at = excluded.heartbeat_at`,
			w.ID, document{w})
		if err != nil {
			return err
		}
		wanted, err = list(ctx, tx, scalar[string], `
			SELECT run_uid FROM cells c WHERE worker_id = $1
			AND (SELECT halt FROM experiments e WHERE e.uid = c.experiment_uid) <> $2`, w.ID, Cancelled)
		return err
	})
	return wanted, err
}

// Leave removes a worker. Any lease that it still holds is thereby abandoned.
func (s *Workers) Leave(ctx context.Context, workerID string) error {
	return s.db.transact(ctx, s.db.leases, func(tx session) error {
		return tx.exec(ctx, `DELETE FROM workers WHERE id = $1`, workerID)
	})
}

// Expire removes the workers that have been silent for a whole LeaseTerm, frees
// every cell whose worker is gone, and returns how many workers are left.
func (s *Workers) Expire(ctx context.Context) (alive int, err error) {
	err = s.db.write(ctx, func(tx session) error {
		if err := tx.exec(ctx, `DELETE FROM workers WHERE NOT (`+s.db.alive()+`)`); err != nil {
			return err
		}
		// A pool's cells are left to its own resume, which may find finished runs among them.
		err := tx.exec(ctx, `
			UPDATE cells SET run_uid = NULL, worker_id = NULL
			WHERE worker_id IS NOT NULL AND worker_id NOT IN (SELECT id FROM workers)
			AND experiment_uid IN (SELECT uid FROM experiments WHERE work_order <> '')`)
		if err != nil {
			return err
		}
		return tx.row(ctx, `SELECT COUNT(*) FROM workers`).Scan(&alive)
	})
	return alive, err
}

// Live returns the workers whose leases have not run out.
func (s *Workers) Live(ctx context.Context) ([]Worker, error) {
	return list(ctx, s.db.read(), decoded[Worker], `SELECT document FROM workers WHERE `+s.db.alive()+` ORDER BY id`)
}

// InFlight counts the runs that live workers hold, by experiment.
func (s *Workers) InFlight(ctx context.Context) (map[string]int, error) {
	uids, err := list(ctx, s.db.read(), scalar[string], `
		SELECT c.experiment_uid FROM cells c JOIN workers w ON w.id = c.worker_id WHERE c.worker_id IS NOT NULL AND `+
		s.db.alive())
	counts := map[string]int{}
	for _, uid := range uids {
		counts[uid]++
	}
	return counts, err
}

// alive is the condition on workers whose leases have not run out.
func (db *database) alive() string {
	return fmt.Sprintf("heartbeat_at > %s - %d", db.dialect().now, LeaseTerm.Milliseconds())
}
