package target

import (
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// ServerFile returns the name that a dialect's file has in a repository.
func ServerFile(p *plan.Plan, d *mcp.Dialect) string {
	return d.Files[max(0, slices.IndexFunc(d.Files, p.InRepository))]
}

// OpenServerFile reads a dialect's file. One that is missing has no servers.
func OpenServerFile(p *plan.Plan, d *mcp.Dialect) (*mcp.Document, error) {
	name := ServerFile(p, d)
	text, err := p.Text(name)
	if err != nil {
		return nil, err
	}
	return d.Parse(name, text)
}

// StageServerFile stages the edits. A file left with nothing in it is removed, and one that loses
// a comment or a setting together with a server is backed up first.
func StageServerFile(p *plan.Plan, doc *mcp.Document, change plan.Change) error {
	if !doc.Changed() {
		return nil
	}
	if err := doc.Tidy(); err != nil {
		return err
	}
	change.Path = doc.Path
	if doc.Loses() {
		change.Keep = plan.Beside
	}
	if doc.IsBlank() && !p.IsLink(doc.Path) {
		return p.Remove(change)
	}
	return p.WriteText(change, doc.Text())
}
