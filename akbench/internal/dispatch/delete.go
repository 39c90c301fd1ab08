package dispatch

import (
	"context"
	"errors"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/report"
)

// Delete removes an experiment that is not running, with its report and its waiting
// jobs, and returns the number of its runs.
func Delete(ctx context.Context, store *history.Store, proj *project.Project, uid string) (int, error) {
	lock, err := lockExperiment(ctx, store, proj.Paths.Data, uid)
	if err != nil {
		return 0, err
	}
	defer lock.release()
	runs, err := store.Experiments.Delete(ctx, uid)
	if err != nil {
		return 0, err
	}
	return runs, errors.Join(report.Remove(proj.Paths.Reports, uid), queue.Withdraw(ctx, store, uid))
}
