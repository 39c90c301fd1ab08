package mine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The most lines of real work in an easy task and in a medium one.
const (
	maxEasy   = 10
	maxMedium = 60
)

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// boilerplate matches a line, without its literals' content, that takes no thought: brackets, or an import.
var boilerplate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s(){}\[\],;]*$|^\s*(?:import|package|use|from \S+ import)\s[^;]*;?\s*$|\bfrom ["']{2};?\s*$`)
})

func withoutBoilerplate(lines []line) []line {
	return slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
		goImport := strings.TrimSpace(l.bare) == `""` && !strings.Contains(l.texts[0], " ")
		return l.opener == "" && (goImport || boilerplate().MatchString(l.bare))
	})
}

// An effort is what is left of a change without comments, layout, moved lines and renaming.
type effort struct {
	added, removed []line
	// renamed maps old names to new ones.
	renamed map[string]string
}

func (c *candidate) effort() effort {
	code, tests := c.edits()
	whole := effort{added: withoutBoilerplate(code.added), removed: withoutBoilerplate(code.removed)}
	// Calling another function looks just like a rename, but then the tests do not follow suit.
	gone, come, known := wordsOf(tests.removed), wordsOf(tests.added), wordsOf(code.before)
	followed := func(was, now string) bool { return gone[was] && come[now] }
	staying := wordsOf(whole.added)
	rest := whole.withoutRenames(func(was, now string) bool {
		// A name that the code already has may take over from another that goes, in more places than a fix would touch.
		return !known[now] || len(whole.added) > 2 && followed(was, now) && (!staying[was] || !come[was])
	})
	for was, now := range rest.renamed {
		if followed(was, now) {
			return rest
		}
	}
	return whole
}

// withoutRenames takes out the pairs of lines that differ only in names, where allowed accepts each.
func (e effort) withoutRenames(allowed func(was, now string) bool) effort {
	rest := effort{removed: slices.Clone(e.removed), renamed: map[string]string{}}
	isName := func(token string) bool { return strings.ContainsFunc(token, unicode.IsLetter) }
	var old [][]string
	for _, l := range e.removed {
		old = append(old, tokens(l.code))
	}
	for _, l := range e.added {
		now, found := tokens(l.code), map[string]string{}
		i := slices.IndexFunc(old, func(was []string) bool {
			clear(found)
			return slices.EqualFunc(was, now, func(a, b string) bool {
				if a != b {
					found[a] = b
				}
				return a == b || isName(a) && isName(b) && allowed(a, b) && cmp.Or(rest.renamed[a], b) == b
			}) && len(found) > 0
		})
		if i < 0 {
			rest.added = append(rest.added, l)
			continue
		}
		maps.Copy(rest.renamed, found)
		old, rest.removed = slices.Delete(old, i, i+1), slices.Delete(rest.removed, i, i+1)
	}
	return rest
}

// size counts a line that is repeated once, and a rewritten line once. Deleting is less work than writing.
func (e effort) size() int {
	distinct := func(lines []line) int {
		keys := map[string]bool{}
		for _, l := range lines {
			keys[l.key()] = true
		}
		return len(keys)
	}
	added, removed := distinct(e.added), distinct(e.removed)
	return added + (max(0, removed-added)+3)/4
}

func (c *candidate) difficulty() descriptor.Difficulty {
	switch size := c.effort().size(); {
	case size <= maxEasy:
		return "easy"
	case size <= maxMedium:
		return "medium"
	default:
		return "hard"
	}
}

// checkWorthRunning rejects a change that a fair prompt would have to spell out in whole.
func (c *candidate) checkWorthRunning() error {
	e := c.effort()
	if len(e.added)+len(e.removed) == 0 && len(e.renamed) > 0 {
		was := slices.Min(slices.Collect(maps.Keys(e.renamed)))
		return reject(Trivial, "it only renames, such as %s to %s", was, e.renamed[was])
	}
	isNewFile := func(f workspace.Change) bool { return f.Old == nil && !demands().sample.MatchString(f.Path) }
	if len(e.added)+len(e.removed) == 0 && slices.ContainsFunc(c.code, isNewFile) {
		return reject(Trivial, "it only moves code to a new file")
	}
	bare := func(lines []line) (all []string) {
		for _, l := range lines {
			all = append(all, withoutSpace(l.bare))
		}
		return slices.Sorted(slices.Values(all))
	}
	demanded := c.demandedTexts()
	isDictated := func(l line) bool {
		return slices.ContainsFunc(l.texts, func(text string) bool { return slices.Contains(demanded, text) })
	}
	if len(e.added) > 0 && slices.Equal(bare(e.added), bare(e.removed)) &&
		!slices.ContainsFunc(e.added, func(l line) bool { return !isDictated(l) }) {
		return reject(Trivial, "it only rewords a text, which the prompt would have to give")
	}
	return nil
}
