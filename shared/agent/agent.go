// Package agent is the catalogue of coding agents: one file of facts for each, read by all three tools.
//
// rigmode's hook links it and starts on every prompt. So the facts are plain literals that the compiler
// lays out, with no maps and no calls, and the package imports next to nothing.
package agent

import "slices"

// All is the catalogue. The first five were observed with the real clients; Cline follows the source
// of its SDK, and the others their documentation.
var All = []*Agent{ClaudeCode, Codex, Copilot, Gemini, OpenCode, Cursor, Windsurf, Cline, Kiro, Zed, Amp, Junie}

// Agent is what is known of one coding agent. Paths have forward slashes, and start at the
// repository's root unless their field says otherwise.
type Agent struct {
	ID      string
	Name    string
	Aliases []string
	// Program is its name on PATH.
	Program string
	// Client is set if package driver can run it.
	Client *Client
	// Default agents are compiled for unless the user chooses others.
	Default bool
	// Signs are paths that show that a repository uses the agent. The first is its own folder.
	Signs []string
	// UserDir is known for the agents that have Hooks.
	UserDir UserDir
	// Personal is what it loads from the user's own folders, in every repository.
	Personal *Personal
	// Models is how it names a model. It is nil if a file cannot choose one.
	Models *Models

	// Copy is where the agent needs a copy of AGENTS.md.
	Copy string
	// QuietCopy is another place for that copy, which no other agent reads.
	QuietCopy string
	// NestedRule and NestedPointer are where, within a subfolder, the agent needs that
	// folder's AGENTS.md as a rule, or an import of it. Copilot reads every nested
	// CLAUDE.md and GEMINI.md, so plain copies would reach it three times.
	NestedRule, NestedPointer string
	Instructions              Instructions

	// Rules is the agent's form of a scoped rule. Without one it gets an index in AGENTS.md.
	Rules *RuleForm
	// AlsoReads holds the rule forms that it loads too, besides its form of a scoped rule.
	AlsoReads []*RuleForm
	// FormerRules is a folder that earlier releases wrote its rules to.
	FormerRules string

	// SkillDirs are the folders that it reads skills from, the winner of a tie first.
	SkillDirs []string
	// SkillCopy is where it needs a copy of .agents/skills.
	SkillCopy string
	// Plugins, if set, says how a repository can give it .agents as a plugin, in place of that copy.
	Plugins *PluginForm
	// RepeatsSkills is set if a skill that stands in two of its folders is, or may be, listed twice.
	RepeatsSkills bool
	ManualSkills  ManualSkills
	// SkillsOff names the skills that it is not to load from another agent's folder.
	SkillsOff *Setting

	Roles *RoleForm
	// AlsoRoles is another form of subagent that it lists too. Of two namesakes its own wins.
	AlsoRoles *RoleForm

	// Commands is its form of a slash command. AlsoCommands is one that it reads too, and that is not written.
	Commands, AlsoCommands *CommandForm
	// ListsCommands is another agent's form, whose commands it lists as skills. Of two namesakes its own wins.
	ListsCommands *CommandForm

	// Servers is the form of its MCP file. ReadsServers is set if it reads .mcp.json.
	Servers      *Dialect
	ReadsServers bool
	// ServersOff names the servers of .mcp.json that it is not to start.
	ServersOff *Setting
	// HiddenServers is a file that the agent stops reading once there is a .mcp.json.
	HiddenServers *Dialect

	// Hooks is nil if no way is known to register one.
	Hooks *HookForm
	Deny  DenyForm

	// Workflow is where its cloud runs find their setup steps.
	Workflow string
	// Caveat is a duplicate or gap that agentrig's layout cannot avoid.
	Caveat string
}

// OwnSkillDir returns the folder for the skills that are meant for this agent and not for all, or "" if it has none.
func (a *Agent) OwnSkillDir() string {
	for _, dir := range a.SkillDirs {
		if dir != SkillsDir {
			return dir
		}
	}
	return ""
}

// Client is what it takes to install an agent and to set it up for a run.
type Client struct {
	NPMPackage string
	// ServersFile lists the user's own MCP servers, in ServersDialect. It starts at the home folder.
	ServersFile    string
	ServersDialect *Dialect
	// ServerTool is how the names of a server's tools start, with %s for the server.
	ServerTool string
	// ShellTool is the name under which a trajectory shows its shell commands.
	ShellTool string
}

// Models is how an agent spells the id of a model.
type Models struct {
	// Family is set if it runs the models of one vendor only.
	Family string
	// Dashes is set if it writes version 4.6 as 4-6.
	Dashes bool
	// NeedsProvider is set if an id must start with its provider and a slash.
	NeedsProvider bool
}

// The families of models that an agent can be tied to.
const (
	ClaudeModels = "anthropic-claude"
	GPTModels    = "openai-gpt"
	GeminiModels = "google-gemini"
)

// Find returns the agent with that id or alias, or nil.
func Find(name string) *Agent {
	for _, a := range All {
		if a.ID == name || slices.Contains(a.Aliases, name) {
			return a
		}
	}
	return nil
}

// Clients returns the agents that package driver can run.
func Clients() []*Agent {
	return slices.DeleteFunc(slices.Clone(All), func(a *Agent) bool { return a.Client == nil })
}

// IDs returns the ids of agents.
func IDs(agents []*Agent) []string {
	ids := make([]string, len(agents))
	for i, a := range agents {
		ids[i] = a.ID
	}
	return ids
}

// PluginForm is how a folder is named as a plugin, and how a repository turns that plugin on.
type PluginForm struct {
	// Manifest is the JSON file, below the folder, that has the plugin's name.
	Manifest string
	// Enabled maps NAME@MARKETPLACE to whether the plugin is on.
	Enabled Setting
}
