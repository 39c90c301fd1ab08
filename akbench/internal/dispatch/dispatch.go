// Package dispatch hands out the cells that an experiment lacks, to this machine
// or to workers (queue), and says how the experiment then stands.
package dispatch

import (
	"context"
	"log/slog"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
)

// Options say what a dispatcher runs, and within which limits.
type Options struct {
	Plan    *bind.Plan
	Project *project.Project
	Store   *history.Store
	// Scratch is set when Store ends with the process.
	Scratch bool
	// Only, unless 0, keeps to the first cells of the planned order.
	Only int
	// A nil budget stays as it last was, and 0 lifts it.
	MaxCost     *float64
	MaxTokens   *int64
	Unsandboxed bool
	// Gate checks the comparison. An experiment that may stop early also waits for its margins.
	Gate     analysis.Gate
	Observer Observer
	// Grading returns what regrades stored runs on this machine. It is called only if some need it.
	Grading func() (*checkout.Store, *grade.Grader, error)
}

// Observer follows a dispatcher. Its calls do not overlap.
type Observer interface {
	// Registered is called once the history has accepted the plan.
	Registered(*bind.Plan)
	// Preparing counts the tasks that have been through a step before the runs.
	Preparing(done, total int, step string)
	// Regraded gets the runs that earlier grading rules had decided, or why they could not be regraded.
	Regraded([]Regraded, error)
	Running(cells, concurrency int)
	Queued(cells int)
	// Ended gets each new run.
	Ended(*record.Run)
	// Stored is called as each run on this machine enters the totals.
	Stored(done int, totals history.Progress)
	// Watched gets each look at the workers, with the cells done since the first.
	Watched(done int, status queue.Status)
}

// Dispatcher serves one call of "experiment run" or "resume". Call [Dispatcher.RunLocal] or
// [Dispatcher.Enqueue], and then [Dispatcher.Result].
type Dispatcher struct {
	Options
	uid      string
	settings history.Settings
	tried    []Run

	// queued is set once workers have the cells.
	queued *enqueued
	// stranded is set when the only cells left are those that no worker can run.
	stranded error
}

// New settles the budget and the confinement of the runs to come. It stores nothing yet.
func New(ctx context.Context, options Options) (*Dispatcher, error) {
	d := &Dispatcher{Options: options, uid: options.Plan.File.UID()}
	if err := d.Gate.Admit(d.uid, d.Plan.File.Dataset.Chosen); err != nil {
		return nil, err
	}
	d.Plan.CheckMargin(d.Gate.Margins[metrics.Success], d.Plan.Matrix())
	return d, d.chooseSettings(ctx)
}

// sources finds the tasks' code. That runs none of it, so it needs no sandbox.
func (d *Dispatcher) sources() *checkout.Store {
	return checkout.NewStore(nil, d.Project.Paths.Repositories)
}

// register stores the plan, or checks it against the one that is stored.
func (d *Dispatcher) register(ctx context.Context) error {
	if _, err := d.Plan.Register(ctx, d.Store, d.sources()); err != nil {
		return err
	}
	d.Observer.Registered(d.Plan)
	return nil
}

// missing returns the chosen cells that have no result.
func (d *Dispatcher) missing(ctx context.Context) ([]experiment.Cell, error) {
	cells, err := d.Store.Cells.Missing(ctx, d.uid)
	return d.chosen(cells), err
}

func (d *Dispatcher) chosen(cells []experiment.Cell) []experiment.Cell {
	return slices.DeleteFunc(cells, func(c experiment.Cell) bool { return d.Only > 0 && c.Position >= d.Only })
}

func (d *Dispatcher) note(run *record.Run) {
	tried := Run{run.UID, run.TaskUID, run.VariantUID, run.Repetition, run.State, run.Verdict(), nil, run.Error}
	if e := run.Evaluation; e != nil {
		tried.Score, tried.Detail = e.Score, e.Details
	}
	d.tried = append(d.tried, tried)
	slog.Debug("a run ended", "run", run.UID, "task", run.TaskUID, "variant", d.Plan.Variant(run.VariantUID).Label,
		"state", run.State, "verdict", run.Verdict())
	d.Observer.Ended(run)
}
