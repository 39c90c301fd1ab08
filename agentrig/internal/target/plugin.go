package target

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// HasSkillsAsPlugin reports whether the repository gives the agent its shared skills as a plugin.
// The agent would list a copy of them in addition.
func (a *Target) HasSkillsAsPlugin(p *plan.Plan) bool {
	if a.Plugins == nil {
		return false
	}
	manifest, err := ReadSettings(p, path.Dir(source.SkillsDir)+"/"+a.Plugins.Manifest)
	if err != nil {
		return false // the agent loads no such plugin
	}
	var name string
	if _, _ = manifest.Get(safefile.Path{"name"}, &name); name == "" {
		return false
	}
	settings, err := ReadSettings(p, a.Plugins.Enabled.File)
	plugins := safefile.Path(a.Plugins.Enabled.Keys)
	return err == nil && slices.ContainsFunc(settings.Keys(plugins), func(id string) bool {
		var enabled bool
		_, _ = settings.Get(plugins.Child(id), &enabled) // anything else is not true
		return enabled && strings.HasPrefix(id, name+"@")
	})
}
