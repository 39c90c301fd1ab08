package match

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A phrase is a row of words. Each may be a choice, as in "add|write", or a * for up to maxGap other words.
const maxGap = 3

// clauseEnds are the marks that a * does not pass.
const clauseEnds = ".,;:!?\n"

type forms bool

const (
	exact   forms = false
	anyForm forms = true
)

// matchPhrase reports whether the folded phrase starts at offset, and where it ends.
func matchPhrase(text string, offset int, phrase string, f forms) (end int, ok bool) {
	choices, rest := phrase, ""
	if i := strings.IndexByte(phrase, ' '); i >= 0 {
		choices, rest = phrase[:i], strings.TrimLeft(phrase[i:], " ")
	}
	if choices == "*" {
		return matchGap(text, offset, rest, f)
	}
	if offset >= len(text) {
		return 0, false
	}
	for from := range len(choices) {
		if choices[from] != text[offset] || from > 0 && choices[from-1] != '|' {
			continue
		}
		word, _, _ := strings.Cut(choices[from:], "|")
		if end, ok = matchWord(text, offset, word, f); ok && rest != "" {
			end, ok = matchNext(text, end, rest, f)
		}
		if ok {
			return end, true
		}
	}
	return 0, false
}

// matchNext passes the space or hyphen after a word, and any quotes or emphasis around it.
func matchNext(text string, offset int, phrase string, f forms) (end int, ok bool) {
	for ; offset < len(text) && strings.IndexByte(" -\"'`*", text[offset]) >= 0; offset++ {
		if text[offset] == '-' && !strings.HasPrefix(phrase, "*") { // the phrase may go on with a flag
			if end, ok = matchPhrase(text, offset, phrase, f); ok {
				return end, true
			}
		}
	}
	return matchPhrase(text, offset, phrase, f)
}

func matchGap(text string, offset int, phrase string, f forms) (end int, ok bool) {
	if phrase == "" {
		return offset, true
	}
	for range maxGap + 1 {
		if end, ok = matchNext(text, offset, phrase, f); ok {
			return end, true
		}
		length := strings.IndexAny(text[offset:], " \n")
		if length <= 0 || text[offset+length] == '\n' || strings.IndexByte(clauseEnds, text[offset+length-1]) >= 0 {
			break
		}
		offset += length + 1
	}
	return 0, false
}

// matchWord forgives the text a missing apostrophe.
func matchWord(text string, offset int, word string, f forms) (end int, ok bool) {
	end = offset
	for i := range len(word) {
		if end < len(text) && text[end] == word[i] {
			end++
		} else if word[i] != '\'' {
			if i < len(word)-1 {
				return 0, false
			}
			return matchForm(text, offset, word, f) // the last letter may give way to an ending
		}
	}
	if end > offset && isBoundary(text, end) {
		return end, true
	}
	return matchForm(text, offset, word, f)
}

func matchForm(text string, offset int, word string, f forms) (end int, ok bool) {
	if f == exact {
		return 0, false
	}
	for end = offset; end < len(text) && isLower(text[end]); {
		end++
	}
	if !isFormOf(text[offset:end], word) {
		return 0, false
	}
	if strings.HasPrefix(text[end:], "'s") {
		end += len("'s")
	}
	return end, isBoundary(text, end)
}

// isFormOf knows the regular endings of English: -s, -ed and -ing.
func isFormOf(form, word string) bool {
	const shortest = 3 // "as" and "used" are no forms of "a" and "us"
	if len(word) < shortest || !strings.HasPrefix(form, word[:len(word)-1]) {
		return form == word
	}
	last := word[len(word)-1]
	ending, keepsLast := strings.CutPrefix(form, word)
	if !keepsLast {
		ending = form[len(word)-1:]
		return last == 'e' && ending == "ing" || last == 'y' && (ending == "ies" || ending == "ied")
	}
	switch ending {
	case "", "s":
		return true
	case "d":
		return last == 'e'
	case "es":
		return strings.IndexByte("hosxz", last) >= 0
	case "ed", "ing":
		return !mustDouble(word)
	}
	return ending[0] == last && (ending[1:] == "ed" || ending[1:] == "ing")
}

// mustDouble reports a word like "plan", of which "planned" is a form and "planed" is not.
func mustDouble(word string) bool {
	return strings.IndexAny(word, "aeiou") == len(word)-2 && !strings.ContainsAny(word[len(word)-1:], "aeiouwxy")
}

// isBoundary reports whether offset is not inside a word. An apostrophe is inside one, as in "can't".
func isBoundary(text string, offset int) bool {
	if offset == 0 || offset == len(text) {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(text[:offset])
	after, _ := utf8.DecodeRuneInString(text[offset:])
	switch {
	case after == '\'':
		return !inWord(before) || offset+1 == len(text) || !isLower(text[offset+1])
	case before == '\'':
		return !inWord(after) || offset == 1 || !isLower(text[offset-2])
	}
	return !inWord(before) || !inWord(after)
}

// inWord is false for the scripts that put no spaces between words, where a term may start anywhere.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isLower(byte(r)) || isDigit(byte(r)) || r == '_'
	}
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && r != 'ー' &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
