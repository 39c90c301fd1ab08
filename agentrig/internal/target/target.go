// Package target is the table of the agents that agentrig writes for: what each reads, and in which form.
package target

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// Agent is one row of the table.
type Agent struct {
	ID      string
	Name    string
	Aliases []string
	// Default agents are written for unless the user chooses others.
	Default bool
	// Signs are paths that show that a repository uses the agent. The first is its own folder.
	Signs []string

	// Copy is where the agent needs a copy of AGENTS.md.
	Copy string
	// NestedRule and NestedPointer are where, within a subfolder, the agent needs that
	// folder's AGENTS.md as a rule, or an import of it. Copilot reads every nested
	// CLAUDE.md and GEMINI.md, so plain copies would reach it three times.
	NestedRule, NestedPointer string
	// Instructions is how the agent finds its instruction files.
	Instructions Instructions

	// Rules is the agent's form of a scoped rule. Without one it gets an index in AGENTS.md.
	Rules *RuleForm
	// AlsoReads holds the rule forms that it loads too, and that are not written for it.
	AlsoReads []*RuleForm
	// FormerRules is a folder that earlier releases wrote its rules to.
	FormerRules string

	// SkillDirs are the folders that it reads skills from, the winner of a tie first.
	SkillDirs []string
	// SkillCopy is where it needs a copy of .agents/skills.
	SkillCopy string
	// RepeatsSkills is set if a skill that stands in two of its folders is, or may be, listed twice.
	RepeatsSkills bool
	ManualSkills  ManualSkills

	Roles *RoleForm
	// AlsoRoles is another form of subagent that it lists too. Of two namesakes its own wins.
	AlsoRoles *RoleForm
	// Servers is the form of its MCP file. ReadsServers is set if it reads .mcp.json.
	Servers      *mcp.Dialect
	ReadsServers bool
	// HiddenServers is a file that the agent stops reading once there is a .mcp.json.
	HiddenServers *mcp.Dialect
	// Workflow is where its cloud runs find their setup steps.
	Workflow string

	// Caveat is a duplicate or gap that this layout cannot avoid.
	Caveat string
}

// MaxImportDepth is how many @path imports in a row are followed.
const MaxImportDepth = 4

// Instructions is how an agent finds its instruction files.
type Instructions struct {
	// Root holds groups of names. The agent loads the files of the first group that has any.
	Root [][]string
	// Nested is the same for each subfolder.
	Nested [][]string
	// SameGroup is set if a choice of the first group at the root binds the subfolders too.
	SameGroup bool
	// NestedAtStart is set if subfolders count only when the agent is started in them.
	NestedAtStart bool
	// ImportsIn names the files whose @path imports are expanded.
	ImportsIn []string
	// ImportsBy is the setting through which an agent that expands none can be given the files.
	ImportsBy *Setting
	// Setting leads to a list of further files in its settings.
	Setting safefile.Path
	// SettingNests is set if those files are names that count in every folder.
	SettingNests bool

	DropsIdentical bool // files with the same bytes are sent once
	DropsComments  bool
	// MaxBytes is where the whole chain of files is cut.
	MaxBytes int
}

// Find returns the agent with that id or alias.
func Find(name string) (*Agent, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	known := IDs(All)
	for _, agent := range All {
		if agent.ID == name || slices.Contains(agent.Aliases, name) {
			return agent, nil
		}
		known = append(known, agent.Aliases...)
	}
	if _, near := exitcode.Nearest(name, known); !near {
		known = IDs(All) // which the hint then lists
	}
	return nil, exitcode.Unknown("agent", name, known)
}

// IDs returns the ids of agents.
func IDs(agents []*Agent) []string {
	ids := make([]string, len(agents))
	for i, agent := range agents {
		ids[i] = agent.ID
	}
	return ids
}

// Named returns the agents that names stand for, in the table's order. A name may be a comma-separated list, or "all".
func Named(names []string) ([]*Agent, error) {
	var chosen []*Agent
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(names, " "), ",", " ")) {
		if strings.EqualFold(name, "all") {
			chosen = append(chosen, All...)
			continue
		}
		agent, err := Find(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, agent)
	}
	return where(func(agent *Agent) bool { return slices.Contains(chosen, agent) }), nil
}

// inUse returns the default agents and those that the repository shows signs of.
func inUse(p *plan.Plan) []*Agent {
	return where(func(agent *Agent) bool { return agent.Default || slices.ContainsFunc(agent.Signs, p.InRepository) })
}

// Configured returns the agents that the configuration names, or else those in use.
func Configured(p *plan.Plan, names []string) ([]*Agent, error) {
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

func where(keep func(*Agent) bool) []*Agent {
	return slices.DeleteFunc(slices.Clone(All), func(agent *Agent) bool { return !keep(agent) })
}

// ExtraInstructions returns the files or globs that the agent's own settings add to its instructions.
func (a *Agent) ExtraInstructions(p *plan.Plan) []string {
	setting := a.Instructions.Setting
	if setting == nil {
		return nil
	}
	doc, err := a.Settings(p)
	if err != nil {
		return nil // the agent ignores settings that it cannot read, too
	}
	var one string
	if found, err := doc.Get(setting, &one); found && err == nil {
		return []string{one}
	}
	var many []string
	_, _ = doc.Get(setting, &many)
	return many
}

// Writes reports whether a path is one that agentrig could have written for some agent.
// It keeps a wrong line in the state from ever removing another file.
func Writes(file string) bool {
	return fs.ValidPath(file) && slices.ContainsFunc(All, func(a *Agent) bool {
		below := func(dir string) bool { return dir != "" && strings.HasPrefix(file, dir+"/") }
		nested := func(name string) bool { return name != "" && strings.HasSuffix(file, "/"+name) }
		return file == a.Copy || file == a.Workflow || nested(a.NestedRule) || nested(a.NestedPointer) ||
			below(a.SkillCopy) || below(a.FormerRules) || a.Rules != nil && below(a.Rules.Dirs[0]) ||
			a.Roles != nil && below(a.Roles.Dir)
	})
}

// InstructionFiles returns the names, besides AGENTS.md, of the instruction files that agents read
// at the root or in a subfolder. Personal files, which are not meant to be shared, are left out.
func InstructionFiles(agents []*Agent, nested bool) []string {
	var names []string
	for _, agent := range agents {
		groups := agent.Instructions.Root
		if nested {
			groups = agent.Instructions.Nested
		}
		for _, name := range slices.Concat(groups...) {
			personal := strings.Contains(name, ".local.") || strings.Contains(name, ".override.")
			if name != source.InstructionsFile && !personal && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
