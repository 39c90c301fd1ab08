package plugin

import (
	"html"
	"regexp"
	"strings"
	"sync"
)

const (
	// passageWords is enough to be no chance, and to hold a changed word with its neighbours.
	passageWords = 6
	// mostPassages is how many passages stand for what is one text's own.
	mostPassages = 16
)

// Agents drop comments and replace imports.
var (
	comment   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->`) })
	rewritten = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(comment().String() + `|@\S+`) })
)

// words splits a text in a way that wrapping and escaping do not change.
func words(text string) []string {
	return strings.Fields(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>&"'\`, r) {
			return ' '
		}
		return r
	}, html.UnescapeString(text)))
}

// spaced puts a space around each word, so that only whole words match.
func spaced(words []string) string { return " " + strings.Join(words, " ") + " " }

// passages returns each run of passageWords words, or all the words if there are fewer.
func passages(text string) (all []string) {
	w := words(text)
	if len(w) > 0 && len(w) < passageWords {
		return []string{spaced(w)}
	}
	line, start := spaced(w), 0
	for i := 0; i+passageWords <= len(w); i++ {
		end := start + 1
		for _, word := range w[i : i+passageWords] {
			end += len(word) + 1
		}
		all, start = append(all, line[start:end]), start+len(w[i])+1
	}
	return all
}

// A wording is what some texts say, for finding what another adds to them.
type wording struct {
	passages map[string]bool
	spaced   string
}

func wordingOf(texts ...string) wording {
	w := wording{passages: map[string]bool{}}
	var whole strings.Builder
	for _, text := range texts {
		forms := []string{text}
		if bare := comment().ReplaceAllString(text, ""); bare != text {
			forms = append(forms, bare)
		}
		for _, form := range forms {
			whole.WriteString(spaced(words(form)))
			for _, passage := range passages(form) {
				w.passages[passage] = true
			}
		}
	}
	w.spaced = whole.String()
	return w
}

func (w wording) holds(passage string) bool {
	short := strings.Count(passage, " ") <= passageWords
	return w.passages[passage] || short && strings.Contains(w.spaced, passage)
}

// contrast returns passages of text that w lacks, from its start to its end,
// and says whether the two have any in common.
func (w wording) contrast(text string) (own []string, overlap bool) {
	var all []string
	for _, stretch := range rewritten().Split(text, -1) {
		for _, passage := range passages(stretch) {
			if w.holds(passage) {
				overlap = true
			} else {
				all = append(all, passage)
			}
		}
	}
	n := min(len(all), mostPassages)
	for i := range n {
		own = append(own, all[i*len(all)/n])
	}
	return own, overlap
}
