package glob

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// MatchesAny reports whether a path matches one of the globs. A folder's name stands for all that it holds.
func MatchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(pattern string) bool {
		pattern = path.Clean(pattern)
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
