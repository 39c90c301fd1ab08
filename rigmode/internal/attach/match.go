package attach

import (
	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
)

// Outcome is what becomes of a mode that matches.
type Outcome string

// The outcomes.
const (
	Inline      Outcome = "inline"       // its text is sent
	ByReference Outcome = "by_reference" // the agent is told to read its file
	Omitted     Outcome = "omitted"      // there was no room even for that
	Vetoed      Outcome = "vetoed"       // the prompt holds one of its vetoes
	Outranked   Outcome = "outranked"    // another of its group matches better
	CoolingDown Outcome = "cooling_down" // it was sent a few prompts ago
)

// Choice is a mode that matches a prompt.
type Choice struct {
	*mode.Mode
	// Hit is empty if the mode needed no term.
	match.Hit
	Outcome Outcome
	// Veto is the term that ruled the mode out.
	Veto string
	// Winner names the mode that outranked it.
	Winner string
}

// Applies reports whether the mode is one for the prompt, whether or not its text is sent again.
func (c Choice) Applies() bool { return c.Outcome != Vetoed && c.Outcome != Outranked }

// A matcher looks for each mode's terms once, though the hook asks while it loads and again after.
type matcher struct {
	prompt *match.Prompt
	hits   map[*mode.Mode]match.Hit
}

func newMatcher(prompt *match.Prompt) matcher { return matcher{prompt, map[*mode.Mode]match.Hit{}} }

func (mr matcher) callsFor(m *mode.Mode) bool {
	if _, known := mr.hits[m]; known {
		return true
	}
	hit, ok := mr.prompt.Find(&m.Terms)
	if ok || m.Always {
		mr.hits[m] = hit
	}
	return ok || m.Always
}

// Match returns a choice for each of modes that the prompt calls for, in order.
func Match(prompt *match.Prompt, modes []*mode.Mode, cooling journal.Cooldowns) []Choice {
	return newMatcher(prompt).choose(modes, cooling)
}

func (mr matcher) choose(modes []*mode.Mode, cooling journal.Cooldowns) []Choice {
	var choices []Choice
	for _, m := range modes {
		if !mr.callsFor(m) {
			continue
		}
		choice := Choice{Mode: m, Hit: mr.hits[m], Outcome: Inline}
		if veto, vetoed := mr.prompt.Veto(&m.Terms); vetoed {
			choice.Outcome, choice.Veto = Vetoed, veto
		} else if m.Cooldown > 0 && cooling[m.Name].Left > 0 {
			choice.Outcome = CoolingDown
		}
		choices = append(choices, choice)
	}
	mr.keepBestOfGroups(choices)
	return choices
}

// keepBestOfGroups lets a mode win though it is cooling down, since its rival would contradict it.
func (mr matcher) keepBestOfGroups(choices []Choice) {
	winners := map[string]*Choice{}
	for i := range choices {
		c := &choices[i]
		if c.Group == "" || !c.Applies() {
			continue
		}
		c.Hit = mr.prompt.Rank(&c.Terms, c.Hit)
		if best := winners[c.Group]; best == nil || c.Beats(best.Hit) {
			winners[c.Group] = c
		}
	}
	for i := range choices {
		if c := &choices[i]; c.Group != "" && c.Applies() && winners[c.Group] != c {
			c.Outcome, c.Winner = Outranked, winners[c.Group].Name
		}
	}
}
