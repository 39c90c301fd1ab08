package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is one simple command as it is written: its quotes are removed, and its variables and globs stay.
type Call struct {
	Words []string
	// Dir is where cd has led, with slashes. It starts as ".".
	Dir string
	// Wraps is set if it starts the calls that follow it, as sudo and sh -c do.
	Wraps bool
}

// Calls returns the calls in every branch of a command line. Unlike [Scan] it reads no file, so the result is the
// same on any machine. Text that is only quoted, in a comment or in a here-document is no call.
func Calls(line string) []Call {
	s := newScanner(Place{Dir: "."})
	s.asWritten = true
	if s.script(line); !s.TooComplex || !strings.Contains(line, "\n") {
		return s.calls
	}
	var calls []Call
	for part := range strings.SplitSeq(line, "\n") { // each has limits of its own, so one cannot hide the rest
		calls = append(calls, Calls(part)...)
	}
	return calls
}

// CallsOf is [Calls] for a command that is already split into words.
func CallsOf(words []string) []Call {
	s := newScanner(Place{Dir: "."})
	s.asWritten = true
	s.call(words, "")
	return s.calls
}

// addCall records a call as it is written, and whatever that starts in turn.
func (s *scanner) addCall(words []string, input string) {
	at := len(s.calls)
	s.calls = append(s.calls, Call{Words: slices.Clone(words), Dir: filepath.ToSlash(s.dir)})
	s.addInner(words, input)
	s.calls[at].Wraps = len(s.calls) > at+1
}

// The places of a word's text, each with the test for the characters that a backslash escapes there.
var (
	bare       = func(byte) bool { return true }
	inQuotes   = func(c byte) bool { return strings.IndexByte("\"$`\\", c) >= 0 }
	inDocument = func(byte) bool { return false }
)

// unquote removes a word's quotes and expands nothing.
func (s *scanner) unquote(word *syntax.Word, escapes func(byte) bool) string {
	if word == nil {
		return ""
	}
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && escapes(part.Value[i+1]) {
					i++
				}
				text.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(s.unquote(&syntax.Word{Parts: part.Parts}, inQuotes))
		default:
			end := min(int(part.End().Offset()), len(s.source))
			text.WriteString(s.source[min(int(part.Pos().Offset()), end):end])
		}
	}
	s.steps += text.Len() / 16
	return text.String()
}
