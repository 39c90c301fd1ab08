package lint

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

// The shortcuts in Match must never change its answer.
func TestMatchAgreesWithTryingEveryFile(t *testing.T) {
	paths := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(steps []string) string {
			return strings.Join(steps, "/")
		})
	}
	rapid.Check(t, func(t *rapid.T) {
		tree := &fileTree{Files: rapid.SliceOfN(paths("a", "ab", "a.go", "b"), 0, 8).Draw(t, "files")}
		slices.Sort(tree.Files)
		pattern := paths("a", "b", "*", "**", "*.go", "a*", "?b", "[ab]", `a\.go`).Draw(t, "pattern")
		want := slices.ContainsFunc(tree.Files, func(file string) bool {
			return doublestar.MatchUnvalidated(pattern, file)
		})
		if got := tree.Match(pattern); (got != "") != want {
			t.Fatalf("got %q, want a match: %v", got, want)
		}
	})
}
