package source

import (
	"context"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// Private returns those of the paths that git ignores and include_ignored does not list.
// Text from a private file may go only into other private files.
func (c Config) Private(ctx context.Context, p *plan.Plan, paths ...string) map[string]bool {
	private := p.Ignored(ctx, paths)
	maps.DeleteFunc(private, func(name string, _ bool) bool { return glob.Match(c.IncludeIgnored, name) })
	return private
}

// Files returns the paths of the sources, and of AGENTS.md and .mcp.json even if they are missing.
func (s *Set) Files() []string {
	files := []string{InstructionsFile, ServersFile}
	if slices.ContainsFunc(s.Servers, func(server mcp.Server) bool { return s.ServerOrigins[server.Name].IsApart() }) {
		files = append(files, TargetedServersFile)
	}
	for _, rule := range slices.Concat(s.Rules, s.Nested) {
		files = append(files, rule.Path)
	}
	for _, skill := range s.Skills {
		files = append(files, skill.Files...)
	}
	for _, command := range s.Commands {
		files = append(files, command.Path)
	}
	for _, role := range s.Roles {
		files = append(files, role.Path, role.PromptPath)
	}
	return append(files, s.Guards.Sources()...)
}
