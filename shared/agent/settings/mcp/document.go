package mcp

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The limits on one file, which is parsed again after each server's edit.
const (
	maxFileSize = 512 * textfile.KiB
	maxServers  = 200
)

// editor changes one file format in place. An empty key stands for the whole server.
type editor interface {
	names() []string
	entry(name string) (Entry, error)
	add(name string, entry Entry) error
	set(name, key string, value any) error
	remove(name, key string) error
	tidy() error
	text() string
}

// Document is an agent's configuration file, in which servers are edited and all else stays as typed.
type Document struct {
	Path string

	editor   editor
	original string
	givesUp  bool // an edit dropped something that the user wrote
}

// Parse reads the text of the file at name. An empty one has no servers.
func (d *Dialect) Parse(name, text string) (doc *Document, err error) {
	if len(text) > maxFileSize {
		return nil, textfile.TooLarge(name, maxFileSize)
	}
	doc = &Document{Path: name, original: text}
	if path.Ext(name) == ".toml" {
		doc.editor, err = parseTOML(d.Top, text)
	} else {
		doc.editor, err = parseJSON(d, text)
	}
	if err == nil && len(doc.Names()) > maxServers {
		err = fmt.Errorf("it has more servers than the limit of %d", maxServers)
	}
	if err != nil {
		return nil, exitcode.New("bad_mcp_file", "%s: %w", name, err).
			WithHint("correct the file and run the command again")
	}
	return doc, nil
}

// Names returns the names of the servers.
func (doc *Document) Names() []string { return doc.editor.names() }

// Entry returns a server, and nil if there is none of that name.
func (doc *Document) Entry(name string) (Entry, error) { return doc.editor.entry(name) }

// Put adds a server, or replaces its definition and keeps its other keys.
func (doc *Document) Put(name string, entry Entry) error {
	present, err := doc.Entry(name)
	if err != nil {
		return err
	}
	if present == nil {
		return doc.editor.add(name, entry)
	}
	if bytes.Equal(present.Canonical(), entry.Canonical()) {
		return nil
	}
	for _, key := range keyOrder {
		value, wanted := entry[key]
		switch old, has := present[key]; {
		case bytes.Equal(Entry{key: value}.Canonical(), Entry{key: old}.Canonical()):
		case wanted:
			err = doc.editor.set(name, key, value)
		case has:
			err = doc.editor.remove(name, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes a server.
func (doc *Document) Remove(name string) error {
	entry, err := doc.Entry(name)
	if err != nil {
		return err
	}
	doc.givesUp = doc.givesUp || len(entry) > len(entry.Definition())
	return doc.editor.remove(name, "")
}

// Set gives a server one of the agent's own keys, which are no part of a definition.
func (doc *Document) Set(name, key string, value any) error { return doc.editor.set(name, key, value) }

// Tidy removes the list of servers if that is empty. Some agents refuse a file without one.
func (doc *Document) Tidy() error { return doc.editor.tidy() }

// Text returns the file with its edits.
func (doc *Document) Text() string { return doc.editor.text() }

// IsBlank reports whether nothing is left in the file.
func (doc *Document) IsBlank() bool { return strings.Trim(doc.Text(), "{} \t\n") == "" }

// Changed reports whether the edits make a difference.
func (doc *Document) Changed() bool {
	return doc.Text() != doc.original && (doc.original != "" || !doc.IsBlank())
}

// Loses reports whether a comment or a setting went together with a server.
func (doc *Document) Loses() bool { return doc.givesUp || losesComment(doc.original, doc.Text()) }

func losesComment(before, after string) bool {
	for line := range strings.Lines(before) {
		for _, opener := range []string{" //", "\t//", ",//", "/*", "#"} {
			if _, comment, ok := strings.Cut(" "+line, opener); ok &&
				!strings.Contains(after, strings.TrimSpace(comment)) {
				return true
			}
		}
	}
	return false
}
