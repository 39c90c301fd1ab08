package pack

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// instructionTypes are the files that a model is given to follow, or that say what an agent runs.
var instructionTypes = []string{".md", ".mdc", ".mdx", ".markdown", ".txt", ".yml", ".yaml", ".json", ".toml"}

// inspect refuses a file that would tell a model what its reviewer cannot see.
func (it item) inspect() error {
	if _, r := firstHidden(it.from); r != 0 {
		return refusal("the pack's path %q has the hidden character %U", it.from, r)
	}
	if !slices.Contains(instructionTypes, strings.ToLower(path.Ext(it.key))) && !isBelowAny([]string{hooksDir}, it.key) {
		return nil
	}
	text := it.text()
	if at, r := firstHidden(text); r != 0 {
		return refusal("the pack's %s:%d has the hidden character %U", it.from, 1+strings.Count(text[:at], "\n"), r)
	}
	return nil
}

// text returns the file as an agent would read it, which a stray byte does not prevent.
func (it item) text() string {
	if text, err := textfile.Decode(it.from, it.data); err == nil {
		return text
	}
	return string(bytes.ToValidUTF8(it.data, []byte("?")))
}

// firstHidden returns the first character that shows as nothing or reorders what is shown, and its offset.
// Emoji and several scripts need joiners and marks, so up to two may follow a character beyond ASCII.
func firstHidden(text string) (offset int, found rune) {
	const mostMarks = 2
	marks := mostMarks
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case r == '\U0001F3F4':
			size, marks = size+flagTags(text[at+size:]), 0
		case r == '\uFE0F' && strings.HasPrefix(text[at+size:], "\u20E3"): // a key cap
		case strings.ContainsRune("\u200C\u200D\u200E\u200F\u061C\uFE0E\uFE0F", r) && marks < mostMarks:
			marks++
		case isHidden(r):
			return at, r
		case r < utf8.RuneSelf:
			marks = mostMarks
		default:
			marks = 0
		}
		at += size
	}
	return 0, 0
}

func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && !unicode.IsSpace(r) && r != 0
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector,
		unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// flagTags returns the length of the tags that make a black flag that of England, Scotland or Wales.
func flagTags(text string) int {
	const firstTag = 0xE0000
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} {
		if tags := strings.Map(func(r rune) rune { return firstTag + r }, region+"\x7f"); strings.HasPrefix(text, tags) {
			return len(tags)
		}
	}
	return 0
}
