package compile

import (
	"context"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// This file lists all that compile writes. Each entry has its code in a file of its own.

// Kind is what an output is made from.
type Kind int

// The kinds of output. Unless a method says otherwise, one is an agent's header, a banner and its source's body.
const (
	Copy          Kind = iota // AGENTS.md, byte for byte
	NestedRule                // a subfolder's AGENTS.md as a rule
	NestedPointer             // an import of a subfolder's AGENTS.md
	RuleFile
	SkillFile
	CommandFile
	RoleFile
	GuardFile
	Workflow
	Orphan // nothing any more
)

// isVerbatim reports whether such an output holds its source's bytes, with no header or banner of ours.
func (k Kind) isVerbatim() bool { return k == Copy || k == SkillFile }

// A renderer returns one agent's files of one kind. Comparing them with the disk, conflicts, backups
// and private sources need no code of its own. A file whose source has gone is removed if
// [target.Writes] knows its place.
type renderer func(*Build, *target.Target) ([]*Output, error)

// renderers make the files that are agentrig's as a whole, for each configured agent.
var renderers = []renderer{
	(*Build).renderRules, (*Build).renderSkills, (*Build).renderCommands, (*Build).renderRoles, (*Build).renderWorkflow,
	(*Build).renderGuards,
}

// editors stage agentrig's parts of the files that people edit too. [Withdraw] takes those parts out again.
var editors = []func(*Build, context.Context) error{
	(*Build).stageServers, (*Build).stageSettings, (*Build).stageRulesInSettings, (*Build).stagePolicies,
	(*Build).stageGuards,
}

// render returns every file that the kept agents need, and the instruction files of the reached ones.
func (b *Build) render() ([]*Output, error) {
	instructions, err := b.renderFor(b.reached, (*Build).renderInstructions)
	if err != nil {
		return nil, err
	}
	others, err := b.renderFor(b.kept, renderers...)
	return append(instructions, others...), err
}

func (b *Build) renderFor(agents []*target.Target, renderers ...renderer) ([]*Output, error) {
	var all []*Output
	for _, agent := range agents {
		for _, render := range renderers {
			outputs, err := render(b, agent)
			if err != nil {
				return nil, err
			}
			all = append(all, outputs...)
		}
	}
	return all, nil
}
