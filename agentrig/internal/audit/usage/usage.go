// Package usage works out, from the transcripts that agents save, what each skill, server,
// subagent, command and rule has cost, and how often it was used.
package usage

import (
	"context"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// A Report is the usage of one repository, or of all.
type Report struct {
	Since *time.Time `json:"since"`
	saved.Summary
	Requests int `json:"requests"`
	// Tokens is what the providers counted.
	Tokens transcript.Usage `json:"tokens"`

	Skills    []Item `json:"skills"`
	Servers   []Item `json:"servers"`
	Subagents []Item `json:"subagents"`
	Commands  []Item `json:"commands"`
	Rules     []Item `json:"rules"`

	Savings []Saving `json:"savings"`
}

// An Item is one thing that was offered to an agent.
type Item struct {
	Name string `json:"name"`
	// Path is the file that defines it. There is none for what is built in, comes from a plugin, or is gone.
	Path string `json:"path,omitempty"`
	// Sessions counts those that carried it or used it.
	Sessions int `json:"sessions"`
	// Calls is nil if no transcript would show a use, as of a rule that is always loaded.
	Calls *int `json:"calls"`
	// Tokens is its size times the requests that carried it, and nil if its size is unknown.
	Tokens *int64 `json:"tokens"`
	// Estimated is set if Tokens comes from a length of text, as no provider counts the parts of a prompt.
	Estimated bool `json:"estimated"`
	// Assumed is set if some transcripts do not say what they carried, so that today's files stood in.
	Assumed bool `json:"assumed"`
}

// A Section is the items of one kind, the dearest first.
type Section struct {
	Title string
	Items []Item
}

// Sections returns the kinds that have items.
func (r *Report) Sections() []Section {
	var sections []Section
	for _, s := range []Section{
		{"Skill", r.Skills}, {"MCP server", r.Servers}, {"Subagent", r.Subagents}, {"Command", r.Commands},
		{"Rule", r.Rules},
	} {
		if len(s.Items) > 0 {
			sections = append(sections, s)
		}
	}
	return sections
}

// Measure reads the sessions that q chooses. The names in the report are screened for secrets.
func Measure(ctx context.Context, q saved.Query) (*Report, error) {
	t := newTally(q)
	summary, err := saved.Read(ctx, q, t.add)
	if err != nil {
		return nil, err
	}
	r := &Report{Summary: summary, Requests: t.requests, Tokens: t.tokens}
	if !q.Since.IsZero() {
		r.Since = &q.Since
	}
	screen := redact.ForEnvironment()
	for i, what := range r.LeftOut {
		r.LeftOut[i] = screen.String(what, redact.Counts{})
	}
	lists := map[saved.Kind]*[]Item{
		saved.Skill: &r.Skills, saved.Server: &r.Servers, saved.Subagent: &r.Subagents, saved.Command: &r.Commands,
		saved.Rule: &r.Rules,
	}
	entries := t.finish()
	for _, e := range entries {
		e.name, e.path = screen.String(e.name, redact.Counts{}), screen.String(e.path, redact.Counts{})
		*lists[e.kind] = append(*lists[e.kind], e.item())
	}
	r.Savings = savings(entries)
	return r, nil
}
