package compile

import (
	"bytes"
	"cmp"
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

// dropCompiledServers takes from the sources those servers of .mcp.json that were compiled into it.
func (b *Build) dropCompiledServers() {
	b.Sources.Servers = slices.DeleteFunc(b.Sources.Servers, func(server mcp.Server) bool {
		return !b.Sources.ServerOrigins[server.Name].IsApart() &&
			b.State.Outputs[ServerKey(source.ServersFile, server.Name)] != ""
	})
}

// serverSource returns the file that defines the server of that name.
func (b *Build) serverSource(name string) string {
	return cmp.Or(b.Sources.ServerOrigins[name].Path, source.ServersFile)
}

func (b *Build) serversWhere(keep func(source.ServerOrigin) bool) []mcp.Server {
	return slices.DeleteFunc(slices.Clone(b.Sources.Servers), func(server mcp.Server) bool {
		return !keep(b.Sources.ServerOrigins[server.Name])
	})
}

// serverFile is a file that servers are compiled into. That of .mcp.json has no agent, since several read it.
type serverFile struct {
	path    string
	dialect *mcp.Dialect
	agent   *target.Target
}

func serverFiles(p *plan.Plan) []serverFile {
	files := []serverFile{{path: source.ServersFile, dialect: mcp.Source}}
	for _, agent := range target.All {
		if agent.Servers != nil {
			files = append(files, serverFile{target.ServerFile(p, agent.Servers), agent.Servers, agent})
		}
	}
	return files
}

func (b *Build) stageServers(ctx context.Context) error {
	if b.findParts(); b.p.IsPersonal() {
		return nil
	}
	files := serverFiles(b.p)
	var ignored map[string]bool
	if slices.ContainsFunc(b.Sources.Servers, func(server mcp.Server) bool {
		return b.private[b.serverSource(server.Name)] || target.HasSecret(server)
	}) {
		var paths []string
		for _, file := range files {
			paths = append(paths, file.path)
		}
		ignored = b.p.Ignored(ctx, paths)
	}
	for _, agent := range b.kept {
		if servers := b.serversFor(agent); agent.Servers == nil && !agent.ReadsServers && len(servers) > 0 {
			b.note(b.serverSource(servers[0].Name), agent,
				"has no MCP file for a project; add the servers in its own settings")
		}
	}
	for _, file := range files {
		if slices.Contains(b.kept, file.agent) && !b.writesFor(file.agent) {
			for _, name := range b.recordedServers(file.path) {
				b.keepRecord(ServerKey(file.path, name))
			}
			continue
		}
		servers := b.serversFor(file.agent)
		if !ignored[file.path] {
			servers = b.withoutPrivate(file, servers)
		}
		if err := b.stageServerFile(file, servers, ignored[file.path]); err != nil {
			return err
		}
	}
	return nil
}

// serversFor returns the servers that are compiled for an agent, or into .mcp.json if that is nil.
func (b *Build) serversFor(agent *target.Target) []mcp.Server {
	return b.serversWhere(func(origin source.ServerOrigin) bool {
		if agent == nil {
			return origin.IsApart() && b.inSharedFile(origin)
		}
		return origin.Targets.Has(agent.ID) && slices.Contains(b.kept, agent)
	})
}

// withoutPrivate drops the servers whose source git ignores.
func (b *Build) withoutPrivate(file serverFile, servers []mcp.Server) []mcp.Server {
	return slices.DeleteFunc(servers, func(server mcp.Server) bool {
		from := b.serverSource(server.Name)
		if b.private[from] {
			b.note(from, file.agent,
				"gets no servers, because git ignores "+from+", which may hold secrets, and would not ignore "+file.path)
		}
		return b.private[from]
	})
}

func (b *Build) stageServerFile(file serverFile, servers []mcp.Server, ignored bool) error {
	recorded := b.recordedServers(file.path)
	if len(servers)+len(recorded) == 0 || !b.mayEdit(file.agent, file.path) {
		return nil
	}
	doc, err := target.OpenServerFile(b.p, file.dialect)
	if err != nil {
		return err
	}
	change := plan.Change{Phase: plan.Source, Reason: "MCP servers"}
	if ignored {
		change.OwnerOnly = slices.ContainsFunc(servers, target.HasSecret)
	} else {
		servers = b.withoutNewSecrets(file.dialect, doc, servers)
	}
	names, wanted := b.encodeServers(file, servers)
	for _, name := range recorded {
		if wanted[name] == nil {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if err := b.stageServer(file, doc, name, wanted[name], &change); err != nil {
			return fmt.Errorf("%s: server %q: %w", file.path, name, err)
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
			b.note(b.serverSource(server.Name), nil,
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
	} else if b.IsSource(file) && file != source.ServersFile {
		b.note(file, agent, leadsToSources)
		return false
	}
	return true
}

// encodeServers spells the servers for an agent, and reports what it cannot express.
func (b *Build) encodeServers(file serverFile, servers []mcp.Server) (names []string, entries map[string]mcp.Entry) {
	entries = map[string]mcp.Entry{}
	spelled := file.dialect.Names(b.Sources.Servers)
	for _, server := range servers {
		if server.Disabled {
			continue
		}
		from := b.serverSource(server.Name)
		entry, lost, err := file.dialect.Encode(server)
		if err != nil {
			b.note(from, file.agent, fmt.Sprintf("does not get the server %q: %v", server.Name, err))
			continue
		}
		if len(lost) > 0 {
			b.note(from, file.agent,
				fmt.Sprintf("gets the server %q without %s", server.Name, strings.Join(lost, " and ")))
		}
		name := spelled[server.Name]
		if name != server.Name {
			b.note(from, file.agent,
				fmt.Sprintf("gets the server %q as %q, because it starts none with such a name", server.Name, name))
		}
		names, entries[name] = append(names, name), entry
	}
	return names, entries
}

func (b *Build) stageServer(
	file serverFile, doc *mcp.Document, name string, want mcp.Entry, change *plan.Change,
) error {
	key := ServerKey(doc.Path, name)
	status := b.ServerStatus(file.dialect, doc, name, want)
	switch {
	case status >= Edited && b.force:
		change.Keep = plan.Beside
	case status == Edited:
		b.conflict(key, doc.Path,
			fmt.Sprintf("has edits to the server %q, which is compiled from %s", name, b.serverSource(name)))
		return nil
	case status == Foreign:
		b.note(doc.Path, file.agent,
			fmt.Sprintf("keeps your own server %q, which differs from the one in %s", name, b.serverSource(name)))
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
