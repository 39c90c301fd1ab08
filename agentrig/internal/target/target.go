// Package target chooses the agents of the catalogue that agentrig writes for, and renders in their forms.
package target

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Target is an agent of the catalogue, with the code that reads and writes each of its forms.
type Target struct {
	*agent.Agent
	Rules                  *RuleForm
	Roles, AlsoRoles       *RoleForm
	Servers, HiddenServers *mcp.Dialect
}

// All holds every agent, in the catalogue's order.
var All = fromCatalogue()

func fromCatalogue() []*Target {
	all := make([]*Target, len(agent.All))
	for i, a := range agent.All {
		all[i] = targetOf(a)
	}
	return all
}

func targetOf(a *agent.Agent) *Target {
	return &Target{
		Agent: a, Rules: (*RuleForm)(a.Rules),
		Roles: roleForm(a.Roles, a.Models), AlsoRoles: roleForm(a.AlsoRoles, nil),
		Servers: mcp.For(a.Servers), HiddenServers: mcp.For(a.HiddenServers),
	}
}

// CopilotWorkflow prepares the machine of Copilot's cloud agent.
var CopilotWorkflow = agent.Copilot.Workflow

// MaxImportDepth is how many @path imports in a row are followed.
const MaxImportDepth = 4

// Find returns the agent with that id or alias.
func Find(name string) (*Target, error) {
	found, err := source.FindAgent(name)
	if err != nil {
		return nil, err
	}
	return All[slices.Index(agent.All, found)], nil
}

// IDs returns the ids of agents.
func IDs(agents []*Target) []string {
	ids := make([]string, len(agents))
	for i, a := range agents {
		ids[i] = a.ID
	}
	return ids
}

// Named returns the agents that names stand for, in the catalogue's order. A name may be a comma-separated list, or
// "all".
func Named(names []string) ([]*Target, error) {
	chosen, err := source.ParseTargets(names)
	if err != nil {
		return nil, err
	}
	return where(func(a *Target) bool { return chosen.Has(a.ID) }), nil
}

// inUse returns the default agents and those that the repository shows signs of.
func inUse(p *plan.Plan) []*Target {
	return where(func(a *Target) bool { return a.Default || slices.ContainsFunc(a.Signs, p.InRepository) })
}

// Configured returns the agents that the configuration names, or else those in use.
func Configured(p *plan.Plan, names []string) ([]*Target, error) {
	if len(names) == 0 {
		return inUse(p), nil
	}
	agents, err := Named(names)
	if err != nil {
		cause := exitcode.Describe(err)
		return nil, exitcode.New(cause.Code, "%s: targets: %w", source.ConfigFile, err).WithHint("%s", cause.Hint)
	}
	return agents, nil
}

func where(keep func(*Target) bool) []*Target {
	return slices.DeleteFunc(slices.Clone(All), func(a *Target) bool { return !keep(a) })
}

// Writes reports whether a path is one that agentrig could have written for some agent.
// It keeps a wrong line in the state from ever removing another file.
func Writes(agents []*Target, file string) bool {
	return fs.ValidPath(file) && slices.ContainsFunc(agents, func(a *Target) bool {
		below := func(dir string) bool { return dir != "" && strings.HasPrefix(file, dir+"/") }
		nested := func(name string) bool { return name != "" && strings.HasSuffix(file, "/"+name) }
		return file == a.Copy || file == a.QuietCopy || file == a.Workflow ||
			nested(a.NestedRule) || nested(a.NestedPointer) ||
			below(a.OwnSkillDir()) || below(a.FormerRules) || a.AlwaysForm() != nil && below(a.AlwaysForm().Dirs[0]) ||
			a.Roles != nil && below(a.Roles.Dir) || a.Commands != nil && below(a.Commands.Dirs[0]) ||
			a.writesGuards(file)
	})
}

// InstructionFiles returns the names, besides AGENTS.md, of the instruction files that agents read
// at the root or in a subfolder. Personal files, which are not meant to be shared, are left out.
func InstructionFiles(agents []*Target, nested bool) []string {
	var names []string
	for _, a := range agents {
		groups := a.Instructions.Root
		if nested {
			groups = a.Instructions.Nested
		}
		for _, name := range agent.SharedFiles(groups) {
			if name != agent.InstructionsFile && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
