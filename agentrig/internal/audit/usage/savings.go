package usage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const (
	// seldom is the share of its sessions below which a thing is better loaded when it is needed.
	seldom = 0.1
	// largeRule is the size, in bytes, from which a rule that is always loaded is worth scoping.
	largeRule = 2 << 10
)

// An Action is a way to save tokens.
type Action string

// The actions.
const (
	Remove       Action = "remove"
	LoadOnDemand Action = "load on demand"
)

// A Saving is one thing to change.
type Saving struct {
	Action Action     `json:"action"`
	Kind   saved.Kind `json:"kind"`
	Name   string     `json:"name"`
	Path   string     `json:"path,omitempty"`
	// Tokens estimates the most that it would have saved over the period. It is nil if the size is unknown.
	Tokens *int64 `json:"tokens"`
	Reason string `json:"reason"`
}

// savings returns the changes that entries call for, the largest first.
func savings(entries []*entry) []Saving {
	var all []Saving
	for _, e := range entries {
		if s, ok := e.saving(); ok {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b Saving) int {
		return cmp.Compare(*cmp.Or(b.Tokens, new(int64)), *cmp.Or(a.Tokens, new(int64)))
	})
	return all
}

func (e *entry) saving() (s Saving, ok bool) {
	s = Saving{Action: LoadOnDemand, Kind: e.kind, Name: e.name, Path: e.path, Tokens: e.item().Tokens}
	sessions, used := len(e.sessions), len(e.usedIn)
	switch {
	case !e.isRemovable() || sessions == 0 || s.Tokens != nil && *s.Tokens == 0:
		return s, false
	case e.kind == saved.Rule:
		s.Reason = "it is in every request; move what few tasks need to a rule with globs, or to a skill"
		return s, e.always && e.size >= largeRule
	case used == 0:
		s.Action, s.Reason = Remove, "never used in "+output.Count(sessions, "session")
		return s, true
	case float64(used) >= seldom*float64(sessions) || e.kind == saved.Subagent: // no agent loads those on demand
		return s, false
	}
	how := "set " + source.ManualKey + ": true, and call it by name"
	if e.kind == saved.Server {
		how = "switch it on only for those"
	}
	if s.Reason = fmt.Sprintf("used in %d of %d sessions; %s", used, sessions, how); s.Tokens != nil {
		*s.Tokens -= *s.Tokens * int64(used) / int64(sessions)
	}
	return s, true
}

// isRemovable tells the user's own from what is built into a client or is already gone.
// Servers and the things named PLUGIN:NAME can be the user's without a file that agentrig reads.
func (e *entry) isRemovable() bool {
	return e.path != "" || e.current && (e.kind == saved.Server || e.kind != saved.Rule && strings.Contains(e.name, ":"))
}
