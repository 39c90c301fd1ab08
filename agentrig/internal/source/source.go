// Package source reads what people write for agentrig: AGENTS.md, rules, skills,
// roles, MCP servers, guards and the configuration. It works in any repository, installed or not.
package source

import (
	"context"
	"errors"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// Where the sources are.
const (
	InstructionsFile = "AGENTS.md"
	// PersonalInstructionsFile stands for InstructionsFile in a home folder.
	PersonalInstructionsFile = ".agents/AGENTS.md"
	RulesDir                 = ".agents/rules"
	SkillsDir                = ".agents/skills"
	RolesDir                 = ".agentrig/agents"
	ServersFile              = ".mcp.json"
	ConfigFile               = ".agentrig/config.yml"
)

// Where the skills and servers are that only some agents get, since several read SkillsDir and ServersFile directly.
const (
	TargetedSkillsDir   = ".agentrig/skills"
	TargetedServersFile = ".agentrig/mcp.json"
)

// Set is the sources of one repository.
type Set struct {
	Config Config
	// Instructions is the text of the root AGENTS.md.
	Instructions string
	// Nested holds the AGENTS.md files of subfolders, each as a rule that always applies there.
	Nested   []Rule
	Rules    []Rule // by priority, then name
	Skills   []Skill
	Commands []Command
	Roles    []Role
	Servers  []mcp.Server
	Guards   guard.Set
	// ServerOrigins holds the file and the targets of each server, by its name.
	ServerOrigins map[string]ServerOrigin
	// Problems are the files that could not be read, and so are missing above.
	Problems []Problem
}

// Problem is a source that cannot be read. Its error names the file.
type Problem struct {
	Path string
	Err  error
}

// Load reads the sources. What is odd but usable becomes a note in the plan.
func Load(ctx context.Context, p *plan.Plan) *Set {
	set := &Set{}
	var err error
	set.Config, err = LoadConfig(p)
	set.report(ConfigFile, err)
	set.Instructions, err = p.Source(InstructionsFile)
	set.report(InstructionsFile, err)
	if !p.IsPersonal() {
		noteMisspelled(p)
	}
	set.loadRules(p)
	set.loadSkills(p)
	set.loadCommands(p)
	set.loadRoles(p)
	if !p.IsPersonal() {
		set.loadServers(p)
	}
	set.loadGuards(p)
	set.loadNested(ctx, p)
	set.checkIntact(ctx, p)
	return set
}

// noteMisspelled points out the sources that agents read too, and by their exact names only.
func noteMisspelled(p *plan.Plan) {
	for _, name := range []string{InstructionsFile, ServersFile, TargetedServersFile} {
		if spelled := p.AsSpelled(name); spelled != name {
			p.Note(plan.Note{Path: spelled, Message: "not read, because agents look for " + name + "; rename it"})
		}
	}
}

// report records a problem, and says whether there was one.
func (s *Set) report(path string, err error) bool {
	if err != nil {
		s.Problems = append(s.Problems, Problem{path, err})
	}
	return err != nil
}

// Err returns the problems as one error, or nil.
func (s *Set) Err() error {
	errs := make([]error, len(s.Problems))
	for i, problem := range s.Problems {
		errs[i] = problem.Err
	}
	return errors.Join(errs...)
}

// IsEmpty reports whether there is nothing to compile.
func (s *Set) IsEmpty() bool {
	return s.Instructions == "" && s.Guards.IsEmpty() &&
		len(s.Nested)+len(s.Rules)+len(s.Skills)+len(s.Commands)+len(s.Roles)+len(s.Servers) == 0
}
