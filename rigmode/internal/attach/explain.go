package attach

import (
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/agent"
)

// Explanation is what the hook would do with a prompt. Sizes are in the limit's unit.
type Explanation struct {
	Agent string      `json:"agent"`
	Limit agent.Limit `json:"limit"`
	// Ignored marks a prompt in which a person wrote nothing.
	Ignored bool            `json:"ignored"`
	Modes   []ExplainedMode `json:"modes"`
	// Marker is the one that makes the prompt a pushback.
	Marker *string `json:"marker"`
	Size   int     `json:"size"`
	Text   string  `json:"text"`
}

// ExplainedMode is a [Choice] with its size.
type ExplainedMode struct {
	*mode.Mode
	Outcome Outcome `json:"outcome"`
	Term    *string `json:"term"`
	// Key names the list that Term is from.
	Key  *string `json:"key"`
	Veto *string `json:"veto"`
	// Winner is the mode of its group that matches better.
	Winner *string `json:"outranked_by"`
	Size   int     `json:"size"`
}

// Explain does what [Run] does with a conversation's first prompt, short of replying and recording.
func Explain(prompt string, a *agent.Agent, modes []*mode.Mode, markers *match.Terms) Explanation {
	prompt = hook.Typed(prompt)
	limit := a.Hooks.Prompt.Limit
	e := Explanation{Agent: a.ID, Limit: limit, Ignored: prompt == ""}
	if e.Ignored {
		return e
	}
	text := match.NewPrompt(prompt)
	plan := NewPlan(Match(text, modes, nil), limit)
	for _, c := range plan.Choices {
		e.Modes = append(e.Modes, ExplainedMode{
			Mode: c.Mode, Outcome: c.Outcome, Term: journal.Nullable(c.Term), Key: journal.Nullable(string(c.Key)),
			Veto: journal.Nullable(c.Veto), Winner: journal.Nullable(c.Winner), Size: limit.Size(c.Body),
		})
	}
	marker, _ := FindMarker(text, markers)
	e.Marker, e.Size, e.Text = journal.Nullable(marker), limit.Size(plan.Text), plan.Text
	return e
}
