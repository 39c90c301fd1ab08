package plugin

import (
	"strings"
	"testing"
)

var sectioned = map[string]string{
	"# Shop\n\n## Build\nmake\n### Fast\nninja\n## Test\ngo test\n": "Shop (fixed)|Build|Test",
	"Hello.\n# One\n```\n# no\n```\n# Two #\n<!--\n# no\n-->\n":     "introduction|One|Two",
	"---\ntitle: x\n---\nOne\n---\ntext\n\nTwo\n---\n> ## no\n":     "introduction|One|Two",
	"\n## One\n### Inner\ntext\n## Two\ntext":                       "One|Two",
	"No headings.\n": "introduction",
}

func TestSections(t *testing.T) {
	for text, want := range sectioned {
		parts, err := sections("f", text)
		var names []string
		for _, p := range parts {
			if p.Fixed {
				p.Name += " (fixed)"
			}
			names = append(names, p.Name)
		}
		if got := strings.Join(names, "|"); err != nil || got != want {
			t.Errorf("%q gives %s, %v", text, got, err)
		}
	}
}

func FuzzSectionsLoseNothing(f *testing.F) {
	for text := range sectioned {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parts, err := sections("f", text)
		var joined strings.Builder
		for _, p := range parts {
			joined.Write(p.content["f"].Data)
		}
		if err == nil && strings.TrimSpace(joined.String()) != strings.TrimSpace(text) {
			t.Errorf("%q became %q", text, &joined)
		}
	})
}
