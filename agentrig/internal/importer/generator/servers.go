package generator

import (
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// readServersJSON reads "mcpServers", and the same key below the name of each agent.
func (g *Project) readServersJSON(file string) {
	doc, ok := g.json(file)
	if !ok {
		return
	}
	read := func(at safefile.Path) map[string]mcp.Entry {
		entries := map[string]mcp.Entry{}
		for _, name := range doc.Keys(at) {
			var entry mcp.Entry
			if _, err := doc.Get(at.Child(name), &entry); err == nil { // "$schema" is no server
				entries[name] = entry
			}
		}
		return entries
	}
	byAgent := map[string]map[string]mcp.Entry{}
	for _, key := range doc.Keys(nil) {
		if key != mcp.Source.Top {
			byAgent[key] = read(safefile.Path{key, mcp.Source.Top})
		}
	}
	shared := read(safefile.Path{mcp.Source.Top})
	if len(shared) == 0 && !slices.ContainsFunc(doc.Keys(nil), func(key string) bool { return len(byAgent[key]) > 0 }) {
		g.Settings = append(g.Settings, file)
	}
	g.addServers(file, shared, byAgent)
}

// json reads a file of JSON with comments. One that is missing, or that is noted as unreadable, gives false.
func (g *Project) json(file string) (*safefile.JSON, bool) {
	text, _ := g.text(file)
	if text == "" {
		return nil, false
	}
	doc, err := safefile.ParseJSON([]byte(text))
	if err != nil {
		g.leave(file, err.Error())
	}
	return doc, err == nil
}

// addServers adds the servers that a file has for all agents, and those that it has for one. A namesake for one
// agent, which may be nil, replaces the shared server there. If it cannot say all of that, it adds nothing.
func (g *Project) addServers(file string, shared map[string]mcp.Entry, byAgent map[string]map[string]mcp.Entry) {
	servers := map[string]*Server{}
	for name, entry := range shared {
		servers[name] = &Server{Path: file, Name: name, Entry: entry}
		if names, ok := entry[source.TargetsKey].([]any); ok {
			servers[name].Targets = agentsOf(stringsOf(names))
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(byAgent)) {
		owners := agentsOf([]string{owner})
		for name, entry := range byAgent[owner] {
			switch known := servers[name]; {
			case len(owners) == 0:
				g.leave(file, "it has servers for "+owner+", which agentrig does not write for")
				return
			case known == nil && entry != nil:
				servers[name] = &Server{Path: file, Name: name, Entry: entry, Targets: owners}
			case known == nil:
			case entry == nil:
				known.Targets = slices.DeleteFunc(agent.IDs(agent.All), func(id string) bool {
					return !known.Targets.Has(id) || !g.Agents.Has(id) || owners.Has(id)
				})
			case string(known.Entry.Canonical()) == string(entry.Canonical()):
				known.Targets = known.Targets.With(owners)
			default:
				g.leave(file, "it defines the server "+name+" in two ways; give each a name of its own")
				return
			}
		}
	}
	var usable []Server
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server := servers[name]
		decoded, err := mcp.Source.Decode(name, server.Entry)
		if err == nil {
			server.Entry, _, err = mcp.Source.Encode(decoded)
		}
		if err != nil {
			g.leave(file, "server "+name+": "+err.Error())
			return
		}
		if server.Targets = g.narrowed(server.Targets); decoded.Disabled || isNone(server.Targets) {
			g.p.Note(plan.Note{Path: file, Message: "the server " + name + " is dropped, because no agent gets it"})
			continue
		}
		usable = append(usable, *server)
	}
	g.Servers = append(g.Servers, usable...)
}

func stringsOf(values []any) []string {
	var texts []string
	for _, value := range values {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
