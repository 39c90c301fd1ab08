package check

import (
	"fmt"

	"github.com/rigkit-dev/rigkit/rigmode/internal/attach"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// checkExamples tries each mode's examples and counterexamples, as the first prompt of a conversation.
// Those of an unedited starter are passed over: a user's mode may well be meant to outrank it.
func checkExamples(modes []*mode.Mode) (tried int, findings []finding.Finding) {
	groups := map[string][]*mode.Mode{}
	for _, m := range modes {
		groups[m.Group] = append(groups[m.Group], m)
	}
	for _, m := range modes {
		if len(m.Examples)+len(m.Counterexamples) == 0 || m.IsStarter() {
			continue
		}
		rivals := []*mode.Mode{m}
		if m.Group != "" {
			rivals = groups[m.Group]
		}
		tried += len(m.Examples) + len(m.Counterexamples)
		for _, prompt := range m.Examples {
			if applies, why := try(prompt, m, rivals); !applies {
				findings = append(findings, finding.Error("example_failed",
					"the example %q does not get the mode: %s", prompt, why).
					At(m.Path, 0).WithHint(`change the terms; "rigmode explain PROMPT" shows what matches`))
			}
		}
		for _, prompt := range m.Counterexamples {
			if applies, why := try(prompt, m, rivals); applies {
				findings = append(findings, finding.Error("counterexample_failed",
					"the counterexample %q gets the mode: %s", prompt, why).
					At(m.Path, 0).WithHint(`narrow the term, or add a phrase to "ignores" or "unless"`))
			}
		}
	}
	return tried, findings
}

func try(prompt string, m *mode.Mode, rivals []*mode.Mode) (applies bool, why string) {
	if prompt = hook.Typed(prompt); prompt == "" {
		return false, "it reads as a message that an agent sends itself"
	}
	for _, c := range attach.Match(match.NewPrompt(prompt), rivals, nil) {
		switch {
		case c.Mode != m:
		case c.Outcome == attach.Vetoed:
			return false, fmt.Sprintf("%q vetoes it", c.Veto)
		case c.Outcome == attach.Outranked:
			return false, c.Winner + " matches better"
		case c.Term == "":
			return true, "it always attaches"
		default:
			return true, fmt.Sprintf("%q matches", c.Term)
		}
	}
	return false, "no term matches"
}
