package markdown

import (
	"strings"
	"testing"
)

func FuzzLinksThatStayAreLeftAlone(f *testing.F) {
	f.Add("[a](b/c%20d.md#e) <img src=\"f\"> @g.md `h/i`\n[j]: ./k\n```\n[l](m)\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		inPlace := func(name string) (string, bool) { return name, true }
		missing := func(string) (string, bool) { return "", false }
		for name, got := range map[string]string{
			"within a folder": Rebase(text, "a", "a", inPlace), "to no known file": Rebase(text, "a", "b/c", missing),
			"with nothing moved": Retarget(text, "a", inPlace),
		} {
			if got != text {
				t.Errorf("%s, %q became %q", name, text, got)
			}
		}
	})
}

func FuzzSpansAddUpToTheLine(f *testing.F) {
	f.Add("\t a `b` `` ` `` \\` ` ` ```c\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		for line := range strings.Lines(text) {
			rest := line
			for span := range Spans(line) {
				if span.Text+span.After != rest || span.Code && !strings.HasSuffix(span.Text, "`") {
					t.Fatalf("%q has the span %+v", line, span)
				}
				rest = span.After
			}
			if rest != "" {
				t.Fatalf("%q lost %q", line, rest)
			}
		}
	})
}
