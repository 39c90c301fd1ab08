package match

import (
	"fmt"
	"slices"
	"strings"
)

// These bound the work that one term can cause on a prompt.
const (
	maxGaps        = 3
	maxPatterns    = 100
	maxPatternSize = 1000
)

// ValidPhrases drops the phrases that cannot be used, and says why it dropped the last.
func ValidPhrases(phrases []string) (valid []string, err error) {
	valid = slices.DeleteFunc(phrases, func(phrase string) bool {
		switch gaps := strings.Count(phrase, "*"); {
		case gaps > maxGaps:
			err = fmt.Errorf("%q has more than the limit of %d *s", phrase, maxGaps)
		case phrase == "*" || strings.HasPrefix(phrase, "* "):
			err = fmt.Errorf("%q must start with a word", phrase)
		default:
			return false
		}
		return true
	})
	return valid, err
}

// ValidPatterns returns none if they are past a limit. It compiles none, and so does not check their syntax.
func ValidPatterns(patterns []string) ([]string, error) {
	if len(patterns) > maxPatterns ||
		slices.ContainsFunc(patterns, func(p string) bool { return len(p) > maxPatternSize }) {
		return nil, fmt.Errorf("the limit is %d patterns of %d bytes each", maxPatterns, maxPatternSize)
	}
	return patterns, nil
}
