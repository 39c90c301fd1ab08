package compile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// maxSkillDescription is the length, in characters, that every agent accepts.
const maxSkillDescription = 1024

// note is a note for the plan. One with a source needs saying only when that source's outputs change.
type note struct {
	plan.Note
	source string
}

func (b *Build) note(path string, agent *target.Target, message string) {
	b.noteOnce(path, "", agent, message)
}

func (b *Build) noteOnce(path, source string, agent *target.Target, message string) {
	n := note{plan.Note{Path: path, Message: message}, source}
	if agent != nil {
		if !b.writesFor(agent) {
			return
		}
		n.Agent = agent.ID
	}
	b.notes = append(b.notes, n)
}

func (b *Build) stageNotes() {
	settled := map[string]bool{}
	for _, output := range b.Outputs {
		if earlier, seen := settled[output.Source]; output.Source != "" && (earlier || !seen) {
			settled[output.Source] = output.Status == Current || output.skipped
		}
	}
	for _, n := range b.notes {
		n.Repeated = settled[n.source]
		b.p.Note(n.Note)
	}
}

// noteLimits reports the text that an agent will cut off or never see.
func (b *Build) noteLimits() {
	for _, agent := range b.reached {
		b.noteInstructionSize(agent)
	}
	for _, agent := range b.kept {
		b.noteShadowing(agent)
		if agent.Instructions.DropsIdentical && len(b.alwaysImported()) > 0 {
			b.noteOnce(source.InstructionsFile, source.InstructionsFile, agent,
				"loads this file twice, because it expands @ imports in only some of the copies; an always-on rule "+
					"in place of each import avoids that")
		}
	}
	for _, skill := range b.Sources.Skills {
		switch {
		case skill.Description == "":
			b.note(skill.Path, nil, "has no description, so agents will skip the skill or not know when to use it")
		case utf8.RuneCountInString(skill.Description) > maxSkillDescription:
			b.note(skill.Path, nil,
				fmt.Sprintf("agents cut or refuse a description of more than %d characters", maxSkillDescription))
		}
	}
}

func (b *Build) noteInstructionSize(agent *target.Target) {
	limit := agent.Instructions.MaxBytes
	if limit == 0 {
		return
	}
	if size := len(b.instructions); size > limit {
		b.note(source.InstructionsFile, agent, fmt.Sprintf("reads only %d of these %d bytes", limit, size))
		return
	}
	for _, nested := range b.Sources.Nested {
		size := len(b.instructions)
		for _, above := range b.Sources.Nested {
			if strings.HasPrefix(nested.Name+"/", above.Name+"/") {
				size += len(above.Body)
			}
		}
		if size > limit {
			b.note(nested.Path, agent,
				fmt.Sprintf("reads only %d bytes of this file and the AGENTS.md files above it", limit))
		}
	}
}

// noteShadowing reports a file that an agent loads in place of the instructions.
func (b *Build) noteShadowing(agent *target.Target) {
	carries := func(name string) bool {
		return name == source.InstructionsFile || b.IsSource(name) || name == b.copyPath(agent) ||
			slices.ContainsFunc(b.reached, func(other *target.Target) bool { return other.Copy == name })
	}
	for _, group := range agent.Instructions.Root {
		present := slices.DeleteFunc(slices.Clone(group), func(name string) bool {
			return b.p.Kind(name) != plan.Regular
		})
		if len(present) > 0 && b.instructions != "" && !slices.ContainsFunc(present, carries) {
			b.note(present[0], agent, "loads this file in place of AGENTS.md")
		}
		if len(present) > 0 {
			return
		}
	}
}

func (b *Build) noteLength(output *Output, maxChars int) {
	if maxChars > 0 && utf8.RuneCount(output.Data) > maxChars {
		b.note(output.Source, output.Agent, fmt.Sprintf("reads only the first %d characters", maxChars))
	}
}
