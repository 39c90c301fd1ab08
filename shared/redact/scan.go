package redact

import (
	"bytes"
	"iter"
)

// occurrences yields where needle starts in text, without overlaps.
func occurrences(text []byte, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(needle) {
			i := bytes.Index(text[from:], []byte(needle))
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// skip returns the first position at or after from whose byte is not in class.
func skip(text []byte, from int, class func(byte) bool) int {
	for from < len(text) && class(text[from]) {
		from++
	}
	return from
}

// skipBack returns where the run of class that ends just before end starts.
func skipBack(text []byte, end int, class func(byte) bool) int {
	for end > 0 && class(text[end-1]) {
		end--
	}
	return end
}

// startsWord reports whether a word starts at i. The letter that ends an
// escape, as in \n, %3D or a colour code, belongs to no word.
func startsWord(text []byte, i int) bool {
	before := text[:i]
	switch {
	case i == 0 || !isAlphanumeric(text[i-1]):
		return true
	case i >= 2 && text[i-2] == '\\', i >= 3 && text[i-3] == '%':
		return true
	case i >= 6 && bytes.HasPrefix(before[i-6:], []byte(`\u`)):
		return true
	default:
		return text[i-1] == 'm' && i >= 2 && isDigit(text[i-2])
	}
}

func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}

func hasSuffixFold(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && hasPrefixFold(text[len(text)-len(suffix):], suffix)
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isUpper(c) || 'a' <= c && c <= 'z' }
func isUpperOrDigit(c byte) bool { return isUpper(c) || isDigit(c) }
func isWord(c byte) bool         { return isAlphanumeric(c) || c == '_' || c == '-' }
func isDottedWord(c byte) bool   { return isWord(c) || c == '.' }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
func isToken(c byte) bool        { return isDottedWord(c) || isBase64(c) || c == '~' }
func isBlank(c byte) bool        { return c == ' ' || c == '\t' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }
func isBackslash(c byte) bool    { return c == '\\' }

// looksGenerated tells a machine-made secret from a word or an example.
func looksGenerated(value []byte) bool {
	lower := bytes.ToLower(value)
	for _, word := range []string{
		"example", "your", "xxxx", "dummy", "fake", "sample", "placeholder", "changeme", "test", "12345", "abcde",
	} {
		if bytes.Contains(lower, []byte(word)) {
			return false
		}
	}
	// Generated text keeps switching between digits, capitals and the rest.
	switches := 0
	for i := 1; i < len(value); i++ {
		if isDigit(value[i]) != isDigit(value[i-1]) || isUpper(value[i]) != isUpper(value[i-1]) {
			switches++
		}
	}
	return len(value) >= 16 && switches >= max(4, len(value)/5) && bytes.ContainsAny(value, "0123456789")
}
