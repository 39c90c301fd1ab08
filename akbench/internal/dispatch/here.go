package dispatch

import (
	"cmp"
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/schedule"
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

// RunHere runs the missing cells on this machine.
func (s *Sitting) RunHere(ctx context.Context, m Machine) error {
	pool := &schedule.Pool{
		Plan: s.Plan, Store: s.Store, Runner: m.Runner, Sandbox: m.Runner.Sandbox, Settings: s.settings,
		KeepWorkspaces: m.KeepWorkspaces,
		Worker: history.Worker{Name: m.Runner.Worker, Version: cliapp.Version(), Concurrency: cmp.Or(m.Concurrency,
			s.Plan.File.Policy.Concurrency)},
		OnRun: func(run *record.Run, totals history.Progress) {
			s.note(run)
			s.Observer.Stored(len(s.tried), totals)
		},
	}
	if !s.Scratch {
		turn, err := schedule.TakeTurn(ctx, s.Store, s.Project.Paths.Data, s.uid)
		if err != nil {
			return err
		}
		defer turn.End()
		pool.Worker.ID = turn.WorkerID
	}
	cells, err := s.checkedCells(ctx, pool)
	if err != nil {
		return err
	}
	if err := s.regradeEarlier(ctx, pool.Worker.Concurrency, len(cells) > 0); err != nil {
		return err
	}
	s.Observer.Running(len(cells), pool.Worker.Concurrency)
	return pool.Run(ctx, cells)
}

// checkedCells registers the plan, and returns the cells to run once they are proven to be runnable.
func (s *Sitting) checkedCells(ctx context.Context, pool *schedule.Pool) ([]history.Cell, error) {
	preparing := func(done, total int) { s.Observer.Preparing(done, total, "prepared") }
	stored, err := s.Store.Experiments.Has(ctx, s.uid)
	if err != nil {
		return nil, err
	}
	if !stored {
		// A new experiment is checked before it is stored, so that mending its file needs no new version.
		cells := s.chosen(s.Plan.Cells())
		if err := pool.Check(ctx, cells, preparing); err != nil {
			return nil, err
		}
		return cells, s.register(ctx)
	}
	if err := s.register(ctx); err != nil {
		return nil, err
	}
	cells, err := s.missing(ctx)
	if err != nil {
		return nil, err
	}
	return cells, pool.Check(ctx, cells, preparing)
}
