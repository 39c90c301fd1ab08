// Package frontmatter reads the header of a Markdown file.
//
// Much real front matter is not valid YAML ("globs: **/*.ts", a description with
// a colon in it), and the agents accept it. So the header is split into fields
// by line, and each value is read by itself, as the type that the caller expects.
package frontmatter

import (
	"errors"
	"slices"
	"strings"
)

// ErrUnclosed means that a header opens but never ends, so that its fields
// cannot be told from the body.
var ErrUnclosed = errors.New(`the front matter has no closing "---" line`)

// Document is a Markdown file split at the end of its header.
type Document struct {
	HasHeader bool
	Header    string // between the two fences, as typed
	Fields    []Field
	Body      string // all that follows the header, as typed
}

// Field is one top-level key of a header.
type Field struct {
	Key    string
	Line   int    // in the file, from 1
	Source string // its lines as typed, the key included

	inline string // what follows the colon on the key's line
	nested string // the lines after that
}

// Parse splits text, which has LF line endings, as textfile returns it.
func Parse(text string) (Document, error) {
	whole := Document{Body: text}
	trimmed := strings.TrimLeft(text, " \t\n")
	opening, rest, _ := strings.Cut(trimmed, "\n")
	if !isFence(opening) {
		return whole, nil
	}
	firstLine := strings.Count(text[:len(text)-len(trimmed)], "\n") + 2

	header, body, closed := cutAtFence(rest)
	if !startsLikeHeader(header, closed) {
		return whole, nil // the dashes were a horizontal rule
	}
	if !closed {
		return whole, ErrUnclosed
	}
	return Document{
		HasHeader: true,
		Header:    header,
		Fields:    splitFields(header, firstLine),
		Body:      body,
	}, nil
}

// Get returns the last field called key, whatever its letter case. A missing
// field reads as empty.
func (d Document) Get(key string) (field Field, ok bool) {
	for _, field := range slices.Backward(d.Fields) {
		if strings.EqualFold(field.Key, key) {
			return field, true
		}
	}
	return Field{}, false
}

// Text returns the field called key as a string, empty if it is missing.
func (d Document) Text(key string) string {
	field, _ := d.Get(key)
	return field.Text()
}

// List returns the field called key as a list, empty if it is missing.
func (d Document) List(key string) []string {
	field, _ := d.Get(key)
	return field.List()
}

func isFence(line string) bool {
	line = strings.TrimRight(line, " \t\n")
	return len(line) >= 3 && strings.Trim(line, "-") == ""
}

func cutAtFence(text string) (header, body string, found bool) {
	offset := 0
	for line := range strings.Lines(text) {
		if isFence(line) {
			return text[:offset], text[offset+len(line):], true
		}
		offset += len(line)
	}
	return text, "", false
}

// startsLikeHeader reports whether the first line with content is a field. A
// closed header may also be empty, but "# Title" alone is a heading, not a comment.
func startsLikeHeader(header string, closed bool) bool {
	for line := range strings.Lines(header) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			_, _, isField := cutKey(line)
			return isField
		}
	}
	return closed && strings.TrimSpace(header) == ""
}

// splitFields starts a field at each key that is indented no further than the last.
func splitFields(header string, lineNumber int) []Field {
	fields := make([]Field, 0, 4)
	var start, nestedStart, offset, keyIndent int
	for line := range strings.Lines(header) {
		content := strings.TrimLeft(line, " \t")
		indent, end := len(line)-len(content), offset+len(line)
		key, value, isField := cutKey(content)
		if isField && (len(fields) == 0 || indent <= keyIndent || fields[len(fields)-1].endsBefore(value)) {
			fields = append(fields, Field{Key: key, Line: lineNumber, inline: strings.TrimSpace(value)})
			start, nestedStart, keyIndent = offset, end, indent
		}
		if len(fields) > 0 {
			last := &fields[len(fields)-1]
			last.Source, last.nested = header[start:end], header[nestedStart:end]
		}
		offset = end
		lineNumber++
	}
	return fields
}

// endsBefore reports whether an indented "key: value" is a stray-indented field
// of its own: YAML allows none under a finished plain value.
func (f Field) endsBefore(value string) bool {
	return f.inline != "" && !strings.ContainsAny(f.inline[:1], `|>"'[{#&`) && strings.HasPrefix(value, " ")
}

// cutKey splits "key: value". A key is one word, perhaps quoted.
func cutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	key = strings.Trim(key, "\"' \t")
	if !ok || key == "" || key[0] == '-' || strings.HasPrefix(value, "//") {
		return "", "", false
	}
	for _, r := range key {
		isWord := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r > 0x7f
		if !isWord && !strings.ContainsRune("_-.$", r) {
			return "", "", false
		}
	}
	return key, value, true
}
