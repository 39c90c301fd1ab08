package agent

import (
	"slices"
	"strings"
)

// Harness lists the files and folders in which a repository can steer any agent, by kind. A control arm
// loses those of every agent, not only of the one that runs, since agents read each other's files.
// Each path may stand at the root or in a subfolder.
type Harness struct {
	// Instructions holds the rule folders too.
	Instructions []string
	Skills       []string
	Subagents    []string
	Commands     []string
	Hooks        []string
	Servers      []*Dialect
	// Sources are the folders that a harness is compiled from.
	Sources []string
}

// HarnessFiles gathers the Harness from the catalogue.
func HarnessFiles() Harness {
	h := Harness{
		Instructions: []string{RulesDir}, Servers: []*Dialect{MCPJSON}, Sources: []string{".agents", ".agentrig"},
	}
	for _, a := range All {
		for _, group := range slices.Concat(a.Instructions.Root, a.Instructions.Nested) {
			h.Instructions = addNew(h.Instructions, group...)
		}
		for _, form := range slices.Concat([]*RuleForm{a.Rules}, a.AlsoReads) {
			if form != nil {
				h.Instructions = addNew(h.Instructions, form.Dirs...)
			}
		}
		if a.Roles != nil {
			h.Subagents = addNew(h.Subagents, a.Roles.Dir)
		}
		if a.Hooks != nil {
			place, _, _ := strings.Cut(a.Hooks.ProjectFile, "/{tool}") // then the agent reads the whole folder
			h.Hooks = addNew(h.Hooks, place, a.Hooks.ScriptsDir)
		}
		h.Skills = addNew(h.Skills, a.SkillDirs...)
		for _, form := range []*CommandForm{a.Commands, a.AlsoCommands} {
			if form != nil && !form.Skill {
				h.Commands = addNew(h.Commands, form.Dirs...)
			}
		}
		h.Servers = addNew(h.Servers, a.Servers, a.HiddenServers)
	}
	return h
}

// Paths returns the paths of every kind, sorted.
func (h Harness) Paths() []string {
	paths := slices.Concat(h.Instructions, h.Skills, h.Subagents, h.Commands, h.Hooks, h.Sources)
	for _, dialect := range h.Servers {
		paths = append(paths, dialect.Files...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// addNew appends the items that are neither zero nor in the list already.
func addNew[T comparable](list []T, items ...T) []T {
	var zero T
	for _, item := range items {
		if item != zero && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
