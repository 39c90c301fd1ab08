package mode

import "strings"

// Text is a prompt prepared for finding literal terms in it.
//
// Case, typographic quotes and the way accents are composed make no
// difference. A match never starts or ends between two ASCII letters. Where a
// term has a space, the text may have any one whitespace character, or nothing.
type Text struct{ folded string }

// Prose prepares a prompt, leaving out its fenced code blocks.
func Prose(prompt string) Text { return Text{fold(withoutFences(prompt))} }

// First returns the first of terms that occurs in the text.
func (t Text) First(terms []string) (string, bool) {
	for _, term := range terms {
		if t.contains(strings.TrimSpace(fold(term))) {
			return term, true
		}
	}
	return "", false
}

func (t Text) contains(term string) bool {
	word, rest, _ := strings.Cut(term, " ")
	if word == "" {
		return false
	}
	for from := 0; ; {
		found := strings.Index(t.folded[from:], word)
		if found < 0 {
			return false
		}
		start := from + found
		if !t.splitsWord(start) {
			if end, ok := t.follows(start+len(word), rest); ok && !t.splitsWord(end) {
				return true
			}
		}
		from = start + 1
	}
}

// follows reports whether words come next at offset, and where they end.
func (t Text) follows(offset int, words string) (end int, ok bool) {
	text := t.folded[offset:]
	for word := range strings.FieldsSeq(words) {
		if text, ok = strings.CutPrefix(strings.TrimPrefix(text, " "), word); !ok {
			return 0, false
		}
	}
	return len(t.folded) - len(text), true
}

// splitsWord reports whether offset lies between two ASCII letters.
func (t Text) splitsWord(offset int) bool {
	isLetter := func(i int) bool { return i >= 0 && i < len(t.folded) && 'a' <= t.folded[i] && t.folded[i] <= 'z' }
	return isLetter(offset-1) && isLetter(offset)
}
