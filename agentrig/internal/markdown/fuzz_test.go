package markdown

import (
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
