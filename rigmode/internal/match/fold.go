package match

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold gives one spelling to all the ways of typing the same words.
func fold(s string) string {
	if isFolded(s) {
		return s
	}
	if strings.Contains(s, "\r\n") {
		s = strings.ReplaceAll(s, "\r\n", "\n")
	}
	if isASCII(s) {
		return strings.Map(foldASCII, s)
	}
	var folded strings.Builder
	folded.Grow(len(s))
	for _, r := range norm.NFC.String(s) {
		switch {
		case r < utf8.RuneSelf:
			folded.WriteByte(byte(foldASCII(r)))
		case r == 'ß' || r == 'ẞ':
			folded.WriteString("ss")
		case 'ﬀ' <= r && r <= 'ﬗ': // ligatures, whose capitals are separate letters
			folded.WriteString(norm.NFKC.String(string(r)))
		default:
			folded.WriteRune(foldWide(r))
		}
	}
	return folded.String()
}

// isFolded is true of most terms, which are then spared the rest.
func isFolded(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' {
			return false
		}
	}
	return true
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func foldASCII(r rune) rune {
	switch {
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	case '\t' <= r && r <= '\r':
		return ' '
	}
	return r
}

func foldWide(r rune) rune {
	switch r {
	case '‘', '’', '‚', '‛', '‹', '›', '′', 'ʼ', '´', '＇':
		return '\''
	case '“', '”', '„', '‟', '«', '»', '″', '⹂', '〝', '〞', '〟', '＂':
		return '"'
	}
	if unicode.IsSpace(r) {
		return ' '
	}
	if '⺀' <= r && r <= '鿿' { // Chinese and Japanese have no case to look up
		return r
	}
	// The way round through the capital unites letters that have two small forms, such as σ and ς.
	return unicode.ToLower(unicode.ToUpper(r))
}
