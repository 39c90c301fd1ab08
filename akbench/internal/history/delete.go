package history

import (
	"context"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Delete removes an experiment with its runs and their artifacts, and returns
// the number of runs. It refuses while a live worker is running one.
func (s *Experiments) Delete(ctx context.Context, uid string) (int, error) {
	inFlight, err := s.workers.InFlight(ctx)
	if err != nil {
		return 0, err
	}
	if inFlight[uid] > 0 {
		return 0, exitcode.New("experiment_running", "%s has runs in flight", uid).
			WithHint(`stop them with "akbench experiment cancel %s"`, uid)
	}
	// Rows go first: a folder without a row is only untidy, the reverse is damage.
	var runs []string
	err = s.db.write(ctx, func(tx session) (err error) {
		if runs, err = list(ctx, tx, scalar[string], `SELECT uid FROM runs WHERE experiment_uid = $1`, uid); err != nil {
			return err
		}
		return tx.exec(ctx, `DELETE FROM experiments WHERE uid = $1`, uid)
	})
	if err != nil {
		return 0, err
	}
	for _, run := range runs {
		if err := s.files.backend.remove(run); err != nil {
			return 0, err
		}
	}
	// SQLite gives the space back to the disk; PostgreSQL frees it for new runs.
	return len(runs), s.db.read().exec(ctx, `VACUUM`)
}
