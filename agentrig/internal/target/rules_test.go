package target

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

func TestEachFormReadsBackWhatItWrote(t *testing.T) {
	for _, agent := range All {
		for _, activation := range allActivations {
			if !agent.Rules.Expresses(activation) {
				continue
			}
			rule := source.Rule{Name: "r", Description: `Say "no": #1`, Globs: []string{
				"**/*.{ts,tsx}", "a b/*",
			}, Activation: activation}
			got, err := source.ParseRule("r", agent.Rules.Header(&rule), agent.Rules.Reading)
			if err != nil || !rule.SameScope(got) {
				t.Errorf("%s, %s: read back as %+v, %v", agent.ID, activation, got, err)
			}
		}
	}
}

// FuzzAnImportedRuleKeepsItsScope follows a Cursor rule into the sources.
func FuzzAnImportedRuleKeepsItsScope(f *testing.F) {
	f.Add("---\ndescription: a: b\nglobs: **/*.{ts,tsx}, x\nalwaysApply: false\nother:\n  - 1\n---\nbody")
	f.Add("---\n---\n---\na: b\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := source.ParseRule("r", text, cursorRules.Reading)
		if err != nil || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			return
		}
		got, err := source.ParseRule("r", rule.Text(), source.Reading{})
		if err != nil || !rule.SameScope(got) || got.Body != rule.Body {
			t.Errorf("%+v\nbecame %q\nand then %+v, %v", rule, rule.Text(), got, err)
		}
	})
}
