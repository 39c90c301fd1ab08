package usage

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// bytesPerToken is the usual figure for English prose and code.
const bytesPerToken = 4

// An entry is an Item while it is being added up.
type entry struct {
	kind       saved.Kind
	name, path string
	// sessions and usedIn hold the ids of sessions.
	sessions, usedIn map[string]bool
	calls            int
	// sent is the bytes of it in all requests together, and size the most in one.
	sent int64
	size int

	assumed bool
	// always marks a rule that is loaded from the start, and watched a thing whose use a transcript would show.
	always, watched bool
	// current is set if the latest session somewhere carried it.
	current bool
}

func (e *entry) item() Item {
	item := Item{Name: e.name, Path: e.path, Sessions: len(e.sessions), Estimated: e.sent > 0, Assumed: e.assumed}
	hidden := e.kind == saved.Rule && (e.always || !e.watched) || e.kind == saved.Command && !e.watched
	if e.calls > 0 || !hidden {
		item.Calls = &e.calls
	}
	// A command that no transcript lists is loaded only when it is used.
	if free := e.watched && len(e.sessions) == 0 || e.kind == saved.Command && e.path != ""; e.size > 0 || free {
		item.Tokens = new(e.sent / bytesPerToken)
	}
	return item
}

func (e *entry) carry(s saved.Session, size, requests int) {
	e.sessions[s.ID] = true
	e.sent, e.size = e.sent+int64(size)*int64(requests), max(e.size, size)
}

func (e *entry) absorb(other *entry) {
	maps.Copy(e.sessions, other.sessions)
	maps.Copy(e.usedIn, other.usedIn)
	e.calls, e.sent, e.size = e.calls+other.calls, e.sent+other.sent, max(e.size, other.size)
}

type key struct {
	kind saved.Kind
	name string
}

// A tally adds sessions up.
type tally struct {
	query    saved.Query
	requests int
	tokens   transcript.Usage
	entries  map[key]*entry
	setups   setups
}

func newTally(q saved.Query) *tally {
	return &tally{query: q, entries: map[key]*entry{}, setups: newSetups(q)}
}

func (t *tally) add(s saved.Session) {
	t.requests, t.tokens = t.requests+s.Requests, t.tokens.Add(s.Tokens)
	at := t.setups.of(s)
	if at.latestID != s.ID {
		at.latestID, at.latest = s.ID, nil
	}
	carried := map[*entry]bool{}
	for _, c := range s.Context {
		e := t.entry(s, c.Kind, c.Name)
		e.carry(s, c.Bytes, c.Requests)
		e.always, carried[e] = e.always || !c.OnDemand, true
		at.latest = append(at.latest, e)
	}
	for _, d := range at.defined {
		e := t.entry(s, d.kind, d.name)
		if e.path == "" {
			e.path = t.display(at.root, d.path)
		}
		if d.kind == saved.Server {
			e.name = d.name // as its owner spells it
		}
		listed := slices.Contains(s.Listed, d.kind)
		e.watched = e.watched || listed || d.kind == saved.Command && s.SavesCommands
		if !listed && !carried[e] && !d.onDemand {
			e.carry(s, d.size, s.Requests)
			e.assumed, e.always, carried[e] = true, true, true
		}
	}
	for _, u := range s.Uses {
		e := t.entry(s, u.Kind, at.nameOf(s.Agent, u))
		e.calls++
		e.sessions[s.ID], e.usedIn[s.ID] = true, true
	}
}

func (t *tally) entry(s saved.Session, kind saved.Kind, name string) *entry {
	k := key{kind, name}
	switch kind {
	case saved.Rule:
		top := t.setups.topOf(s.Dir)
		if !filepath.IsAbs(name) {
			name = filepath.Join(top, name)
		}
		name = t.display(top, name)
		k.name = name
	case saved.Server:
		k.name = inToolNames(name)
	default:
	}
	if t.entries[k] == nil {
		t.entries[k] = &entry{kind: kind, name: name, sessions: map[string]bool{}, usedIn: map[string]bool{}}
	}
	return t.entries[k]
}

// inToolNames returns a server's name with underscores for the marks that some agent cannot have in a tool's.
func inToolNames(server string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, server)
}

// display shortens a path: from the top of the repository if the report is about one, or else from the home folder.
func (t *tally) display(top, path string) string {
	if rel, ok := fspath.Below(top, path); ok && t.query.Root != "" {
		return filepath.ToSlash(rel)
	}
	if rel, ok := fspath.Below(t.query.Home, path); ok {
		return "~/" + filepath.ToSlash(rel)
	}
	return filepath.ToSlash(path)
}

// finish returns the entries, the dearest first.
func (t *tally) finish() []*entry {
	for _, at := range t.setups.known {
		for _, e := range at.latest {
			e.current = true
		}
	}
	// Claude Code lists commands as skills, and takes a skill's name as a command. The file tells which it is.
	for k, command := range t.entries {
		skill := t.entries[key{saved.Skill, k.name}]
		switch {
		case k.kind != saved.Command || skill == nil:
		case command.path == "":
			skill.absorb(command)
			delete(t.entries, k)
		case skill.path == "":
			command.absorb(skill)
			command.assumed = false
			delete(t.entries, key{saved.Skill, k.name})
		}
	}
	return slices.SortedFunc(maps.Values(t.entries), func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.sent, a.sent), cmp.Compare(b.calls, a.calls), cmp.Compare(a.name, b.name),
			cmp.Compare(a.kind, b.kind))
	})
}
