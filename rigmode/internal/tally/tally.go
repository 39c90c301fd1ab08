// Package tally counts how often each mode attached, and how often the user
// then pushed back.
package tally

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Report is the tally of a period.
type Report struct {
	// Since is the start of the period, or nil for the whole log.
	Since    *time.Time `json:"since"`
	Attaches int        `json:"attaches"`
	// Modes lists those that attached, the one most surely in need of rewriting first.
	Modes      []*Mode  `json:"modes"`
	NeverFired []string `json:"never_fired"`
	// UnknownReason says why pushback is null, if it is.
	UnknownReason string `json:"pushback_unknown_reason,omitempty"`
}

// Mode is the tally of one mode.
type Mode struct {
	Name     string `json:"name"`
	Attaches int    `json:"attaches"`
	// Pushback is nil if none is being recorded.
	Pushback *Pushback `json:"pushback"`
}

// Pushback is about the attaches that a gate followed before the session's next attach.
type Pushback struct {
	Attaches int            `json:"attaches"`
	Share    float64        `json:"share"`
	Interval stats.Interval `json:"interval"`
}

// Options say what to count.
type Options struct {
	Since *time.Time
	// Known names the modes that could attach.
	Known      []string
	HasMarkers bool
}

// Count reads the logs once. Its memory grows with the gates, not with the attaches.
func Count(records journal.Journal, options Options) (Report, []finding.Finding, error) {
	gates, gateDamage, err := readGates(records.Gates())
	if err != nil {
		return Report{}, nil, err
	}
	report, modes := Report{Since: options.Since}, map[string]*Mode{}
	attachDamage, err := records.Attaches().Each(func(attach journal.Attach) {
		if options.Since != nil && attach.When().Before(*options.Since) {
			return
		}
		report.Attaches++
		gates.offer(attach)
		for _, name := range attach.Modes {
			if modes[name] == nil {
				modes[name] = &Mode{Name: name}
			}
			modes[name].Attaches++
		}
	})
	if options.HasMarkers {
		addPushback(modes, gates.blame())
	} else {
		report.UnknownReason = "no markers are configured, so pushback is not recorded"
	}
	report.Modes = slices.SortedFunc(maps.Values(modes), func(a, b *Mode) int {
		return cmp.Or(cmp.Compare(b.leastShare(), a.leastShare()), b.Attaches-a.Attaches, cmp.Compare(a.Name, b.Name))
	})
	report.NeverFired = slices.DeleteFunc(slices.Clone(options.Known), func(name string) bool {
		return modes[name] != nil
	})
	return report, append(attachDamage.Findings(), gateDamage.Findings()...), err
}

func addPushback(modes map[string]*Mode, pushedBack map[string]int) {
	for name, m := range modes {
		share := float64(pushedBack[name]) / float64(m.Attaches)
		m.Pushback = &Pushback{Attaches: pushedBack[name], Share: share, Interval: stats.Wilson(share, m.Attaches)}
	}
}

func (m *Mode) leastShare() float64 {
	if m.Pushback == nil {
		return 0
	}
	return m.Pushback.Interval.Low
}

// A gate is a pushback, with the latest attach since the session's previous
// one. A repeated pushback has none, so an attach is counted once.
type gate struct {
	time, attachTime time.Time
	modes            []string
}

// gatesBySession holds each session's gates in order of time.
type gatesBySession map[string][]gate

func readGates(log journal.Log[journal.Gate]) (gatesBySession, journal.Damage, error) {
	gates := gatesBySession{}
	damage, err := log.Each(func(g journal.Gate) {
		if g.SessionID != nil {
			gates[*g.SessionID] = append(gates[*g.SessionID], gate{time: g.When()})
		}
	})
	for _, session := range gates {
		slices.SortFunc(session, func(a, b gate) int { return a.time.Compare(b.time) })
	}
	return gates, damage, err
}

// offer gives attach to the first gate after it, unless that has a later one.
func (g gatesBySession) offer(attach journal.Attach) {
	if attach.SessionID == nil || g[*attach.SessionID] == nil {
		return
	}
	session, when := g[*attach.SessionID], attach.When()
	next := sort.Search(len(session), func(i int) bool { return session[i].time.After(when) })
	if next < len(session) && !when.Before(session[next].attachTime) {
		session[next].attachTime, session[next].modes = when, attach.Modes
	}
}

// blame counts, by mode, the attaches that a gate holds.
func (g gatesBySession) blame() map[string]int {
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
