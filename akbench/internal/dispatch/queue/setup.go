package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// recheckInterval is how often a worker sees whether it can now meet a need that it refused.
const recheckInterval = 30 * time.Second

// inputsDir is the folder, in a worker's data, that caches what it has downloaded.
const inputsDir = "shipments"

// A setup is what a worker has prepared for one experiment.
type setup struct {
	settings history.Settings
	inputs   *downloader
	order    Order
	plan     *bind.Plan
	runner   *cell.Runner
	stopper  *analysis.Stopper
	// unusable says why the worker can run nothing of the experiment.
	unusable error

	// refusals has an entry for each kind of job that was checked. It is empty if the need is met.
	refusals  map[string]string
	checkedAt time.Time
	inUse     sync.WaitGroup
}

// openSetup returns an error only if the experiment's order could not be read.
func (w *Worker) openSetup(ctx context.Context, e history.Overview) (*setup, error) {
	s := &setup{
		settings: e.Settings, refusals: map[string]string{},
		inputs: &downloader{
			Store: w.Store, Experiment: e.UID, Dir: filepath.Join(w.Project.Paths.Data, inputsDir),
		},
	}
	if err := s.inputs.Document(ctx, e.Order, &s.order); err != nil {
		return nil, err
	}
	if s.unusable = checkProtocol(e); s.unusable == nil {
		s.unusable = w.prepare(ctx, s)
	}
	return s, nil
}

func checkProtocol(e history.Overview) error {
	if e.Protocol == Protocol {
		return nil
	}
	return exitcode.New("worker_incompatible", "%s was queued with protocol %d, and this akbench speaks %d", e.UID,
		e.Protocol, Protocol).
		WithHint("use the same version of akbench on every machine")
}

func (w *Worker) prepare(ctx context.Context, s *setup) error {
	// The database's word is never enough to drop the sandbox.
	if unconfined := !w.Sandbox.Isolation().Files; unconfined != s.settings.Unsandboxed {
		return errors.New("the experiment and the worker must both have --no-sandbox, or neither")
	}
	project := *w.Project
	registry, err := s.inputs.Config(ctx, &s.order.Manifest, &project)
	if err != nil {
		return err
	}
	file, err := experiment.ParseStored(s.order.Experiment, s.order.Source)
	if err != nil {
		return err
	}
	s.plan = bind.WithoutTasks(file, &project, registry)
	if err := errors.Join(s.plan.Err(), s.plan.CheckMachine(ctx, w.Sandbox)); err != nil {
		return err
	}
	if s.stopper, err = analysis.NewStopper(ctx, w.Store, s.order.Experiment, s.order.Margins); err != nil {
		return err
	}
	s.runner, err = cell.NewRunner(cell.Options{
		Project: &project, Registry: registry, Sandbox: w.Sandbox, Worker: w.Name,
	})
	return err
}

// check tests the worker against each need that it has not yet met, with the
// same preflight as on one machine, and returns the new refusals.
func (s *setup) check(ctx context.Context) map[string]string {
	refusals := maps.Clone(s.refusals)
	for _, kind := range slices.Sorted(maps.Keys(s.order.Needs)) {
		need := s.order.Needs[kind]
		if reason, checked := refusals[kind]; checked && reason == "" {
			continue
		}
		spec, err := s.spec(ctx, experiment.Cell{TaskUID: need.Sample, VariantUID: need.Variant})
		if err == nil {
			err = s.runner.Check(ctx, spec)
		}
		if err == nil {
			refusals[kind] = ""
		} else if refusals[kind] != err.Error() && ctx.Err() == nil {
			refusals[kind] = err.Error()
			slog.Warn("leaving cells to other workers", "experiment", s.order.Experiment, "variant", need.Label,
				"reason", err, "hint", exitcode.Describe(err).Hint)
		}
	}
	return refusals
}

func (s *setup) spec(ctx context.Context, c experiment.Cell) (cell.Spec, error) {
	if s.unusable != nil {
		return cell.Spec{}, s.unusable
	}
	if s.plan.Variant(c.VariantUID) == nil {
		return cell.Spec{}, fmt.Errorf("a plugin's files here are not those that %s was planned with", c.VariantUID)
	}
	t, err := s.inputs.Task(ctx, &s.order.Manifest, c.TaskUID)
	if err != nil {
		return cell.Spec{}, err
	}
	return s.plan.Spec(c, t), nil
}

// close waits for the setup's runs, then stops its runtimes and removes its workspaces.
func (s *setup) close() {
	s.inUse.Wait()
	if s.runner == nil {
		return
	}
	if err := s.runner.Close(); err != nil {
		slog.Warn("cannot clear up after an experiment", "experiment", s.order.Experiment, "error", err)
	}
}
