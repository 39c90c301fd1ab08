package saved

import (
	"hash/maphash"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// A ledger turns logs into sessions, and lets each event through once.
// It remembers events by a hash, so that a year of transcripts takes little memory.
type ledger struct {
	since   time.Time
	visit   func(Session)
	summary Summary

	seed     maphash.Seed
	seen     map[uint64]bool
	requests map[uint64]transcript.Usage
}

func newLedger(since time.Time, visit func(Session)) *ledger {
	return &ledger{
		since: since, visit: visit, summary: Summary{LeftOut: []string{}},
		seed: maphash.MakeSeed(), seen: map[uint64]bool{}, requests: map[uint64]transcript.Usage{},
	}
}

func (g *ledger) leaveOut(err error) { g.summary.LeftOut = append(g.summary.LeftOut, err.Error()) }

func (g *ledger) add(l *log) {
	g.summary.Damaged += l.damaged
	g.summary.Unknown += l.unknown
	if l.err != nil {
		g.leaveOut(l.err)
	}
	s := Session{Agent: l.agent, ID: l.id, Dir: l.dir, Listed: l.listed, SavesCommands: l.savesCommands}
	var loaded carriedTexts
	for _, e := range l.events {
		switch {
		case e.carried != nil:
			loaded.add(*e.carried, s.Requests)
		case e.at.Before(g.since):
		case e.request != nil:
			g.count(&s, e)
		case !g.isNew(&s, e.key):
		case e.prompt != nil:
			s.Prompts = append(s.Prompts, *e.prompt)
		default:
			s.Uses = append(s.Uses, *e.use)
		}
	}
	if len(s.Prompts)+len(s.Uses) == 0 && s.Tokens.Total() == 0 {
		return
	}
	s.Context = loaded.after(s.Requests)
	if g.isNew(&s, keyOf("session", s.ID)) {
		g.summary.Sessions++
	}
	g.visit(s)
}

func (g *ledger) isNew(s *Session, key string) bool {
	hash := g.hash(s, key)
	known := key != "" && g.seen[hash]
	g.seen[hash] = true
	return !known
}

// count adds a request. A reply is saved again as it grows, so a repeat adds what it has more.
func (g *ledger) count(s *Session, e event) {
	hash := g.hash(s, e.key)
	before, known := g.requests[hash]
	if !known || e.key == "" {
		before = transcript.Usage{}
		s.Requests++
	}
	if e.request.Total() > before.Total() {
		s.Tokens, g.requests[hash] = s.Tokens.Add(e.request.Sub(before)), *e.request
	}
}

func (g *ledger) hash(s *Session, key string) uint64 {
	return maphash.Comparable(g.seed, [2]string{s.Agent.ID, key})
}

// carriedTexts holds what a session carried. Clients list it all again after a resume or a compaction.
type carriedTexts struct {
	list  []Carried
	index map[Use]int
}

// add notes something that was loaded after that many requests.
func (l *carriedTexts) add(c Carried, requests int) {
	name := Use{Kind: c.Kind, Name: c.Name}
	if i, known := l.index[name]; known {
		l.list[i].Bytes = max(l.list[i].Bytes, c.Bytes)
		return
	}
	if l.index == nil {
		l.index = map[Use]int{}
	}
	c.Requests = -requests
	l.index[name], l.list = len(l.list), append(l.list, c)
}

// after returns the list for a session that ended after that many requests.
func (l *carriedTexts) after(requests int) []Carried {
	for i := range l.list {
		l.list[i].Requests += requests
	}
	return l.list
}
