package compile

import (
	"path"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// renderInstructions gives an agent that does not read AGENTS.md a copy of it, and its own form of the nested ones.
func (b *Build) renderInstructions(agent *target.Target) ([]*Output, error) {
	if agent.Copy == "" || b.readsInstructions(agent) {
		return nil, nil
	}
	data, err := b.instructionBytes()
	if err != nil {
		return nil, err
	}
	var outputs []*Output
	if data != nil {
		outputs = append(outputs,
			&Output{Kind: Copy, Path: agent.Copy, Agent: agent, Source: source.InstructionsFile, Data: data})
	}
	for _, nested := range b.Sources.Nested {
		output := &Output{Agent: agent, Source: nested.Path}
		switch {
		case agent.NestedPointer != "":
			output.Kind, output.Path = NestedPointer, nested.Name+"/"+agent.NestedPointer
			output.Data = []byte("@./" + source.InstructionsFile + "\n")
		case agent.NestedRule != "" && data != nil && !b.leadsTo(nested.Name+"/"+agent.Copy, nested):
			output.Kind, output.Path = NestedRule, nested.Name+"/"+agent.NestedRule
			output.Data = b.ruleData(agent.Rules, &nested, output.Path)
		default:
			continue
		}
		outputs = append(outputs, output)
	}
	return outputs, nil
}

// readsInstructions reports whether an agent's settings have it read AGENTS.md itself.
// If the checkout leaves them out, the state tells what a compile that saw them found.
func (b *Build) readsInstructions(agent *target.Target) bool {
	if agent.Instructions.Setting != nil && b.p.LeftOut(target.ServerFile(b.p, agent.Servers)) != "" {
		return b.State.Outputs[agent.Copy] == ""
	}
	return slices.Contains(agent.ExtraInstructions(b.p), source.InstructionsFile)
}

// leadsTo reports whether the user's own file already gives an agent a nested AGENTS.md: as a link, a copy or an
// import.
func (b *Build) leadsTo(file string, nested source.Rule) bool {
	text, _ := b.p.Text(file) // what cannot be read leads nowhere
	return source.TrimBody(text) == nested.Body ||
		slices.ContainsFunc(markdown.Imports(text), func(imported string) bool {
			return path.Clean(imported) == source.InstructionsFile
		})
}
