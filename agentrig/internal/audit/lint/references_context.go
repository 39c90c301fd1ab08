package lint

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The words with which people name a thing that need not exist.
var (
	asExample = words(`e\.g|eg|examples?|such as|like|for instance|ejemplo|exempl(?:os?|es?)|beispiel`, `例如|示例|예시`)
	asAbsent  = words(`never|not|no|don['’]t|doesn['’]t|avoid|instead|wrong|bad|incorrect|`+
		`removed|deleted|renamed|replaced|moved|former(?:ly)?|previously|old|legacy|deprecated|was|were|`+
		`planned|coming soon|future|proposed|would|todo|upstream|sibling|repo['’]s|`+
		`(?:if|when|where) (?:present|available|defined|configured|installed|applicable|any|(?:it )?exists)|or equivalent`,
		`❌|不要|禁止`)
	asMadeLater = words(`creat(?:e|es|ed|ing)|add(?:s|ing)?|new|generat(?:e|es|ed|ing)|writ(?:e|es|ten)|sav(?:e|es|ed)|`+
		`outputs?|produce[sd]?|emit(?:s|ted)?|if|will|optional(?:ly)?|(?:git-?)?ignored|untracked|branch(?:es)?|`+
		`exists|cr[ée]er|cr[ei]ar?|crie|erstellen?|stored?|sauvegarder|stock[ée]s|guardar?|salvar|speichern`,
		`创建|新建|生成|생성|作成`)
)

var inOtherScript = &wordSet{sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Thai}]`)
})}

// longestContext is how much of a line is searched for such words.
const longestContext = 1000

// A wordSet is a set of such words.
type wordSet struct{ pattern func() *regexp.Regexp }

// words matches whole words, or parts of a script that has no spaces between them.
func words(whole, anywhere string) *wordSet {
	return &wordSet{
		sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:` + whole + `)\b|` + anywhere) }),
	}
}

// searches remembers which lines hold which word sets. Any number of references can
// share a line or a heading, and each would otherwise search it again.
type searches map[search]bool

type search struct {
	wordSet *wordSet
	text    string
}

func (s searches) finds(set *wordSet, text string) bool {
	key := search{set, text[:min(len(text), longestContext)]}
	found, known := s[key]
	if !known {
		found = set.pattern().MatchString(key.text)
		s[key] = found
	}
	return found
}

// mayBeAbsent reports whether the words around the reference excuse its absence: an
// example excuses anything, a denial a path or command, and talk of making files a path.
func (m reference) mayBeAbsent() bool {
	switch m.Kind {
	case pathReference:
		return m.says(asExample) || m.says(asAbsent) || m.says(asMadeLater)
	case commandReference, installReference:
		return m.says(asExample) || m.says(asAbsent)
	default:
		return m.searches.finds(asExample, m.context[0])
	}
}

func (m reference) says(set *wordSet) bool {
	return slices.ContainsFunc(m.context[:], func(text string) bool { return m.searches.finds(set, text) })
}

// surroundings returns the line's own words, then its context.
func (l line) surroundings() [4]string {
	own := l.text
	if l.shell {
		_, own, _ = strings.Cut(l.text, " #")
	}
	return [4]string{own, l.context[0], l.context[1], l.context[2]}
}
