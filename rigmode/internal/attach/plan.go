package attach

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Plan is the reply to one prompt.
type Plan struct {
	Choices []Choice
	// Text is within the agent's limit. It is empty if no mode attaches.
	Text string
}

// NewPlan fits the choices that attach into limit, changing the outcome of
// those that cannot be sent whole.
func NewPlan(choices []Choice, limit agent.Limit) Plan {
	var attaching []*Choice
	for i := range choices {
		if choices[i].Outcome == Inline {
			attaching = append(attaching, &choices[i])
		}
	}
	plan := Plan{Choices: choices}
	if len(attaching) > 0 {
		fit(attaching, limit)
		plan.Text = plan.compose()
	}
	return plan
}

// fit first sets aside the least room that each mode needs, so that none is
// crowded out by another's text, and then sends whole each one that has room.
func fit(choices []*Choice, limit agent.Limit) {
	room := limit.Max - limit.Size(opening(nil))
	whole, least := make([]int, len(choices)), make([]int, len(choices))
	for i, c := range choices {
		listed := limit.Size(c.Name + nameSeparator)
		whole[i] = listed + limit.Size(heading(c)) + limit.Size(c.Body)
		least[i] = min(whole[i], listed+limit.Size(reference(c)))
		room -= least[i]
	}
	if room < 0 {
		room -= limit.Size(omission(len(choices)))
	}
	kept := len(choices)
	for ; room < 0 && kept > 0; kept-- {
		choices[kept-1].Outcome = Omitted
		room += least[kept-1]
	}
	for i, c := range choices[:kept] {
		if more := whole[i] - least[i]; more <= room {
			room -= more
		} else {
			c.Outcome = ByReference
		}
	}
}

func (p Plan) compose() string {
	parts := []string{opening(p.Names(Inline, ByReference))}
	var references []string
	for _, c := range p.Choices {
		switch c.Outcome {
		case Inline:
			parts = append(parts, heading(&c), c.Body)
		case ByReference:
			references = append(references, reference(&c))
		default:
		}
	}
	if omitted := len(p.Names(Omitted)); omitted > 0 {
		references = append(references, omission(omitted))
	}
	return strings.Join(append(parts, references...), "")
}

const nameSeparator = ", "

func opening(names []string) string {
	return "Work modes for this prompt: " + strings.Join(names, nameSeparator) +
		". All of them apply. Subagents do not see this text, so pass on to them what their task needs."
}

func heading(c *Choice) string { return "\n\n# Mode: " + c.Name + "\n\n" }

func reference(c *Choice) string {
	return "\n\n# Mode: " + c.Name + " did not fit here. Before you start, read " + output.CleanLine(c.Path)
}

func omission(count int) string {
	return "\n\n# No room for " + strconv.Itoa(count) + ` more. Tell the user, who can run "rigmode check".`
}

// Names returns the modes that have one of the outcomes. It is never nil.
func (p Plan) Names(outcomes ...Outcome) []string {
	names := []string{}
	for _, c := range p.Choices {
		if slices.Contains(outcomes, c.Outcome) {
			names = append(names, c.Name)
		}
	}
	return names
}

// IsSent reports whether the agent gets the mode, whole or by its path.
func (c Choice) IsSent() bool { return c.Outcome == Inline || c.Outcome == ByReference }

// terms returns, by mode, the term for which it is sent.
func (p Plan) terms() map[string]string {
	terms := map[string]string{}
	for _, c := range p.Choices {
		if c.IsSent() && c.Term != "" {
			terms[c.Name] = c.Term
		}
	}
	return terms
}

// Cooldowns returns those that the reply starts. One of no prompts still ends the others of its group.
func (p Plan) Cooldowns() journal.Cooldowns {
	started := journal.Cooldowns{}
	for _, c := range p.Choices {
		if c.IsSent() && (c.Cooldown > 0 || c.Group != "") {
			started[c.Name] = journal.Cooldown{Left: c.Cooldown, Group: c.Group}
		}
	}
	return started
}
