package bind

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Recall returns the file with which an experiment was stored.
func Recall(stored *history.Experiment) (*experiment.File, error) {
	if stored.Type == history.Standalone {
		return nil, exitcode.New("experiment_standalone", "%s only files standalone runs, and has no plan", stored.UID).
			WithHint(`add to it with "akbench run single --store"`)
	}
	return experiment.ParseStored(stored.UID, stored.Source)
}

// Register stores the plan, or checks that it is the one already stored. Tasks
// that the filters admit only since then are dropped from the plan, with a warning.
func (p *Plan) Register(ctx context.Context, store *history.Store, sources *checkout.Store) (*history.Experiment, error) {
	uid := p.File.UID()
	found, err := store.Experiments.Has(ctx, uid)
	if err != nil {
		return nil, err
	}
	if !found && p.Previous != nil {
		if err := p.match(ctx, p.Previous, sources); err != nil {
			return nil, err
		}
	}
	if !found {
		current, err := p.snapshot(ctx, sources)
		if err != nil {
			return nil, err
		}
		if err := store.Experiments.Register(ctx, current, p.Matrix().Cells()); err != nil {
			return nil, err
		}
	}
	// Even a new one is compared, since another process may have stored its own first.
	stored, err := store.Experiments.Get(ctx, uid)
	if err != nil {
		return nil, err
	}
	return stored, p.match(ctx, stored, sources)
}

// match gives the plan the tasks of a stored experiment, and checks that nothing else sets the two apart.
func (p *Plan) match(ctx context.Context, stored *history.Experiment, sources *checkout.Store) error {
	p.dropNewTasks(stored)
	current, err := p.snapshot(ctx, sources)
	if err != nil {
		return err
	}
	if change := history.Difference(stored, current); change != "" {
		return exitcode.New("experiment_changed",
			"%s since %s was stored, so new runs could not be compared with its results", change, stored.UID).
			WithHint(`undo the change, raise the experiment's version to start afresh, or remove the stored one with "akbench history delete %s"`, stored.UID)
	}
	return nil
}

func (p *Plan) dropNewTasks(stored *history.Experiment) {
	kept := map[string]bool{}
	for _, t := range stored.Tasks {
		kept[t.UID] = true
	}
	// A sample drawn from more tasks would be another, so the stored one is taken.
	selected := len(p.Tasks)
	p.Tasks = slices.DeleteFunc(slices.Clone(p.Admitted), func(t *task.Task) bool { return !kept[t.UID()] })
	if added := selected - len(p.Tasks); added > 0 && p.File.Dataset.Sample == 0 {
		p.Warn("dataset", "tasks_added", "raise the experiment's version to include them",
			"%d of the matching tasks came after %s was stored, and are left out", added, stored.UID)
	}
}

// snapshot returns what the history keeps of the plan.
func (p *Plan) snapshot(ctx context.Context, sources *checkout.Store) (*history.Experiment, error) {
	f := p.File
	e := &history.Experiment{
		Overview: history.Overview{UID: f.UID(), Title: cmp.Or(f.Title, f.ID), Type: f.Type, CreatedAt: time.Now()},
		Design: history.Design{
			Description: f.Description, Digest: p.Digest, Source: f.Source, Seed: p.Seed(),
			Repetitions: f.Policy.Repetitions, Metrics: f.Metrics, Descriptors: p.Descriptors, Versions: p.Versions,
			Decision: f.Decision, Chosen: f.Dataset.Chosen, Strategy: f.Factors.Strategy, Parts: p.Parts,
		},
		Tasks: make([]history.Task, len(p.Tasks)),
	}
	for _, v := range p.Variants {
		e.Variants = append(e.Variants, v.Variant)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range p.Tasks {
		group.Go(func() (err error) {
			if e.Tasks[i], err = history.Snapshot(t); err != nil {
				return err
			}
			e.Tasks[i].SourceDigest, err = sources.Fingerprint(ctx, t)
			return err
		})
	}
	return e, group.Wait()
}
