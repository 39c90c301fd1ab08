package attach

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/redact"
)

// noteLength is how many characters of a pushback's first line are logged.
const noteLength = 200

// screenedLength bounds the work on a long line. In bytes, it is far past any key that starts within the note.
const screenedLength = 16 << 10

// note returns what is logged of a pushback.
func note(prompt string) string { return Excerpt(firstLine(prompt)) }

// Excerpt returns the start of a text, fit to be kept or shown. Secrets go before
// it is cut, since half a key is no longer recognised.
func Excerpt(text string) string {
	line := redact.ForEnvironment().String(text[:min(len(text), screenedLength)], nil)
	line = withoutOpaqueWords(redact.WithoutStatedPasswords(line))
	characters := 0
	for offset := range line {
		if characters++; characters > noteLength {
			return line[:offset] + "…"
		}
	}
	return line
}

// withoutOpaqueWords hides what could be a key of an unknown vendor.
// That also takes commit ids, which a note can spare.
func withoutOpaqueWords(line string) string {
	const (
		digits       = "0123456789"
		hexadecimal  = digits + "abcdefABCDEF-"
		alphanumeric = digits + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	)
	if !strings.ContainsAny(line, digits) {
		return line
	}
	hasRun := func(word, alphabet string, length int) bool {
		return slices.ContainsFunc(runsOf(word, alphabet), func(run string) bool {
			return len(run) >= length && strings.ContainsAny(run, digits)
		})
	}
	var screened strings.Builder
	for _, word := range runsOf(line, alphanumeric+"_+/-") {
		before, after, _ := strings.Cut(line, word)
		if hasRun(word, alphanumeric, 16) || hasRun(word, hexadecimal, 32) {
			word = redact.Marker + "opaque]"
		}
		screened.WriteString(before + word)
		line = after
	}
	return screened.String() + line
}

func runsOf(text, alphabet string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !strings.ContainsRune(alphabet, r) })
}
