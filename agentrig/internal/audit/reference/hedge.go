package reference

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The words with which people name a thing that need not exist.
var (
	asExample = words(`e\.g|eg|examples?|such as|like|for instance`, `例如|示例|예시`)
	asAbsent  = words(`never|not|no|don['’]t|doesn['’]t|avoid|instead|wrong|bad|incorrect|`+
		`removed|deleted|renamed|moved|former(?:ly)?|previously|old|legacy|deprecated|was|were|`+
		`planned|future|proposed|would|todo|if (?:present|available|defined|it exists)|upstream|sibling|repo['’]s`,
		`❌|不要|禁止`)
	asMadeLater = words(`creat(?:e|es|ed|ing)|add(?:s|ing)?|new|generat(?:e|es|ed|ing)|writ(?:e|es|ten)|sav(?:e|es|ed)|`+
		`outputs?|produce[sd]?|emit(?:s|ted)?|if|will|optional(?:ly)?|(?:git-?)?ignored|untracked|branch(?:es)?`,
		`创建|新建|生成|생성|作成`)
)

// longestContext is how much of a line is searched for such words.
const longestContext = 1000

// A hedge is a set of such words.
type hedge struct{ pattern func() *regexp.Regexp }

// words matches whole words, or parts of a script that has no spaces between them.
func words(whole, anywhere string) *hedge {
	return &hedge{
		sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:` + whole + `)\b|` + anywhere) }),
	}
}

// searches remembers which lines hold which hedges. Any number of mentions can
// share a line or a heading, and each would otherwise search it again.
type searches map[search]bool

type search struct {
	hedge *hedge
	text  string
}

func (s searches) finds(h *hedge, text string) bool {
	key := search{h, text[:min(len(text), longestContext)]}
	found, known := s[key]
	if !known {
		found = h.pattern().MatchString(key.text)
		s[key] = found
	}
	return found
}

// Hedged reports whether the words around the mention excuse its absence: an
// example excuses anything, a denial a path or command, and talk of making files a path.
func (m Mention) Hedged() bool {
	says := func(h *hedge) bool {
		return slices.ContainsFunc(m.context[:], func(text string) bool { return m.searches.finds(h, text) })
	}
	switch m.Kind {
	case Path:
		return says(asExample) || says(asAbsent) || says(asMadeLater)
	case Command:
		return says(asExample) || says(asAbsent)
	default:
		return m.searches.finds(asExample, m.context[0])
	}
}

// surroundings returns the line's own words, then its context.
func (l line) surroundings() [4]string {
	own := l.text
	if l.shell {
		_, own, _ = strings.Cut(l.text, " #")
	}
	return [4]string{own, l.context[0], l.context[1], l.context[2]}
}
