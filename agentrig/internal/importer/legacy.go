package importer

import (
	"context"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// StageLegacy retires the npm package's outputs. An edit to a rule goes back to its
// source, and any other edited output is left for [Stage].
func StageLegacy(ctx context.Context, p *plan.Plan) ([]Item, error) {
	outputs, err := compile.LegacyOutputs(p)
	if err != nil {
		return nil, err
	}
	m := &importer{ctx: ctx, p: p}
	for _, output := range outputs {
		if !output.Edited {
			continue
		}
		if err := m.takeLegacyBack(output); err != nil {
			return nil, err
		}
	}
	return m.items, compile.RetireLegacy(p, false)
}

func (m *importer) takeLegacyBack(output compile.LegacyOutput) error {
	if output.Source == source.InstructionsFile || !m.p.Exists(output.Source) ||
		m.p.Ignored(m.ctx, []string{output.Path})[output.Path] {
		// Without its banner it is a file like any that a person wrote, and is imported as one.
		return m.p.WriteText(plan.Change{Path: output.Path, Keep: plan.Archived}, output.Header+output.Body+"\n")
	}
	m.items = append(m.items, Item{From: output.Path, To: output.Source, Edit: true})
	return m.applyToBody(output.Source, edit{after: output.Body})
}
