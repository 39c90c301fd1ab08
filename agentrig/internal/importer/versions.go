package importer

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// keepVersionsApart leaves each agent its own version of a rule that people have copied between agents and then
// changed. Given both, an agent would read the same thing twice, or two things that disagree.
func (m *importer) keepVersionsApart(foreign []incoming) {
	byName := map[string][]*incoming{}
	for i := range foreign {
		name := strings.ToLower(foreign[i].rule.Name)
		byName[name] = append(byName[name], &foreign[i])
	}
	for i := range foreign {
		in := &foreign[i]
		versions := byName[strings.ToLower(in.rule.Name)]
		if in.rule.Targets != nil || !slices.ContainsFunc(versions, func(a *incoming) bool {
			return slices.ContainsFunc(versions, func(b *incoming) bool { return a.agent != b.agent && m.diverge(a, b) })
		}) {
			continue
		}
		in.rule.Targets = source.Targets{in.agent.ID}
		for _, other := range m.inUse { // one that borrows the agent's rules, and has no version
			if slices.Contains(other.AlsoReads, in.agent.Agent.Rules) &&
				!slices.ContainsFunc(versions, func(v *incoming) bool { return v.agent.ID == other.ID }) {
				in.rule.Targets = in.rule.Targets.With(source.Targets{other.ID})
			}
		}
		m.note(in.file.path, "stays with its agent, because another has a different version; to share one, merge them in "+
			source.RulesDir+" and remove the "+source.TargetsKey+" line")
	}
}

// diverge reports whether two rules of one name cannot be merged into a text that says each thing once.
func (m *importer) diverge(a, b *incoming) bool {
	one := m.moved(a.rule.Body, a.file.path, source.InstructionsFile)
	other := m.moved(b.rule.Body, b.file.path, source.InstructionsFile)
	lost := len(markdown.DroppedLines(one, other))
	if lost == len(markdown.DroppedLines(one, "")) {
		return false // they share only the name
	}
	return !a.rule.SameScope(b.rule) || lost > 0 && len(markdown.DroppedLines(other, one)) > 0
}
