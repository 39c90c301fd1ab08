// Package glob reads and rewrites the path patterns that scope a rule or a check.
package glob

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The limits on a list. Matching tries each expansion, and Claude Code stops at the same number.
const (
	maxExpansions = 1000
	maxLength     = 1000 // of one pattern, in bytes
)

// The errors for a list that passes a limit.
var (
	ErrTooMany = errors.New("the globs expand to more than the limit of 1000 patterns")
	ErrTooLong = errors.New("a glob is longer than the limit of 1000 bytes")
)

// Check returns an error if a pattern is malformed, or the list passes a limit.
func Check(patterns []string) error {
	if _, err := Expand(patterns); err != nil {
		return err
	}
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid glob", pattern)
		}
	}
	return nil
}

// Split cuts a comma-separated list, leaving commas inside braces and brackets alone.
func Split(list string) []string {
	var patterns []string
	for _, part := range splitOutsideGroups(list) {
		if part = strings.Trim(part, " \t\n\"'"); part != "" {
			patterns = append(patterns, part)
		}
	}
	return patterns
}

func splitOutsideGroups(s string) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '{', '[':
			depth++
		case '}', ']':
			depth = max(depth-1, 0)
		case ',':
			if depth == 0 {
				parts = append(parts, s[start:i])
				start = i + 1
			}
		}
	}
	return append(parts, s[start:])
}

// Expand replaces each pattern that has braces by its alternatives, for agents
// that cut their list at every comma.
func Expand(patterns []string) ([]string, error) {
	var done []string
	pending := slices.Clone(patterns)
	for len(pending) > 0 {
		if len(done)+len(pending) > maxExpansions {
			return nil, ErrTooMany
		}
		pattern := pending[0]
		if len(pattern) > maxLength {
			return nil, ErrTooLong
		}
		open, closed := firstGroup(pattern)
		if open < 0 {
			done, pending = append(done, pattern), pending[1:]
			continue
		}
		alternatives := splitOutsideGroups(pattern[open+1 : closed])
		for i, alternative := range alternatives {
			alternatives[i] = pattern[:open] + strings.TrimSpace(alternative) + pattern[closed+1:]
		}
		pending = slices.Replace(pending, 0, 1, alternatives...)
	}
	return done, nil
}

// firstGroup returns the offsets of the first outermost pair of braces, or -1.
func firstGroup(s string) (open, closed int) {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '{':
			if depth++; depth == 1 {
				open = i
			}
		case s[i] == '}' && depth > 0:
			if depth--; depth == 0 {
				return open, i
			}
		}
	}
	return -1, -1
}

// Same reports whether two lists name the same patterns, however they are ordered or grouped.
func Same(a, b []string) bool {
	return slices.Equal(canonical(a), canonical(b))
}

func canonical(patterns []string) []string {
	expanded, err := Expand(patterns)
	if err != nil {
		return patterns
	}
	slices.Sort(expanded)
	return slices.Compact(expanded)
}

// Everything reports whether the list selects every file.
func Everything(patterns []string) bool {
	return (slices.Contains(patterns, "**") || slices.Contains(patterns, "**/*")) &&
		!slices.ContainsFunc(patterns, Negated)
}

// Negated reports whether a pattern excludes files.
func Negated(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// Match reports whether the list selects a slash-separated path. A later pattern overrules an earlier one.
func Match(patterns []string, path string) bool {
	selected := false
	for _, pattern := range patterns {
		if ok, _ := doublestar.Match(rooted(pattern), path); ok {
			selected = !Negated(pattern)
		}
	}
	return selected
}

// Under returns patterns that were relative to dir as patterns relative to the root.
func Under(dir string, patterns []string) []string {
	moved := make([]string, len(patterns))
	for i, pattern := range patterns {
		moved[i] = rooted(pattern)
		if !strings.HasPrefix(moved[i], dir+"/") {
			moved[i] = Escape(dir) + "/" + moved[i]
		}
		if Negated(pattern) {
			moved[i] = "!" + moved[i]
		}
	}
	return moved
}

// Escape returns a pattern that matches only the given path.
func Escape(path string) string {
	return strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`).Replace(path)
}

// rooted drops a pattern's sign and leading "./" or "/", and reads "dir/" as all below it.
func rooted(pattern string) string {
	pattern = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(pattern, "!"), "./"), "/")
	if strings.HasSuffix(pattern, "/") {
		return pattern + "**"
	}
	return pattern
}
