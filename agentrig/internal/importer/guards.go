package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/native"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// importGuards takes in the deny rules and hooks that a guards file can express, and names the rest.
// The agents' files keep them, byte for byte: compile sees to it that nothing then fires twice.
func (m *importer) importGuards() error {
	if m.p.IsPersonal() {
		return nil
	}
	for _, agent := range m.agents {
		found := m.findGuards(agent)
		for _, file := range slices.Sorted(maps.Keys(found)) {
			if err := m.takeGuards(file, found[file]); err != nil {
				return err
			}
		}
	}
	return nil
}

// findGuards returns what the user wrote in each of an agent's files.
func (m *importer) findGuards(agent *target.Target) map[string]native.Found {
	found := map[string]native.Found{}
	if file := agent.DenySettings(m.p); file != "" {
		found[file] = m.build.OwnDenyRules(agent)
	}
	if ours := agent.DenyFile(); ours != "" {
		for _, file := range target.FilesLike(m.p, ours) {
			if text, err := m.p.Text(file); err == nil && file != ours {
				found[file] = native.ReadRules(agent.Deny, text)
			}
		}
	}
	for _, file := range agent.HookFiles(m.p) {
		inFile := found[file]
		hooks, rest := agent.OwnHooks(m.p, file)
		inFile.Hooks, inFile.Rest = hooks, append(inFile.Rest, rest...)
		found[file] = inFile
	}
	return found
}

func (m *importer) takeGuards(file string, found native.Found) error {
	if found.IsEmpty() && len(found.Rest) == 0 {
		return nil
	}
	if m.options.LeaveGuards {
		if !found.IsEmpty() {
			m.note(file, `keeps its deny rules and hooks to itself; "agentrig import" shares them with the other agents`)
		}
		return nil
	}
	to := m.p.AsSpelled(source.GuardsFile)
	if private := m.build.Sources.Config.Private(m.ctx, m.p, file, to); private[file] && !private[to] &&
		!m.options.IncludeIgnored {
		m.note(file, "its deny rules and hooks are not imported, because git ignores it; --include-ignored takes them")
		return nil
	}
	if len(found.Rest) > 0 {
		m.note(file,
			"stays with this agent alone, because a guards file cannot express it: "+strings.Join(found.Rest, "; "))
	}
	have, err := source.LoadGuards(m.p)
	if err != nil {
		return err
	}
	added := have.Lacks(found.Set)
	if added.IsEmpty() {
		return nil
	}
	text, err := m.p.Text(to)
	if err != nil {
		return err
	}
	text, ok := guard.Append(text, added)
	if !ok {
		m.note(file, "its deny rules and hooks are not imported, because the lists in "+to+
			` are not written with one "- " for each entry`)
		return nil
	}
	m.items = append(m.items, Item{From: file, To: to})
	return m.writeSource(to, text)
}
