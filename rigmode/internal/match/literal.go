package match

import "strings"

// indexLiteral returns where term first occurs in folded text.
//
// Case, typographic quotes and the way accents are composed make no
// difference. A match never starts or ends between two ASCII letters. Where a
// term has a space, the text may have any one whitespace character, or nothing.
func indexLiteral(text, term string) (span, bool) {
	word, rest, _ := strings.Cut(strings.TrimSpace(fold(term)), " ")
	if word == "" {
		return span{}, false
	}
	for from := 0; ; {
		found := strings.Index(text[from:], word)
		if found < 0 {
			return span{}, false
		}
		start := from + found
		if !splitsLetters(text, start) {
			if end, ok := follows(text, start+len(word), rest); ok && !splitsLetters(text, end) {
				return span{start, end}, true
			}
		}
		from = start + 1
	}
}

// follows reports whether words come next at offset, and where they end.
func follows(text string, offset int, words string) (end int, ok bool) {
	rest := text[offset:]
	for word := range strings.FieldsSeq(words) {
		if rest, ok = strings.CutPrefix(strings.TrimPrefix(rest, " "), word); !ok {
			return 0, false
		}
	}
	return len(text) - len(rest), true
}

// splitsLetters reports whether offset lies between two ASCII letters.
func splitsLetters(text string, offset int) bool {
	return offset > 0 && offset < len(text) && isLower(text[offset-1]) && isLower(text[offset])
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
