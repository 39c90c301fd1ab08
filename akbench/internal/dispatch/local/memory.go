package local

import (
	"context"
	"errors"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Learned returns a chain's learning runs from the history, up to the first that has no result.
func Learned(
	ctx context.Context, store *history.Store, plan *experiment.Plan, chain experiment.Chain,
) (*memory.Session, error) {
	runs := map[string]*record.Run{}
	for run, err := range store.Runs.Records(ctx, history.Filter{Experiment: plan.File.UID()}) {
		if err != nil {
			return nil, err
		}
		if run.VariantUID == chain.Learning.UID && run.State.Scored() {
			runs[run.TaskUID] = run.Run
		}
	}
	session := &memory.Session{
		ID: chain.Label, ExperimentUID: plan.File.UID(),
		Planned: len(plan.Memory.Learning), Merge: !plan.File.Knowledge.Learning.ReadEnabled,
	}
	for _, t := range plan.Memory.Learning {
		run := runs[t.UID()]
		if run == nil {
			break
		}
		if err := session.Add(run, func(path string) ([]byte, error) {
			return store.Files.Read(ctx, run, path)
		}); err != nil {
			return nil, exitcode.New("memory_damaged", "%w", err).
				WithHint(`see what else has changed with "akbench history verify"`)
		}
	}
	return session, nil
}

// recall is what one variant's runs start from.
type recall struct {
	store     memory.Snapshot
	readiness string
}

// runWithMemory runs each chain's learning cells and puts it to the gate, and
// then runs the replays and controls of those that passed. All that one phase
// hands to the next goes through the history, so any of them can be resumed.
func (p *Pool) runWithMemory(ctx context.Context, heartbeat *history.Heartbeat, cells []history.Cell) error {
	p.recalls = map[string]recall{}
	gate := p.Plan.Gate()
	gate.Sandbox = p.Sandbox
	var blocked error
	var open []string
	for _, chain := range p.Plan.Memory.Chains {
		session, err := p.learn(ctx, heartbeat, chain, cells)
		if err != nil || ctx.Err() != nil {
			return err
		}
		arms := []string{chain.Replay.UID, chain.Fresh.UID}
		if len(session.Tasks) < session.Planned || len(cellsOf(cells, arms...)) == 0 {
			continue
		}
		decision, err := gate.Decide(ctx, session)
		switch {
		case err != nil:
			return err
		case decision.Allowed:
			p.recalls[chain.Replay.UID], open = recall{decision.Store, decision.Grade}, append(open, arms...)
		default:
			blocked = errors.Join(blocked, exitcode.New("knowledge_not_ready", "the gate blocks the replays of %s: %s",
				chain.Label, decision.Reason).
				WithHint("if the store was only slow, resume; otherwise have the plugin tell the agent what to "+
					"remember, or correct its probe, and raise the experiment's version"))
		}
	}
	return errors.Join(p.runCells(ctx, heartbeat, cellsOf(cells, open...), p.Worker.Concurrency), blocked)
}

// learn runs a chain's learning cells one after another. It stops at one that
// gets no result, since the later ones build on it.
func (p *Pool) learn(
	ctx context.Context, heartbeat *history.Heartbeat, chain experiment.Chain, cells []history.Cell,
) (*memory.Session, error) {
	for _, c := range cellsOf(cells, chain.Learning.UID) {
		session, err := Learned(context.WithoutCancel(ctx), p.Store, p.Plan, chain)
		if err != nil {
			return nil, err
		}
		if done, tasks := len(session.Tasks), p.Plan.Memory.Learning; done == len(tasks) ||
			tasks[done].UID() != c.TaskUID {
			continue
		}
		if !session.Merge {
			p.recalls[chain.Learning.UID] = recall{store: session.Store()}
		}
		if err := p.runCells(ctx, heartbeat, []history.Cell{c}, 1); err != nil {
			return nil, err
		}
	}
	return Learned(context.WithoutCancel(ctx), p.Store, p.Plan, chain)
}

func cellsOf(cells []history.Cell, variants ...string) []history.Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c history.Cell) bool {
		return !slices.Contains(variants, c.VariantUID)
	})
}
