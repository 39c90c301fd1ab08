package attach

import (
	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
)

// Outcome is what becomes of a mode that matches.
type Outcome string

// The outcomes.
const (
	Inline      Outcome = "inline"       // its text is sent
	ByReference Outcome = "by_reference" // the agent is told to read its file
	Omitted     Outcome = "omitted"      // there was no room even for that
	Vetoed      Outcome = "vetoed"       // the prompt holds one of its excludes
	CoolingDown Outcome = "cooling_down" // it was sent a few prompts ago
)

// Choice is a mode that matches a prompt.
type Choice struct {
	*mode.Mode
	Outcome Outcome
	// Term is the trigger that matched. It is empty if the mode needed none.
	Term string
	// Veto is the term that ruled the mode out.
	Veto string
}

func callsFor(text mode.Text, m *mode.Mode) (term string, ok bool) {
	term, ok = text.First(m.Triggers)
	return term, ok || m.Always
}

// Match returns a choice for each of modes that the prompt calls for, in order.
func Match(text mode.Text, modes []*mode.Mode, cooling journal.Cooldowns) []Choice {
	var choices []Choice
	for _, m := range modes {
		term, ok := callsFor(text, m)
		if !ok {
			continue
		}
		choice := Choice{Mode: m, Outcome: Inline, Term: term}
		if veto, vetoed := text.First(m.Excludes); vetoed {
			choice.Outcome, choice.Veto = Vetoed, veto
		} else if m.Cooldown > 0 && cooling[m.Name] > 0 {
			choice.Outcome = CoolingDown
		}
		choices = append(choices, choice)
	}
	return choices
}
