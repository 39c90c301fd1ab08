package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// serverFile is one agent's MCP file on its way into .mcp.json.
type serverFile struct {
	*mcp.Document
	dialect *mcp.Dialect
	// sources is the file to import into. A server that belongs in the other one is passed over.
	sources *mcp.Document
	// taken holds the servers that another file has already changed in sources.
	taken map[string]bool
}

func (m *importer) importServers() error {
	if m.p.IsPersonal() {
		return nil
	}
	sources, err := target.OpenServerFile(m.p, mcp.Source)
	if err != nil {
		return err
	}
	targeted, err := m.openTargetedServers()
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	shared, _ := target.OpenServerFile(m.p, mcp.Source) // it has just been read
	if err := m.importServerFile(serverFile{shared, mcp.Source, targeted, taken}); err != nil {
		return err
	}
	for _, agent := range m.agents {
		for _, dialect := range []*mcp.Dialect{agent.Servers, agent.HiddenServers} {
			doc := m.openServersOf(agent, dialect)
			if doc == nil {
				continue
			}
			for _, into := range []*mcp.Document{sources, targeted} {
				if err := m.importServerFile(serverFile{doc, dialect, into, taken}); err != nil {
					return err
				}
			}
		}
	}
	change := plan.Change{Reason: "imported"}
	if slices.ContainsFunc(m.items, func(item Item) bool { return item.To == source.ServersFile && item.Edit }) {
		change.Keep = plan.Archived
	}
	return errors.Join(target.StageServerFile(m.p, sources, change),
		target.StageServerFile(m.p, targeted, plan.Change{Reason: "imported", Keep: plan.Archived}))
}

// openServersOf returns an agent's file of servers, or nil if there is none to import.
func (m *importer) openServersOf(agent *target.Target, dialect *mcp.Dialect) *mcp.Document {
	if dialect == nil {
		return nil
	}
	name := target.ServerFile(m.p, dialect)
	if !m.p.Exists(name) || m.build.IsSource(name) {
		return nil
	}
	if m.isBystander(agent) {
		m.note(name, "not imported, because nothing else shows that "+agent.ID+" is in use")
		return nil
	}
	doc, err := target.OpenServerFile(m.p, dialect)
	if err != nil {
		m.note(name, "not imported: "+err.Error())
		return nil
	}
	return doc
}

// isBystander reports whether a first import looks at an agent only because it is a default, while others are in use.
func (m *importer) isBystander(agent *target.Target) bool {
	return len(m.inUse) > 0 && len(m.options.Targets) == 0 && len(m.state.Outputs) == 0 &&
		!slices.Contains(target.IDs(m.inUse), agent.ID)
}

func (m *importer) openTargetedServers() (*mcp.Document, error) {
	text, err := m.p.Text(source.TargetedServersFile)
	if err != nil {
		return nil, err
	}
	return mcp.Source.Parse(source.TargetedServersFile, text)
}

func (m *importer) importServerFile(file serverFile) error {
	to := file.sources.Path
	askGit := sync.OnceValue(func() map[string]bool { return m.private(file.Path, to) })
	ownNames := map[string]string{}
	for own, spelled := range file.dialect.Names(m.build.Sources.Servers) {
		ownNames[spelled] = own
	}
	for _, name := range file.Names() {
		own := cmp.Or(ownNames[name], name) // as .mcp.json has it
		if m.build.Sources.ServerOrigins[own].IsApart() != (to == source.TargetedServersFile) {
			continue
		}
		want := m.wantedServer(file.dialect, own)
		status := m.build.ServerStatus(file.dialect, file.Document, name, want)
		if status < compile.Edited {
			continue
		}
		ignored := askGit()
		private := ignored[file.Path] && !ignored[to] && !m.options.IncludeIgnored
		key := compile.ServerKey(file.Path, name)
		record := m.state.Outputs[key]
		if record == "" && !ignored[file.Path] && ignored[to] && !m.options.IncludeIgnored {
			m.noteIgnoredSource(file.Path, to)
			continue
		}
		m.release(key) // unless it is taken back, it is the user's own from now on
		theirs, err := file.shareable(name)
		ours, _ := file.sources.Entry(own) // the survey has read it
		switch {
		case private:
			m.note(file.Path,
				`its servers are not imported, because git ignores it and it may hold secrets; "agentrig import --include-ignored" takes them`)
			continue
		case err != nil:
			m.note(file.Path,
				fmt.Sprintf("the server %q stays here alone, because .mcp.json cannot express it: %v", name, err))
			continue
		case ours != nil && want != nil && record.Wrote(want.Canonical()) && !file.taken[own]:
			theirs = file.rebased(name, ours, want, theirs)
			have, _ := file.Entry(name) // shareable has read it
			m.state.Outputs[key] = state.FingerprintOf("", have.Canonical())
		case ours != nil:
			continue // compile reports that the two differ
		}
		if !m.admitsServer(file, name, theirs, ours) {
			m.release(key)
			continue
		}
		if !ignored[file.Path] && ignored[to] && !m.p.Exists(to) {
			m.shared = append(m.shared, to)
		}
		if err := file.sources.Put(own, theirs); err != nil {
			return err
		}
		file.taken[own] = true
		m.items = append(m.items, Item{From: key, To: to, Edit: ours != nil})
	}
	return nil
}

// admitsServer reports whether a server may replace ours, which may be nil, in .mcp.json.
// A literal secret stays in the file where its owner put it.
func (m *importer) admitsServer(file serverFile, name string, theirs, ours mcp.Entry) bool {
	server, _ := mcp.Source.Decode(name, theirs) // it has just been encoded
	secret, spreads := target.NewSecret(server, ours)
	if spreads {
		m.note(file.Path, fmt.Sprintf("the server %q stays here alone, because %s; then remove the server here", name,
			secret.Advice()))
	}
	return !spreads
}

// wantedServer returns a server as compile would write it in a dialect, or nil.
func (m *importer) wantedServer(dialect *mcp.Dialect, name string) mcp.Entry {
	at := slices.IndexFunc(m.build.Sources.Servers, func(server mcp.Server) bool {
		return server.Name == name && !server.Disabled
	})
	if at < 0 {
		return nil
	}
	entry, _, _ := dialect.Encode(m.build.Sources.Servers[at]) // compile reports this
	return entry
}

// shareable returns a server of the file as .mcp.json would have it.
func (f serverFile) shareable(name string) (mcp.Entry, error) {
	entry, err := f.Entry(name)
	if err != nil {
		return nil, err
	}
	return f.translate(name, entry)
}

func (f serverFile) translate(name string, entry mcp.Entry) (mcp.Entry, error) {
	server, err := f.dialect.Decode(name, entry)
	switch {
	case err != nil:
		return nil, err
	case server.Disabled:
		return nil, errors.New("it is turned off")
	case slices.Contains(server.Other, "envFile"):
		return nil, errors.New(`it needs its "envFile"`)
	}
	entry, _, err = mcp.Source.Encode(server)
	return entry, err
}

// rebased returns the source's entry with the changes from compiled to edited, so that
// what the agent could not express, such as a variable's default, stays.
func (f serverFile) rebased(name string, ours, compiled, edited mcp.Entry) mcp.Entry {
	before, _ := f.translate(name, compiled) // without it, all counts as changed
	return mergeObjects(plain(before), plain(ours), plain(edited))
}

// plain returns a definition with only the types that JSON decodes to.
func plain(entry mcp.Entry) (object map[string]any) {
	_ = json.Unmarshal(entry.Canonical(), &object) // it has just been encoded
	return object
}

func mergeObjects(base, ours, theirs map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, ours)
	for key := range base {
		if _, kept := theirs[key]; !kept {
			delete(merged, key)
		}
	}
	for key, value := range theirs {
		if object, ok := value.(map[string]any); ok {
			baseObject, _ := base[key].(map[string]any)
			ourObject, _ := ours[key].(map[string]any)
			merged[key] = mergeObjects(baseObject, ourObject, object)
		} else if !reflect.DeepEqual(value, base[key]) {
			merged[key] = value
		}
	}
	return merged
}
