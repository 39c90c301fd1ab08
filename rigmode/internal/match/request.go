package match

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Past longRequest bytes, most of a prompt's prose was pasted. What is asked stands before or after that.
const (
	longRequest = 1200
	keptHead    = 800
	keptTail    = 300
)

// A request is a prompt without its data.
type request struct {
	// text is folded, with one space between words and one newline between lines.
	text string
	// leadEnd is where the person's own words end, and what seems pasted under them begins.
	leadEnd  int
	starts   []int // of the words
	openings []opening
	// initials has the first two bytes of each word, which rules out most terms at a glance.
	initials pairSet
}

func newRequest(prompt string) *request {
	lead, below := splitLead(withoutData(prompt))
	r := &request{text: normalize(lead)}
	r.leadEnd, r.openings = len(r.text), findOpenings(r.text, 0)
	if below = normalize(below); below != "" && !r.asksAboutText() {
		r.text += "\n" + below
		r.openings = append(r.openings, findOpenings(r.text, r.leadEnd+1)...)
	}
	r.starts = make([]int, 0, len(r.text)/4+1)
	for i, c := range r.text {
		if c != ' ' && c != '\n' && isBoundary(r.text, i) {
			r.starts = append(r.starts, i)
			r.initials.add(r.text[i:])
		}
	}
	return r
}

// splitLead parts the request from the prose under it, which follows a colon or makes the prompt long.
func splitLead(prose string) (lead, below string) {
	prose = strings.TrimSpace(prose)
	end := strings.Index(prose, ":\n")
	paragraph := strings.Index(prose, "\n\n")
	switch isLong := len(prose) > longRequest; {
	case end >= 0 && end < keptHead && (paragraph < 0 || end < paragraph):
		end++
	case !isLong:
		return prose, ""
	case paragraph >= 0 && paragraph < keptHead:
		end = paragraph
	default:
		end = len(head(prose))
	}
	if len(prose) <= longRequest {
		return prose[:end], prose[end:]
	}
	return prose[:end], prose[end:max(end, len(head(prose)))] + "\n" + tail(prose)
}

// head cuts between words, or else between characters.
func head(prose string) string {
	if end := strings.LastIndexAny(prose[:keptHead], " \n"); end > keptHead/2 {
		return prose[:end]
	}
	end := keptHead
	for end > 0 && !utf8.RuneStart(prose[end]) {
		end--
	}
	return prose[:end]
}

// tail returns the whole sentences at the end.
func tail(prose string) string {
	end := prose[len(prose)-keptTail:]
	for _, stop := range [...]string{"\n\n", "\n", ". ", "。"} {
		if _, sentences, ok := strings.Cut(end, stop); ok {
			return sentences
		}
	}
	return ""
}

func normalize(prose string) string {
	var text strings.Builder
	text.Grow(len(prose))
	for line := range strings.Lines(prose) {
		separator := "\n"
		for word := range strings.FieldsSeq(fold(line)) {
			if text.Len() == 0 {
				word = commandName(word)
			} else {
				text.WriteString(separator)
			}
			writeWithoutPaths(&text, word)
			separator = " "
		}
	}
	return text.String()
}

// asksAboutText reports a request, such as for a summary, to which the text under it is only material.
func (r *request) asksAboutText() bool {
	for _, o := range r.openings {
		if _, ok := matchPhrase(r.text, o.at, "explain|summarize|summarise|translate|describe|commit", exact); ok {
			return true
		}
	}
	return false
}

func (r *request) hit(key Key, term string, at span) Hit {
	h := Hit{Term: term, Key: key, span: at}
	switch inLead := at.start < r.leadEnd; {
	case key == Openers && inLead:
		h.strength = opens
	case inLead:
		h.strength = mentioned
	case key == Openers:
		h.strength = opensBelow
	default:
		h.strength = mentionedBelow
	}
	return h
}

func (r *request) find(terms *Terms) (best Hit) {
	var ignored []bool
	consider := func(h Hit, start int) {
		if !h.Beats(best) {
			return
		}
		if ignored == nil {
			ignored = r.covered(terms.Ignores)
		}
		if !slices.Contains(ignored[start:h.end], true) {
			best = h
		}
	}
	for _, term := range terms.Openers {
		phrase, initials := r.mayHold(term)
		for i := 0; initials != 0 && i < len(r.openings); i++ {
			o := r.openings[i]
			if end, found := matchPhrase(r.text, o.at, phrase, exact); found {
				consider(r.hit(Openers, term, span{o.clause, end}), o.at)
			}
		}
	}
	if best.strength == opens {
		return best
	}
	for _, term := range terms.Words {
		for at := range r.occurrences(term) {
			consider(r.hit(Words, term, at), at.start)
		}
	}
	for _, term := range terms.Patterns {
		for _, at := range findPattern(r.text, term) {
			consider(r.hit(Patterns, term, span{at[0], at[1]}), at[0])
		}
	}
	return best
}

// covered tells for each byte of the request whether it is within one of phrases.
func (r *request) covered(phrases []string) []bool {
	within := make([]bool, len(r.text))
	for _, phrase := range phrases {
		for at := range r.occurrences(phrase) {
			for i := at.start; i < at.end; i++ {
				within[i] = true
			}
		}
	}
	return within
}

// occurrences yields the places of a phrase, in any of its forms.
func (r *request) occurrences(term string) iter.Seq[span] {
	return func(yield func(span) bool) {
		phrase, initials := r.mayHold(term)
		for i := 0; initials != 0 && i < len(r.starts); i++ {
			start := r.starts[i]
			if initials&initial(r.text[start]) == 0 {
				continue
			}
			if end, found := matchPhrase(r.text, start, phrase, anyForm); found && !yield(span{start, end}) {
				return
			}
		}
	}
}

// mayHold returns the initials of the request's words that begin as the term does. If there are
// any, it also folds the term.
func (r *request) mayHold(term string) (phrase string, initials uint32) {
	for i, isFirst := 0, true; i < len(term) && term[i] != ' '; i++ {
		if isFirst && r.initials.mayHave(term[i:]) {
			if initials |= initial(term[i]); !isLower(term[i]) {
				initials = math.MaxUint32 // folding may change it
			}
		}
		isFirst = term[i] == '|'
	}
	if initials == 0 {
		return "", 0
	}
	return fold(term), initials
}

// initial returns the bit that stands for a word's first byte.
func initial(c byte) uint32 { return 1 << (c % 32) }

func (r *request) firstWords(count int) string {
	if len(r.openings) == 0 {
		return ""
	}
	first := r.openings[0]
	for _, o := range r.openings {
		if o.clause == first.clause {
			first = o
		}
	}
	line, _, _ := strings.Cut(r.text[first.at:], "\n")
	words := strings.Fields(line)
	words = words[:min(count, len(words))]
	for i, word := range words {
		if strings.ContainsAny(word[len(word)-1:], clauseEnds) {
			words = words[:i+1]
			break
		}
	}
	opening := strings.Join(words, " ")
	return cmp.Or(strings.TrimRight(opening, clauseEnds), opening)
}

// A pairSet holds pairs of letters. It may have whatever does not begin with two.
type pairSet [26]uint32

func (s *pairSet) add(text string) {
	if len(text) > 1 && isLower(text[0]) && isLower(text[1]) {
		s[text[0]-'a'] |= 1 << (text[1] - 'a')
	}
}

func (s *pairSet) mayHave(text string) bool {
	return len(text) < 2 || !isLower(text[0]) || !isLower(text[1]) || s[text[0]-'a']&(1<<(text[1]-'a')) != 0
}
