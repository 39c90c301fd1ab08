package usage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// A setup is what today's files give one agent in one repository. It names what was never
// used, and stands in for the lists that most clients do not save.
type setup struct {
	root    string
	defined []definition
	// latest is what the newest session here carried.
	latestID string
	latest   []*entry
}

// A definition is one thing in a file. A rule's name is its path from the repository's top, or an absolute one.
type definition struct {
	kind       saved.Kind
	name, path string
	// size is what it adds to every request, if that is known.
	size     int
	onDemand bool
}

// nameOf returns the name of what was used, and settles a guess at a server's by those that are defined.
func (s *setup) nameOf(a *agent.Agent, u saved.Use) string {
	var longest string
	for _, d := range s.defined {
		if u.Tool != "" && d.kind == saved.Server && len(d.name) > len(longest) &&
			strings.HasPrefix(inToolNames(u.Tool), inToolNames(fmt.Sprintf(a.Client.ServerTool, d.name))) {
			longest = d.name
		}
	}
	return cmp.Or(longest, u.Name)
}

type setupKey struct{ agent, root string }

// setups reads each setup once.
type setups struct {
	query    saved.Query
	known    map[setupKey]*setup
	personal map[string][]definition // by agent
	tops     map[string]string       // by a session's folder
}

func newSetups(q saved.Query) setups {
	return setups{q, map[setupKey]*setup{}, map[string][]definition{}, map[string]string{}}
}

// topOf returns the top of the work tree that holds dir, or dir if that is gone.
func (all setups) topOf(dir string) string {
	if _, known := all.tops[dir]; !known {
		all.tops[dir] = dir
		if top, found := fspath.Nearest(dir, loading.IsRoot); found && fspath.IsDir(dir) {
			all.tops[dir] = top
		} else if all.query.Root != "" && fspath.Holds(all.query.Root, dir) {
			all.tops[dir] = all.query.Root
		}
	}
	return all.tops[dir]
}

func (all setups) of(s saved.Session) *setup {
	k := setupKey{s.Agent.ID, cmp.Or(all.query.Root, all.topOf(s.Dir))}
	if all.known[k] != nil {
		return all.known[k]
	}
	t, _ := target.Find(s.Agent.ID) // both come from the catalogue
	if _, read := all.personal[t.ID]; !read {
		all.personal[t.ID] = personalDefinitions(t, all.query.Home)
	}
	at := &setup{root: k.root, defined: all.personal[t.ID]}
	if p, err := plan.Open(k.root); err == nil && k.root != "" {
		at.defined = slices.Concat(definitions(p, k.root, t), projectServers(p, k.root, t), at.defined)
	}
	all.known[k] = at
	return at
}

// personalDefinitions reads the agent's folders in the home folder, which are laid out as in a repository.
func personalDefinitions(t *target.Target, home string) []definition {
	p, err := plan.Open(home)
	if err != nil {
		return nil
	}
	found := slices.DeleteFunc(definitions(p, home, t), func(d definition) bool {
		return d.kind == saved.Rule && !strings.HasPrefix(d.name, ".") // ~/AGENTS.md is no agent's
	})
	for i, d := range found {
		if d.kind == saved.Rule {
			found[i].name = filepath.Join(home, d.name)
		}
	}
	return append(found, servers(p, home, (*mcp.Dialect)(t.Client.ServersDialect), t.Client.ServersFile)...)
}

// definitions returns all but the servers. top is the root of p as sessions spell it, with its links unresolved.
func definitions(p *plan.Plan, top string, t *target.Target) []definition {
	st, err := state.Load(p)
	if err != nil {
		st = &state.State{} // then each file is its own source
	}
	pathOf := func(file string) string { return filepath.Join(top, loading.SourceOf(p, st, file)) }
	var found []definition
	loaded := map[string]bool{}
	for _, item := range loading.NewSurvey(p).For(t, "").Items {
		d := definition{
			kind: saved.Rule, name: item.Path, path: pathOf(item.Path),
			size: cmp.Or(item.CutAt, item.Bytes), onDemand: item.When != loading.Always,
		}
		if kind, isListed := listedKind(item.Kind); isListed {
			d.kind = kind
			d.name, _, _ = strings.Cut(item.Text, ": ")
		}
		found, loaded[item.Path] = append(found, d), true
	}
	walk := func(dir string, add func(file string, d definition)) {
		files, _ := p.Walk(dir) // as many as can be found
		for _, file := range files {
			add(file, definition{name: file, path: pathOf(file)})
		}
	}
	if form := t.Rules; form != nil {
		walk(form.Dirs[0], func(file string, d definition) {
			if d.kind, d.onDemand = saved.Rule, true; !loaded[file] && form.Holds(form.Dirs[0], file) {
				found = append(found, d)
			}
		})
	}
	for _, form := range t.CommandForms() {
		if dir := form.Dirs[0]; !form.Skill { // a skill has been listed as one
			walk(dir, func(file string, d definition) {
				if d.kind, d.name = saved.Command, strings.ReplaceAll(form.NameOf(dir, file), "/", ":"); d.name != "" {
					found = append(found, d)
				}
			})
		}
	}
	return found
}

func listedKind(kind loading.Kind) (_ saved.Kind, isListed bool) {
	switch kind {
	case loading.Skill:
		return saved.Skill, true
	case loading.Subagent:
		return saved.Subagent, true
	default:
		return "", false
	}
}

func projectServers(p *plan.Plan, top string, t *target.Target) []definition {
	dialect := t.Servers
	if t.ReadsServers {
		dialect = mcp.Source
	}
	return servers(p, top, dialect, target.ServerFile(p, dialect))
}

// servers returns those in a file. Their size is unknown, since only a running server tells its tools.
func servers(p *plan.Plan, top string, dialect *mcp.Dialect, file string) []definition {
	text, err := p.Text(file)
	if err != nil {
		return nil
	}
	doc, err := dialect.Parse(file, text)
	if err != nil {
		return nil // the audit reports it
	}
	var found []definition
	for _, name := range doc.Names() {
		found = append(found, definition{kind: saved.Server, name: name, path: filepath.Join(top, file)})
	}
	return found
}
