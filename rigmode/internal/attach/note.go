package attach

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/shared/redact"
)

// noteLength is how many characters of a pushback's first line are logged.
const noteLength = 200

// note returns what is logged of a pushback. Secrets go before the line is cut, since half a key is no longer known for one.
func note(prompt string) string {
	line, characters := withoutOpaqueWords(redact.ForEnvironment().String(firstLine(prompt), nil)), 0
	for offset := range line {
		if characters++; characters > noteLength {
			return line[:offset] + "…"
		}
	}
	return line
}

// withoutOpaqueWords hides what could be a key of an unknown vendor. That also takes commit ids, which a note can spare.
func withoutOpaqueWords(line string) string {
	const fewestCharacters = 16
	var out strings.Builder
	for word := range strings.SplitAfterSeq(line, " ") {
		if out.Len() > noteLength*utf8.UTFMax {
			break // the rest is cut
		}
		if len(word) >= fewestCharacters && strings.ContainsAny(word, digits) {
			word = keyAlphabet().ReplaceAllStringFunc(word, hideIfOpaque)
		}
		out.WriteString(word)
	}
	return out.String()
}

const digits = "0123456789"

var (
	keyAlphabet = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w+/-]{16,}`) })
	unbroken    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[[:alnum:]]{16,}|[[:xdigit:]-]{32,}`) })
)

func hideIfOpaque(run string) string {
	for _, part := range unbroken().FindAllString(run, -1) {
		if strings.ContainsAny(part, digits) {
			return redact.Marker + "opaque]"
		}
	}
	return run
}
