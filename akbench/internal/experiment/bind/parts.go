package bind

import (
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

// resolveParts notes the factors that switch parts of a plugin.
func (b *variantBuilder) resolveParts() {
	for _, f := range b.FactorsThat(experiment.TogglesPlugin) {
		d, err := b.registry.Plugins.Find(f.Target)
		if err != nil || len(d.Parts) == 0 {
			continue
		}
		parts, err := b.locate(d).Parts()
		if b.Failed(experiment.AtDimensions, "plugin_unreadable", err) || f.ID != d.ID || len(f.Values) < 2 {
			continue
		}
		noted := history.Part{Factor: f.ID, Names: d.Parts, Safety: d.Safety}
		if d.Type != descriptor.MCPPlugin { // only a running server tells of its tools
			noted.Tokens = new(0)
			for _, p := range parts {
				*noted.Tokens += p.Tokens()
			}
		}
		b.Parts = append(b.Parts, noted)
	}
}
