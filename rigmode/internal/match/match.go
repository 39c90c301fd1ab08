// Package match finds terms in a prompt. It tells what a person asks for from what they pasted, and
// says which of two matches is the better. All of it runs on every prompt, so it builds no tables,
// and does only the work that the terms at hand need.
package match

import (
	"cmp"
	"strings"
)

// Terms say which prompts something belongs with. Each field is a key of a mode file.
type Terms struct {
	// Triggers are literal, and count anywhere outside fenced code.
	Triggers []string `json:"triggers"`
	// Openers are phrases that count only where a request opens.
	Openers []string `json:"openers"`
	// Words are phrases that count anywhere in the request, in any of their forms.
	Words []string `json:"words"`
	// Patterns are regular expressions for the request.
	Patterns []string `json:"patterns"`
	// Pasted are exact texts that count anywhere, even in fenced code.
	Pasted []string `json:"pasted"`
	// Ignores are phrases that no opener, word or pattern may overlap.
	Ignores []string `json:"ignores"`
	// Excludes are literal vetoes, as Triggers are literal.
	Excludes []string `json:"excludes"`
	// Unless are phrases that veto, if the request has them above what was pasted.
	Unless []string `json:"unless"`
}

// CanMatch reports whether any prompt could match.
func (t *Terms) CanMatch() bool {
	return len(t.Triggers)+len(t.Openers)+len(t.Words)+len(t.Patterns)+len(t.Pasted) > 0
}

// Each yields the terms that can match, with their keys.
func (t *Terms) Each(yield func(Key, string) bool) {
	lists := [...][]string{t.Triggers, t.Openers, t.Words, t.Patterns, t.Pasted}
	for i, key := range [...]Key{Triggers, Openers, Words, Patterns, Pasted} {
		for _, term := range lists[i] {
			if !yield(key, term) {
				return
			}
		}
	}
}

// Key names the list that a term is from.
type Key string

// The keys whose terms can match.
const (
	Triggers Key = "triggers"
	Openers  Key = "openers"
	Words    Key = "words"
	Patterns Key = "patterns"
	Pasted   Key = "pasted"
)

// A strength is the kind of evidence that a match is, the weakest first.
type strength int

const (
	noMatch strength = iota
	inData
	mentionedBelow
	opensBelow
	mentioned
	opens
)

// A span is a range of bytes in the request.
type span struct{ start, end int }

// Hit is a term that a prompt holds. The zero value is weaker than any match.
type Hit struct {
	// Term is as configured, and so holds nothing of the prompt.
	Term string
	Key  Key

	strength strength
	span
}

// Beats reports whether h is the better match: the stronger, or else the earlier, or else the longer.
func (h Hit) Beats(other Hit) bool {
	return cmp.Or(int(h.strength-other.strength), other.start-h.start, h.end-other.end) > 0
}

// Prompt is a prompt in which to find terms.
type Prompt struct {
	text    string
	prose   *string
	request *request
}

// NewPrompt prepares what a person sent.
func NewPrompt(text string) *Prompt { return &Prompt{text: text} }

// Text returns the prompt as it was sent.
func (p *Prompt) Text() string { return p.text }

// literal returns the text that literal terms see.
func (p *Prompt) literal() string {
	if p.prose == nil {
		p.prose = new(fold(withoutFences(p.text)))
	}
	return *p.prose
}

func (p *Prompt) asked() *request {
	if p.request == nil {
		p.request = newRequest(p.text)
	}
	return p.request
}

// Find returns the best match among terms. It leaves vetoes to [Prompt.Veto].
func (p *Prompt) Find(terms *Terms) (Hit, bool) {
	var best Hit
	if len(terms.Openers)+len(terms.Words)+len(terms.Patterns) > 0 {
		best = p.asked().find(terms)
	}
	if best.strength == noMatch {
		if term, ok := p.firstLiteral(terms.Triggers); ok {
			return Hit{Term: term, Key: Triggers, strength: inData}, true
		}
		for _, term := range terms.Pasted {
			if strings.Contains(p.text, term) {
				return Hit{Term: term, Key: Pasted, strength: inData}, true
			}
		}
	}
	return best, best.strength != noMatch
}

// Rank returns hit, or a better one if the request itself holds a trigger. Only a contest needs
// to know that, so [Prompt.Find] does not look.
func (p *Prompt) Rank(terms *Terms, hit Hit) Hit {
	for _, term := range terms.Triggers {
		r := p.asked()
		if at, ok := indexLiteral(r.text, term); ok {
			if found := r.hit(Triggers, term, at); found.Beats(hit) {
				hit = found
			}
		}
	}
	return hit
}

// Veto returns the first term that rules the prompt out.
func (p *Prompt) Veto(terms *Terms) (string, bool) {
	if term, ok := p.firstLiteral(terms.Excludes); ok {
		return term, true
	}
	for _, term := range terms.Unless {
		r := p.asked()
		for at := range r.occurrences(term) {
			if at.start < r.leadEnd {
				return term, true
			}
		}
	}
	return "", false
}

// Opening returns up to count of the words with which the request opens, after such as "ok, can you".
func (p *Prompt) Opening(count int) string { return p.asked().firstWords(count) }

func (p *Prompt) firstLiteral(terms []string) (string, bool) {
	for _, term := range terms {
		if _, ok := indexLiteral(p.literal(), term); ok {
			return term, true
		}
	}
	return "", false
}
