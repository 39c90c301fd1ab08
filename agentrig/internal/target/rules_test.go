package target

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
)

func TestEachFormReadsBackWhatItWrote(t *testing.T) {
	for _, a := range All {
		for _, activation := range []source.Activation{source.Files, source.Auto, source.Manual} {
			if !a.Rules.Expresses(activation) {
				continue
			}
			rule := source.Rule{Name: "r", Description: `Say "no": #1`, Globs: []string{
				"**/*.{ts,tsx}", "a b/*",
			}, Activation: activation}
			got, err := source.ParseRule("r", a.Rules.FrontMatter(&rule), a.Rules.Reading)
			if err != nil || !rule.SameScope(got) {
				t.Errorf("%s, %s: read back as %+v, %v", a.ID, activation, got, err)
			}
		}
	}
}

// FuzzAnImportedRuleKeepsItsScope follows a Cursor rule into the sources.
func FuzzAnImportedRuleKeepsItsScope(f *testing.F) {
	f.Add("---\ndescription: a: b\nglobs: **/*.{ts,tsx}, x\nalwaysApply: false\nother:\n  - 1\n---\nbody")
	f.Add("---\n---\n---\na: b\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := source.ParseRule("r", text, agent.Cursor.Rules.Reading)
		if err != nil || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			return
		}
		got, err := source.ParseRule("r", rule.Text(), agent.Reading{})
		if err != nil || !rule.SameScope(got) || got.Body != rule.Body {
			t.Errorf("%+v\nbecame %q\nand then %+v, %v", rule, rule.Text(), got, err)
		}
	})
}
