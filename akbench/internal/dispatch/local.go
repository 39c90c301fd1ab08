package dispatch

import (
	"cmp"
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
)

// Machine is how this machine runs cells.
type Machine struct {
	Runner *cell.Runner
	// Concurrency, unless 0, replaces the file's.
	Concurrency    int
	KeepWorkspaces bool
}

// RunLocal runs the missing cells on this machine.
func (d *Dispatcher) RunLocal(ctx context.Context, m Machine) error {
	pool := &localPool{
		Plan: d.Plan, Store: d.Store, Runner: m.Runner, Sandbox: m.Runner.Sandbox, Settings: d.settings,
		KeepWorkspaces: m.KeepWorkspaces, Margins: d.Gate.Margins,
		Worker: history.Worker{Name: m.Runner.Worker, Version: cliapp.Version(), Concurrency: cmp.Or(m.Concurrency,
			d.Plan.File.Policy.Concurrency)},
		OnRun: func(run *record.Run, totals history.Progress) {
			d.note(run)
			d.Observer.Stored(len(d.tried), totals)
		},
	}
	if !d.Scratch {
		lock, err := lockExperiment(ctx, d.Store, d.Project.Paths.Data, d.uid)
		if err != nil {
			return err
		}
		defer lock.release()
		pool.Worker.ID = lock.WorkerID
	}
	cells, err := d.checkedCells(ctx, pool)
	if err != nil {
		return err
	}
	if err := d.regradeEarlier(ctx, pool.Worker.Concurrency, len(cells) > 0); err != nil {
		return err
	}
	d.Observer.Running(len(cells), pool.Worker.Concurrency)
	return pool.Run(ctx, cells)
}

// checkedCells registers the plan, and returns the cells to run once they are proven to be runnable.
func (d *Dispatcher) checkedCells(ctx context.Context, pool *localPool) ([]experiment.Cell, error) {
	preparing := func(done, total int) { d.Observer.Preparing(done, total, "prepared") }
	stored, err := d.Store.Experiments.Has(ctx, d.uid)
	if err != nil {
		return nil, err
	}
	if !stored {
		// A new experiment is checked before it is stored, so that fixing its file needs no new version.
		cells := d.chosen(d.Plan.Matrix().Cells())
		if err := pool.Check(ctx, cells, preparing); err != nil {
			return nil, err
		}
		return cells, d.register(ctx)
	}
	if err := d.register(ctx); err != nil {
		return nil, err
	}
	cells, err := d.missing(ctx)
	if err != nil {
		return nil, err
	}
	return cells, pool.Check(ctx, cells, preparing)
}
