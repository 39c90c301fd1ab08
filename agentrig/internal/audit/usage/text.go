package usage

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/rigkit-dev/rigkit/shared/output"
)

// Totals returns the report's first sentence.
func (r *Report) Totals() string {
	if r.Sessions == 0 {
		return "No saved session was found."
	}
	t := r.Tokens
	return fmt.Sprintf("%s made %s. Tokens: %s input, %s read from cache, %s written to cache, %s output, %s reasoning.",
		output.Count(r.Sessions, "session"), output.Count(r.Requests, "request"),
		short(t.Input), short(t.CacheRead), short(t.CacheWrite), short(t.Output), short(t.Reasoning))
}

// Legend returns a sentence for each mark that the items have, and for what was skipped.
func (r *Report) Legend() []string {
	var notes []string
	items := slices.Concat(r.Skills, r.Servers, r.Subagents, r.Commands, r.Rules)
	if slices.ContainsFunc(items, func(i Item) bool { return i.Estimated }) {
		notes = append(notes, "~ Estimated: the text's size, times the requests that carried it. Most are cached reads.")
	}
	if slices.ContainsFunc(items, func(i Item) bool { return i.Assumed }) {
		notes = append(notes, "* Assumed from today's files, where a transcript does not list what it carried.")
	}
	if slices.ContainsFunc(items, func(i Item) bool { return i.Path == "" }) {
		notes = append(notes, "What has no file is built into its agent, comes from a plugin, or is gone.")
	}
	return append(notes, r.Notes()...)
}

// SessionsText returns Sessions, marked if it is assumed.
func (i Item) SessionsText() string {
	if i.Assumed {
		return strconv.Itoa(i.Sessions) + "*"
	}
	return strconv.Itoa(i.Sessions)
}

// CallsText returns Calls, or a dash.
func (i Item) CallsText() string {
	if i.Calls == nil {
		return "-"
	}
	return strconv.Itoa(*i.Calls)
}

// TokensText returns Tokens, marked as an estimate.
func (i Item) TokensText() string { return estimate(i.Tokens) }

// TokensText returns Tokens, marked as an estimate.
func (s Saving) TokensText() string { return estimate(s.Tokens) }

// Change says what to do, and where.
func (s Saving) Change() string {
	what := string(s.Kind) + " " + s.Name
	if s.Path != "" && s.Path != s.Name {
		what += " (" + s.Path + ")"
	}
	if s.Action == Remove {
		return "remove " + what
	}
	return "load " + what + " on demand"
}

func estimate(tokens *int64) string {
	switch {
	case tokens == nil:
		return "unknown"
	case *tokens == 0:
		return "0"
	}
	return "~" + short(*tokens)
}

// short writes a count with about three digits.
func short(count int64) string {
	value, unit := float64(count), ""
	for _, larger := range []string{"k", "M", "B"} {
		if value >= 999.5 {
			value, unit = value/1000, larger
		}
	}
	if unit == "" || value >= 99.95 {
		return fmt.Sprintf("%.0f%s", value, unit)
	}
	return fmt.Sprintf("%.1f%s", value, unit)
}
