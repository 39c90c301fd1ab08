package compile

import (
	"path"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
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
	if pointer := b.ownPointer(agent); data != nil && pointer != nil {
		outputs = append(outputs, pointer)
	} else if data != nil {
		outputs = append(outputs,
			&Output{Kind: Copy, Path: b.copyPath(agent), Agent: agent, Source: source.InstructionsFile, Data: data})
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

// copyPath keeps a copy in the quiet place that the first import chose, unless its imports would lead nowhere from there.
func (b *Build) copyPath(agent *target.Target) string {
	if b.State.Outputs[agent.QuietCopy] != "" && !slices.ContainsFunc(mdfile.Imports(b.instructions), b.p.InRepository) {
		return agent.QuietCopy
	}
	return agent.Copy
}

// ownPointer returns the user's instruction file as it is, if it only imports AGENTS.md and that serves.
func (b *Build) ownPointer(agent *target.Target) *Output {
	file, _ := b.p.Read(agent.Copy) // comparing it with a copy reports the error
	if !target.IsPointer(string(file.Data)) || !agent.TakesPointer(b.kept) || b.p.IsLink(agent.Copy) {
		return nil
	}
	if b.State.Outputs[agent.Copy] == "" {
		b.State.Adopted = append(b.State.Adopted, agent.Copy)
	}
	return &Output{Kind: NestedPointer, Path: agent.Copy, Agent: agent, Source: source.InstructionsFile, Data: file.Data}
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
		slices.ContainsFunc(mdfile.Imports(text), func(imported string) bool {
			return path.Clean(imported) == source.InstructionsFile
		})
}
