package dispatch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// cellRunner runs one cell: it is a *cell.Runner, or a test's stand-in.
type cellRunner interface {
	Check(ctx context.Context, spec cell.Spec) error
	Run(ctx context.Context, spec cell.Spec) (*record.Run, error)
}

// localPool runs an experiment's cells on this machine.
type localPool struct {
	Plan   *bind.Plan
	Store  *history.Store
	Runner cellRunner
	// Sandbox is the runner's. It also runs a memory experiment's readiness probe.
	Sandbox sandbox.Sandbox
	// Worker is who holds the leases. Its Concurrency is the pool's.
	Worker   history.Worker
	Settings history.Settings
	// Margins are those of a gate, which an early stop waits for.
	Margins analysis.Margins
	// KeepWorkspaces keeps them even if the file does not.
	KeepWorkspaces bool
	// OnRun gets each run once it is stored, with the experiment's totals. Calls do not overlap.
	OnRun func(*record.Run, history.Progress)

	memories map[string]startingMemory // by variant uid
	stopper  *analysis.Stopper
}

func (p *localPool) spec(c experiment.Cell) cell.Spec {
	spec := p.Plan.Spec(c, p.Plan.Task(c.TaskUID))
	spec.KeepWorkspace = spec.KeepWorkspace || p.KeepWorkspaces
	if from := p.memories[c.VariantUID]; spec.Memory != nil {
		spec.Memory.Store, spec.Memory.Readiness = from.store, from.readiness
	}
	return spec
}

// Check proves, before anything is spent, that each of the cells can run. That
// prepares their tasks, so it reports how many of its checks are done.
func (p *localPool) Check(ctx context.Context, cells []experiment.Cell, onProgress func(done, total int)) error {
	if err := p.Plan.CheckMachine(ctx, p.Sandbox); err != nil {
		return err
	}
	distinct := map[[2]string]bool{}
	var checks []experiment.Cell
	for _, c := range cells {
		if key := [2]string{c.TaskUID, c.VariantUID}; !distinct[key] {
			distinct[key], checks = true, append(checks, c)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	done := 0
	for _, c := range checks {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := p.Runner.Check(ctx, p.spec(c)); err != nil {
				return fmt.Errorf("%s cannot run: %w", p.Plan.Variant(c.VariantUID).Label, err)
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			onProgress(done, len(checks))
			return nil
		})
	}
	return group.Wait()
}

// Run runs the cells in order, until they are done, the experiment halts, or
// ctx ends. It returns an error only if a run could not be written or stored.
func (p *localPool) Run(ctx context.Context, cells []experiment.Cell) (err error) {
	if p.stopper, err = analysis.NewStopper(ctx, p.Store, p.Plan.File.UID(), p.Margins); err != nil {
		return err
	}
	if err := p.stopper.Start(ctx, p.Settings); err != nil {
		return err
	}
	heartbeat, err := p.Store.Workers.StartHeartbeat(ctx, p.Worker)
	if err != nil {
		return err
	}
	defer heartbeat.Close(ctx)
	if p.Plan.Memory != nil {
		return p.runWithMemory(ctx, heartbeat, cells)
	}
	return p.runCells(ctx, heartbeat, cells, p.Worker.Concurrency)
}

// batch is one call of runCells.
type batch struct {
	*localPool
	heartbeat *history.Heartbeat
	// storing takes runs to the disk while their slots go on to the next cell.
	storing errgroup.Group
	// stop keeps further runs from starting. Those in flight go on, as they are paid for.
	stop   context.CancelFunc
	report sync.Mutex
}

func (p *localPool) runCells(
	ctx context.Context, heartbeat *history.Heartbeat, cells []experiment.Cell, concurrency int,
) error {
	starting, stop := context.WithCancel(ctx)
	defer stop()
	b := &batch{localPool: p, heartbeat: heartbeat, stop: stop}
	b.storing.SetLimit(2 * concurrency)

	var running errgroup.Group
	slots := make(chan struct{}, concurrency)
	for _, c := range cells {
		slots <- struct{}{}
		if starting.Err() != nil {
			break
		}
		// Claims are made here, one by one, so that cells start in the planned order.
		lease, err := p.Store.Cells.Claim(ctx, p.Plan.File.UID(), c.Position, p.Worker.ID)
		running.Go(func() error {
			defer func() { <-slots }()
			switch {
			case errors.Is(err, history.ErrTaken), errors.Is(err, history.ErrDone):
				return nil
			case errors.Is(err, history.ErrHalted), err != nil && ctx.Err() != nil:
				stop()
				return nil
			case err != nil:
				return b.stopOn(err)
			}
			return b.stopOn(b.run(ctx, lease))
		})
	}
	err := running.Wait()
	return errors.Join(err, b.storing.Wait())
}

func (b *batch) stopOn(err error) error {
	if err != nil {
		b.stop()
	}
	return err
}

func (b *batch) run(ctx context.Context, lease history.Lease) error {
	spec := b.spec(lease.Cell)
	spec.RunUID = lease.RunUID
	wanted, done := b.heartbeat.Watch(ctx, lease)
	run, err := b.Runner.Run(wanted, spec)
	done()
	if err != nil {
		return err
	}
	// A run that may halt the experiment is counted before the next one starts.
	if !run.State.Scored() || b.Settings.MaxCost > 0 || b.Settings.MaxTokens > 0 || b.Plan.File.Decision.StopEarly {
		return b.store(ctx, lease, run)
	}
	b.storing.Go(func() error { return b.stopOn(b.store(ctx, lease, run)) })
	return nil
}

func (b *batch) store(ctx context.Context, lease history.Lease, run *record.Run) error {
	progress, err := b.Store.Cells.Deliver(ctx, lease, run)
	if errors.Is(err, history.ErrLeaseLost) {
		return nil
	} else if err != nil {
		return fmt.Errorf("storing %s: %w", run.UID, err)
	}
	b.report.Lock()
	b.OnRun(run, progress)
	b.report.Unlock()
	return b.stopper.Check(ctx)
}
