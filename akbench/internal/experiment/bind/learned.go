package bind

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Learned returns a chain's learning runs from the history, up to the first that has no result.
func (p *Plan) Learned(ctx context.Context, store *history.Store, chain Chain) (*memory.Session, error) {
	runs := map[string]*record.Run{}
	for run, err := range store.Runs.Records(ctx, history.Filter{Experiment: p.File.UID()}) {
		if err != nil {
			return nil, err
		}
		if run.VariantUID == chain.Learning.UID && run.State.Scored() {
			runs[run.TaskUID] = run.Run
		}
	}
	session := &memory.Session{
		ID: chain.Label, ExperimentUID: p.File.UID(),
		Planned: len(p.Memory.Learning), Merge: !p.File.Knowledge.Learning.ReadEnabled,
	}
	for _, t := range p.Memory.Learning {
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

// Sessions returns what each of the plan's chains has learned so far.
func (p *Plan) Sessions(ctx context.Context, store *history.Store) (sessions []*memory.Session, err error) {
	for _, chain := range p.Memory.Chains {
		session, err := p.Learned(ctx, store, chain)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, session)
	}
	return sessions, nil
}
