package attach

import (
	"regexp"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/redact"
)

// noteLength is how many characters of a pushback's first line are logged.
const noteLength = 200

// screenedLength bounds the work on a long line. In bytes, it is far past any key that starts within the note.
const screenedLength = 16 << 10

// note returns what is logged of a pushback. Secrets go before the line is cut,
// since half a key is no longer recognised.
func note(prompt string) string {
	line := firstLine(prompt)
	line = withoutOpaqueWords(redact.ForEnvironment().String(line[:min(len(line), screenedLength)], nil))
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
	const digits = "0123456789"
	if !strings.ContainsAny(line, digits) {
		return line
	}
	// Compiled here, so that only a pushback pays for it.
	word, unbroken := regexp.MustCompile(`[\w+/-]{16,}`), regexp.MustCompile(`[[:alnum:]]{16,}|[[:xdigit:]-]{32,}`)
	return word.ReplaceAllStringFunc(line, func(found string) string {
		if strings.ContainsAny(strings.Join(unbroken.FindAllString(found, -1), ""), digits) {
			return redact.Marker + "opaque]"
		}
		return found
	})
}
