// Package redact finds secrets in text and replaces them with
// [REDACTED:<kind>].
//
// It knows the values of given credentials, the shapes of vendors' keys, PEM
// private keys, and values assigned to secret-sounding names. Bare hexadecimal
// is left alone, so digests and commit ids survive. Screened JSON stays valid,
// screening twice changes nothing more, and the work is linear in the text.
package redact

import (
	"bytes"
	"cmp"
	"slices"
)

// Match is one secret, at text[Start:End].
type Match struct {
	Kind       string
	Start, End int
	// Certain is false for what may be a documentation example or an ordinary
	// word. Such matches are worth screening, but not worth an alarm.
	Certain bool
}

// Line returns the line of text, counted from 1, on which the match starts.
func (m Match) Line(text []byte) int { return 1 + bytes.Count(text[:m.Start], []byte("\n")) }

// Counts is the number of replacements of each kind.
type Counts map[string]int

// Screen finds and replaces secrets. It is safe for concurrent use.
type Screen struct {
	known      []knownValue
	valuesOnly bool
}

// New returns a screen for every kind of secret, and for the values of the
// given credentials, which are keyed by variable name and may be nil.
func New(credentials map[string]string) *Screen {
	return &Screen{known: knownValues(credentials)}
}

// ValuesOnly returns a screen that replaces just the given credentials. It is
// for text that must keep working, such as a patch that will be applied again.
func (s *Screen) ValuesOnly() *Screen { return &Screen{known: s.known, valuesOnly: true} }

// Find returns the secrets in text, in order and without overlaps.
func (s *Screen) Find(text []byte) []Match {
	var found []Match
	for _, k := range s.known {
		for start := range occurrences(text, k.value) {
			if m, ok := k.matchAt(text, start); ok {
				found = append(found, m)
			}
		}
	}
	if !s.valuesOnly {
		found = slices.Concat(found, privateKeys(text), vendorKeys(text), labelledValues(text))
	}
	// The sort is stable, so of two kinds for one secret the more exact wins.
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, m := range found {
		if n := len(merged); n > 0 && m.Start < merged[n-1].End {
			last := &merged[n-1]
			last.End, last.Certain = max(last.End, m.End), last.Certain || m.Certain
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}

// Bytes returns text with its secrets replaced, or text itself if it has none.
// It adds the replacements to counts, which may be nil.
func (s *Screen) Bytes(text []byte, counts Counts) []byte {
	found := s.Find(text)
	if len(found) == 0 {
		return text
	}
	screened := make([]byte, 0, len(text))
	done := 0
	for _, m := range found {
		screened = append(screened, text[done:m.Start]...)
		screened = append(screened, Marker+m.Kind+"]"...)
		done = m.End
		if counts != nil {
			counts[m.Kind]++
		}
	}
	return append(screened, text[done:]...)
}

// String is [Screen.Bytes] for a string.
func (s *Screen) String(text string, counts Counts) string {
	return string(s.Bytes([]byte(text), counts))
}

// Marker starts every replacement.
const Marker = "[REDACTED:"
