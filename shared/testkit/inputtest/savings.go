// Package inputtest tries the files that users write on a tool's real binary: as
// people save them, with something else in their place, and at their limits.
// Every run is under a cap on memory and on processor time, which needs Linux.
package inputtest

import (
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// A Saving is one way in which an editor or a person departs from a clean file.
type Saving struct {
	Name string
	Save func(clean string) string
}

// Savings are those that every text file has to bear.
var Savings = []Saving{
	{"BOM", func(text string) string { return "\ufeff" + text }},
	{"CRLF", crlf},
	{"UTF-16", func(text string) string {
		return must.Value(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text)))
	}},
	{"blank lines", func(text string) string { return "\n\n" + text + "\n\n" }},
	{"no last line break", func(text string) string { return strings.TrimSuffix(text, "\n") }},
	{"upper-case keys", func(text string) string { return leadingKey.ReplaceAllStringFunc(text, strings.ToUpper) }},
}

// leadingKey finds a key of YAML, front matter or TOML that opens its line.
var leadingKey = regexp.MustCompile(`(?m)^ *\w+(:| =)\s`)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
