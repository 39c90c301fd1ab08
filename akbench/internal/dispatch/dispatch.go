// Package dispatch takes an experiment as far as one call of "experiment run" or
// "resume" can: it agrees the settings, has the missing cells run here or on
// workers, and says how the experiment then stands.
package dispatch

import (
	"context"
	"log/slog"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/schedule"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
)

// Options say what a sitting runs, and within which limits.
type Options struct {
	Plan    *experiment.Plan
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
	Observer    Observer
	// Grading returns what regrades stored runs on this machine. It is called only if some need it.
	Grading func() (*checkout.Store, *grade.Grader, error)
}

// Observer follows a sitting. Its calls do not overlap.
type Observer interface {
	// Registered is called once the history has accepted the plan.
	Registered(*experiment.Plan)
	// Preparing counts the tasks that have been through a step before the runs.
	Preparing(done, total int, step string)
	// Regraded gets the runs that earlier grading rules had decided, or why they could not be regraded.
	Regraded([]schedule.Regraded, error)
	Running(cells, concurrency int)
	Queued(cells int)
	// Ended gets each run of the sitting.
	Ended(*record.Run)
	// Stored is called as each run on this machine enters the totals.
	Stored(done int, totals history.Progress)
	// Watched gets each look at the workers, with the cells done since the first.
	Watched(done int, status queue.Status)
}

// Sitting is one go at an experiment. Call [Sitting.RunHere] or
// [Sitting.Queue], and then [Sitting.Result].
type Sitting struct {
	Options
	uid      string
	settings history.Settings
	tried    []Run

	// queued is set once workers have the cells.
	queued *dispatch
	// stranded is set when the only cells left are those that no worker can run.
	stranded error
}

// New agrees the settings of a sitting. It stores nothing yet.
func New(ctx context.Context, options Options) (*Sitting, error) {
	s := &Sitting{Options: options, uid: options.Plan.File.UID()}
	return s, s.agreeTerms(ctx)
}

// sources finds the tasks' code. That runs none of it, so it needs no sandbox.
func (s *Sitting) sources() *checkout.Store {
	return checkout.NewStore(nil, s.Project.Paths.Repositories)
}

// register stores the plan, or checks it against the one that is stored.
func (s *Sitting) register(ctx context.Context) error {
	if _, err := s.Plan.Register(ctx, s.Store, s.sources()); err != nil {
		return err
	}
	s.Observer.Registered(s.Plan)
	return nil
}

// missing returns the chosen cells that have no result.
func (s *Sitting) missing(ctx context.Context) ([]history.Cell, error) {
	cells, err := s.Store.Cells.Missing(ctx, s.uid)
	return s.chosen(cells), err
}

func (s *Sitting) chosen(cells []history.Cell) []history.Cell {
	return slices.DeleteFunc(cells, func(c history.Cell) bool { return s.Only > 0 && c.Position >= s.Only })
}

func (s *Sitting) note(run *record.Run) {
	tried := Run{run.UID, run.TaskUID, run.VariantUID, run.Repetition, run.State, run.Verdict(), nil, run.Error}
	if e := run.Evaluation; e != nil {
		tried.Score, tried.Detail = e.Score, e.Details
	}
	s.tried = append(s.tried, tried)
	slog.Debug("a run ended", "run", run.UID, "task", run.TaskUID, "variant", s.Plan.Variant(run.VariantUID).Label,
		"state", run.State, "verdict", run.Verdict())
	s.Observer.Ended(run)
}
