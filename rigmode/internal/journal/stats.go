package journal

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Stats counts how often each mode attached in a period, and how often the user then pushed back.
type Stats struct {
	// Since is the start of the period, or nil for the whole log.
	Since    *time.Time `json:"since"`
	Attaches int        `json:"attaches"`
	// Modes lists those that attached, the one most surely in need of rewriting first.
	Modes      []*ModeStats `json:"modes"`
	NeverFired []string     `json:"never_fired"`
	// UnknownReason says why pushback is null, if it is.
	UnknownReason string `json:"pushback_unknown_reason,omitempty"`
}

// ModeStats holds the counts of one mode.
type ModeStats struct {
	Name     string `json:"name"`
	Attaches int    `json:"attaches"`
	// Pushback is nil if none is being recorded.
	Pushback *Pushback `json:"pushback"`

	// watched counts the attaches that were made while there were markers.
	watched int
}

// Pushback is about the attaches that a gate followed before the session's next attach.
type Pushback struct {
	Attaches int            `json:"attaches"`
	Share    float64        `json:"share"`
	Interval stats.Interval `json:"interval"`
}

// StatsOptions say what to count.
type StatsOptions struct {
	Since *time.Time
	// Known names the modes that could attach.
	Known      []string
	HasMarkers bool
}

// Stats reads the logs once. Its memory grows with the gates, not with the attaches.
func (j Journal) Stats(options StatsOptions) (Stats, []finding.Finding, error) {
	gates, gateDamage, err := readGates(j.Gates())
	if err != nil {
		return Stats{}, nil, err
	}
	counts, modes := Stats{Since: options.Since}, map[string]*ModeStats{}
	attachDamage, err := j.Attaches().Each(func(attach Attach) {
		if options.Since != nil && attach.When().Before(*options.Since) {
			return
		}
		counts.Attaches++
		gates.offer(attach)
		for _, name := range attach.Modes {
			if modes[name] == nil {
				modes[name] = &ModeStats{Name: name}
			}
			if modes[name].Attaches++; !attach.NoMarkers {
				modes[name].watched++
			}
		}
	})
	if options.HasMarkers {
		addPushback(modes, gates.countByMode())
	} else {
		counts.UnknownReason = "no markers are configured, so pushback is not recorded"
	}
	counts.Modes = slices.SortedFunc(maps.Values(modes), func(a, b *ModeStats) int {
		return cmp.Or(cmp.Compare(b.leastShare(), a.leastShare()), b.Attaches-a.Attaches, cmp.Compare(a.Name, b.Name))
	})
	counts.NeverFired = slices.DeleteFunc(slices.Clone(options.Known), func(name string) bool {
		return modes[name] != nil
	})
	return counts, append(attachDamage.Findings(), gateDamage.Findings()...), err
}

func addPushback(modes map[string]*ModeStats, pushedBack map[string]int) {
	for name, m := range modes {
		if m.watched > 0 {
			share := float64(pushedBack[name]) / float64(m.watched)
			m.Pushback = &Pushback{Attaches: pushedBack[name], Share: share, Interval: stats.Wilson(share, m.watched)}
		}
	}
}

func (m *ModeStats) leastShare() float64 {
	if m.Pushback == nil {
		return 0
	}
	return m.Pushback.Interval.Low
}

// A pairedGate is a pushback, with the latest attach since the session's previous
// one. A repeated pushback has none, so an attach is counted once.
type pairedGate struct {
	time, attachTime time.Time
	modes            []string
}

// gatesBySession holds each session's gates in order of time.
type gatesBySession map[string][]pairedGate

func readGates(log Log[Gate]) (gatesBySession, Damage, error) {
	gates := gatesBySession{}
	damage, err := log.Each(func(g Gate) {
		if g.SessionID != nil {
			gates[*g.SessionID] = append(gates[*g.SessionID], pairedGate{time: g.When()})
		}
	})
	for _, session := range gates {
		slices.SortFunc(session, func(a, b pairedGate) int { return a.time.Compare(b.time) })
	}
	return gates, damage, err
}

// offer gives attach to the first gate after it, unless that has a later one.
func (g gatesBySession) offer(attach Attach) {
	if attach.SessionID == nil || g[*attach.SessionID] == nil {
		return
	}
	session, when := g[*attach.SessionID], attach.When()
	next := sort.Search(len(session), func(i int) bool { return session[i].time.After(when) })
	if next < len(session) && !when.Before(session[next].attachTime) {
		session[next].attachTime, session[next].modes = when, attach.Modes
		if attach.NoMarkers {
			session[next].modes = nil
		}
	}
}

// countByMode counts, by mode, the attaches that a gate holds.
func (g gatesBySession) countByMode() map[string]int {
	counts := map[string]int{}
	for _, session := range g {
		for _, gate := range session {
			for _, name := range gate.modes {
				counts[name]++
			}
		}
	}
	return counts
}
