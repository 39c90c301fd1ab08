package compile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// ServerKey returns the key in the state of one server in an agent's file.
func ServerKey(file, name string) string { return file + "#" + name }

// ServerStatus says how the server of that name in an agent's file stands against want, which may be nil.
func (b *Build) ServerStatus(dialect *mcp.Dialect, doc *mcp.Document, name string, want mcp.Entry) Status {
	have, err := doc.Entry(name)
	if err != nil {
		return Foreign
	} else if have == nil {
		return Absent
	}
	var wanted []byte
	if want != nil {
		wanted = want.Canonical()
	}
	status := statusOf("", b.State.Outputs[ServerKey(doc.Path, name)], wanted, have.Canonical())
	if status < Edited {
		return status
	}
	if status == Edited && b.serverWasCommitted(dialect, have) {
		return Stale
	}
	// The same server, spelled another way, holds nothing that rewriting it would lose.
	if server, err := dialect.Decode(name, have); err == nil {
		if again, _, err := dialect.Encode(server); err == nil && bytes.Equal(again.Canonical(), wanted) {
			return Stale
		}
	}
	return status
}

// recordedServers returns the names of the servers that the state has for a file.
func (b *Build) recordedServers(file string) []string {
	return slices.DeleteFunc(b.recordedAfter(ServerKey(file, "")), func(name string) bool {
		return strings.HasPrefix(name, settingMark)
	})
}

// recordedAfter returns the rest of each key of a part that starts with prefix.
func (b *Build) recordedAfter(prefix string) []string {
	var names []string
	for _, key := range b.partKeys {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			names = append(names, name)
		}
	}
	return names
}

func (b *Build) findParts() {
	for key := range b.State.Outputs {
		if strings.Contains(key, "#") {
			b.partKeys = append(b.partKeys, key)
		}
	}
	slices.Sort(b.partKeys)
}

func (b *Build) stageServers(ctx context.Context) error {
	b.findParts()
	var ignored map[string]bool
	if len(b.Sources.Servers) > 0 && b.private[source.ServersFile] ||
		slices.ContainsFunc(b.Sources.Servers, target.HasSecret) {
		ignored = ignoredServerFiles(ctx, b.p)
	}
	for _, agent := range target.All {
		kept := slices.Contains(b.kept, agent)
		if agent.Servers == nil {
			if kept && !agent.ReadsServers && len(b.Sources.Servers) > 0 {
				b.note(source.ServersFile, agent, "has no MCP file for a project; add the servers in its own settings")
			}
			continue
		}
		file := target.ServerFile(b.p, agent.Servers)
		var servers []mcp.Server
		switch {
		case kept && !b.writesFor(agent):
			for _, name := range b.recordedServers(file) {
				b.keepRecord(ServerKey(file, name))
			}
			continue
		case kept && len(b.Sources.Servers) > 0 && b.private[source.ServersFile] && !ignored[file]:
			b.note(source.ServersFile, agent,
				"gets no servers, because git ignores .mcp.json, which may hold secrets, and would not ignore "+file)
		case kept:
			servers = b.Sources.Servers
		}
		if err := b.stageServerFile(agent, file, servers, ignored[file]); err != nil {
			return err
		}
	}
	return nil
}

// ignoredServerFiles returns the MCP files that git ignores.
func ignoredServerFiles(ctx context.Context, p *plan.Plan) map[string]bool {
	var files []string
	for _, agent := range target.All {
		if agent.Servers != nil {
			files = append(files, target.ServerFile(p, agent.Servers))
		}
	}
	return p.Ignored(ctx, files)
}

func (b *Build) stageServerFile(agent *target.Target, file string, servers []mcp.Server, ignored bool) error {
	recorded := b.recordedServers(file)
	if len(servers)+len(recorded) == 0 || !b.mayEdit(agent, file) {
		return nil
	}
	doc, err := target.OpenServerFile(b.p, agent.Servers)
	if err != nil {
		return err
	}
	change := plan.Change{Phase: plan.Source, Reason: "MCP servers"}
	if ignored {
		change.OwnerOnly = slices.ContainsFunc(servers, target.HasSecret)
	} else {
		servers = b.withoutNewSecrets(agent.Servers, doc, servers)
	}
	names, wanted := b.encodeServers(agent, servers)
	for _, name := range recorded {
		if wanted[name] == nil {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if err := b.stageServer(agent, doc, name, wanted[name], &change); err != nil {
			return fmt.Errorf("%s: server %q: %w", file, name, err)
		}
	}
	return target.StageServerFile(b.p, doc, change)
}

// withoutNewSecrets drops the servers that would bring a literal secret into a file that git would stage.
func (b *Build) withoutNewSecrets(dialect *mcp.Dialect, doc *mcp.Document, servers []mcp.Server) []mcp.Server {
	spelled := dialect.Names(servers)
	return slices.DeleteFunc(slices.Clone(servers), func(server mcp.Server) bool {
		have, _ := doc.Entry(spelled[server.Name]) // what cannot be read holds no known secret
		secret, spreads := target.NewSecret(server, have)
		if spreads && !server.Disabled {
			b.note(source.ServersFile, nil,
				fmt.Sprintf("the server %q goes to no file that git would stage, because %s", server.Name,
					secret.Advice()))
		}
		return spreads
	})
}

// mayEdit reports whether a link leaves an agent's settings where agentrig may edit them, and notes it if not.
func (b *Build) mayEdit(agent *target.Target, file string) bool {
	if _, err := b.p.Resolve(file); errors.Is(err, plan.ErrOutside) {
		b.note(file, agent, leadsOutside)
		return false
	} else if b.IsSource(file) {
		b.note(file, agent, leadsToSources)
		return false
	}
	return true
}

// encodeServers spells the servers for an agent, and reports what it cannot express.
func (b *Build) encodeServers(agent *target.Target, servers []mcp.Server) (names []string, entries map[string]mcp.Entry) {
	entries = map[string]mcp.Entry{}
	spelled := agent.Servers.Names(b.Sources.Servers)
	for _, server := range servers {
		if server.Disabled {
			continue
		}
		entry, lost, err := agent.Servers.Encode(server)
		if err != nil {
			b.note(source.ServersFile, agent, fmt.Sprintf("does not get the server %q: %v", server.Name, err))
			continue
		}
		if len(lost) > 0 {
			b.note(source.ServersFile, agent,
				fmt.Sprintf("gets the server %q without %s", server.Name, strings.Join(lost, " and ")))
		}
		name := spelled[server.Name]
		if name != server.Name {
			b.note(source.ServersFile, agent,
				fmt.Sprintf("gets the server %q as %q, because it starts none with such a name", server.Name, name))
		}
		names, entries[name] = append(names, name), entry
	}
	return names, entries
}

func (b *Build) stageServer(
	agent *target.Target, doc *mcp.Document, name string, want mcp.Entry, change *plan.Change,
) error {
	key := ServerKey(doc.Path, name)
	status := b.ServerStatus(agent.Servers, doc, name, want)
	switch {
	case status >= Edited && b.force:
		change.Keep = plan.Beside
	case status == Edited:
		b.conflict(key, doc.Path,
			fmt.Sprintf("has edits to the server %q, which is compiled from %s", name, source.ServersFile))
		return nil
	case status == Foreign:
		b.note(doc.Path, agent,
			fmt.Sprintf("keeps your own server %q, which differs from the one in %s", name, source.ServersFile))
		return nil
	case status != Absent && b.State.Outputs[key] == "":
		b.State.Adopted = append(b.State.Adopted, key)
	}
	if want == nil {
		return doc.Remove(name)
	}
	b.record(key, "", want.Canonical())
	return doc.Put(name, want)
}
