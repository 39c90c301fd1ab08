package dispatch

import (
	"context"
	"errors"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// startingMemory is what one variant's runs start from.
type startingMemory struct {
	store     memory.Snapshot
	readiness string
}

// runWithMemory runs each chain's learning cells and puts it to the gate, and
// then runs the replays and controls of those that passed. All that one phase
// hands to the next goes through the history, so any of them can be resumed.
func (p *localPool) runWithMemory(ctx context.Context, heartbeat *history.Heartbeat, cells []experiment.Cell) error {
	p.memories = map[string]startingMemory{}
	gate := p.Plan.Memory.Gate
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
			p.memories[chain.Replay.UID], open = startingMemory{decision.Store, decision.Grade}, append(open, arms...)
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
func (p *localPool) learn(
	ctx context.Context, heartbeat *history.Heartbeat, chain bind.Chain, cells []experiment.Cell,
) (*memory.Session, error) {
	for _, c := range cellsOf(cells, chain.Learning.UID) {
		session, err := p.Plan.Learned(context.WithoutCancel(ctx), p.Store, chain)
		if err != nil {
			return nil, err
		}
		if done, tasks := len(session.Tasks), p.Plan.Memory.Learning; done == len(tasks) ||
			tasks[done].UID() != c.TaskUID {
			continue
		}
		if !session.Merge {
			p.memories[chain.Learning.UID] = startingMemory{store: session.Store()}
		}
		if err := p.runCells(ctx, heartbeat, []experiment.Cell{c}, 1); err != nil {
			return nil, err
		}
	}
	return p.Plan.Learned(context.WithoutCancel(ctx), p.Store, chain)
}

func cellsOf(cells []experiment.Cell, variants ...string) []experiment.Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c experiment.Cell) bool {
		return !slices.Contains(variants, c.VariantUID)
	})
}
