package target

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// Found returns the agents that have files in the repository. Once agentrig has compiled, its own count too.
func Found(p *plan.Plan) []*Target {
	return where(func(a *Target) bool {
		return a.Copy != "" && p.InRepository(a.Copy) || slices.ContainsFunc(a.Signs, p.InRepository)
	})
}

// Owners returns the agents whose files, in any folder, the paths are.
func Owners(paths []string) []*Target {
	return where(func(a *Target) bool {
		return slices.ContainsFunc(paths, func(name string) bool {
			return path.Base(name) == a.Copy ||
				slices.ContainsFunc(a.Signs, func(sign string) bool {
					return strings.Contains("/"+name+"/", "/"+sign+"/")
				})
		})
	})
}

// Defaults returns the agents that a repository without any gets.
func Defaults() []*Target { return where(func(a *Target) bool { return a.Default }) }

// IsPointer reports whether a text is nothing but an import of the AGENTS.md beside it.
func IsPointer(text string) bool {
	name, imports := strings.CutPrefix(strings.TrimSpace(text), "@")
	return imports && path.Clean(name) == source.InstructionsFile
}

// TakesPointer reports whether the agent's instruction file may be a pointer in place of a copy.
// It may not if another of the agents would follow the pointer, and so load AGENTS.md twice.
func (a *Target) TakesPointer(agents []*Target) bool {
	follows := func(other *Target) bool { return slices.Contains(other.Instructions.ImportsIn, a.Copy) }
	return follows(a) && !slices.ContainsFunc(agents, func(other *Target) bool {
		return other.Instructions.DropsIdentical && follows(other)
	})
}
