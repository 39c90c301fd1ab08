package frontmatter

import (
	"slices"
	"testing"
)

func FuzzPlainItems(f *testing.F) {
	for _, lines := range []string{"  a, that's it,\n\n  b\n", "  - a, b\n  - c\n", "- a\nb\n", "-a\n- b", "a, 'b, c'", "null\n"} {
		f.Add(lines)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		got, ok := plainItems(lines)
		if want := (Field{nested: lines}).anyList(); ok && !slices.Equal(got, want) {
			t.Errorf("%q reads as %q, want %q", lines, got, want)
		}
	})
}
