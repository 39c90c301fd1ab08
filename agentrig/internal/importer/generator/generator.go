// Package generator reads the sources of rulesync and ruler, which compile agents' files as agentrig does.
// It only reads: package importer makes sources of what it finds.
package generator

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// Paths are the files and folders that belong to these programs.
var Paths = []string{rulesyncDir, rulesyncSettings, RulerDir}

// IgnoreFiles list the paths that rulesync keeps agents from reading.
var IgnoreFiles = []string{rulesyncDir + "/.aiignore", ".rulesyncignore"}

// Project is what one such program compiles from, in agentrig's terms.
type Project struct {
	// Name is the program's, and Dir the folder of its sources.
	Name, Dir string
	// Settings are its own files, which mean nothing without the sources.
	Settings []string
	// Agents are those that it writes for. Nil means that it does not say.
	Agents source.Targets

	Instructions []Instructions
	Rules        []source.Rule
	Skills       []Skill
	Roles        []source.Role
	Commands     []Command
	Servers      []Server

	// Concatenates is set if it gives every always-on rule to every agent in full.
	Concatenates bool
	// Banners are texts that only its outputs have.
	Banners []string

	p *plan.Plan
}

// Instructions is a text for the AGENTS.md of a folder.
type Instructions struct{ Path, Folder, Body string }

// Skill is a skill with the text that its SKILL.md has as a source.
type Skill struct {
	source.Skill
	Text string
}

// Command is a command with the text that it has as a source.
type Command struct {
	Path, Name, Text string
	Targets          source.Targets
}

// Server is an MCP server, as .mcp.json would have it.
type Server struct {
	Path, Name string
	Entry      mcp.Entry
	Targets    source.Targets
}

// Find reads the sources of each program that the repository uses. What cannot be imported becomes a note.
// Folders are the subfolders that have a .ruler of their own.
func Find(p *plan.Plan, folders func() []string) []*Project {
	var projects []*Project
	if p.Kind(rulesyncDir) == plan.Folder {
		projects = append(projects, readRulesync(p))
	}
	if p.Kind(RulerDir) == plan.Folder {
		projects = append(projects, readRuler(p, folders()))
	}
	return slices.DeleteFunc(projects, func(project *Project) bool { return len(project.Files()) == 0 })
}

// Agents returns the ids of the agents that the settings of either program name.
func Agents(p *plan.Plan) []string {
	rulesync, ruler := &Project{p: p}, &Project{p: p}
	rulesync.readRulesyncSettings()
	ruler.readRulerSettings()
	return slices.Concat(rulesync.Agents, ruler.Agents)
}

// Files returns the files that the project was read from, without its settings.
func (g *Project) Files() []string {
	var files []string
	for _, text := range g.Instructions {
		files = append(files, text.Path)
	}
	for _, rule := range g.Rules {
		files = append(files, rule.Path)
	}
	for _, skill := range g.Skills {
		files = append(files, skill.Files...)
	}
	for _, role := range g.Roles {
		files = append(files, role.Path)
	}
	for _, command := range g.Commands {
		files = append(files, command.Path)
	}
	for _, server := range g.Servers {
		files = append(files, server.Path)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

func (g *Project) leave(file, reason string) {
	g.p.Note(plan.Note{Path: file, Message: "not imported: " + reason})
}

// text reads a source, and notes it if that fails.
func (g *Project) text(file string) (string, bool) {
	text, err := g.p.Text(file)
	if err != nil {
		g.leave(file, err.Error())
	}
	return text, err == nil
}

// markdownIn returns the Markdown files below a folder, but for those in hidden folders, which hold downloads.
func (g *Project) markdownIn(dir string) []string {
	files, err := g.p.Walk(dir)
	if err != nil {
		g.leave(dir, err.Error())
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return !strings.HasSuffix(file, ".md") || strings.Contains(strings.TrimPrefix(file, dir), "/.")
	})
}

// otherNames are the two programs' names for agents that the catalogue knows by another.
var otherNames = map[string]*agent.Agent{
	"agentsmd": agent.Codex, "claudecode-legacy": agent.ClaudeCode, "copilotcli": agent.Copilot,
	"kiro-cli": agent.Kiro, "kiro-ide": agent.Kiro,
}

// agentsOf returns the agents among names that agentrig knows, and nil if a name stands for all.
func agentsOf(names []string) source.Targets {
	targets := source.Targets{}
	for _, name := range names {
		name = strings.ToLower(name)
		switch known := agent.Find(name); {
		case name == "*":
			return nil
		case known != nil:
			targets = targets.With(source.Targets{known.ID})
		case otherNames[name] != nil:
			targets = targets.With(source.Targets{otherNames[name].ID})
		}
	}
	return targets
}

// narrowed returns nil for targets that leave out none of the project's agents.
func (g *Project) narrowed(targets source.Targets) source.Targets {
	if len(g.Agents) > 0 && !slices.ContainsFunc(g.Agents, func(id string) bool { return !targets.Has(id) }) {
		return nil
	}
	return targets
}

func isNone(targets source.Targets) bool { return targets != nil && len(targets) == 0 }
