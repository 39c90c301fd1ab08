package target

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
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
