// Package yamlfile reads the YAML files that users write into Go structs,
// strictly, with errors that name the file and the line.
//
// The struct is the one description of a format: it drives both decoding and
// the JSON Schema that editors use. Fields take these tags:
//
//	json:"name"             the key; "-" hides the field, and an untagged embedded struct is inlined
//	default:"[a, b]"        a YAML value for when the key is absent
//	check:"required,min=1"  min and max bound a number, or the length of a text or list
//	choices:"a,b"           the texts that are allowed
//	doc:"..."               the description in the schema
//
// A type may also implement Chooser and Validator.
//
// The keys of a struct may be in any letter case; those of a map keep theirs.
// As in YAML 1.1, a bare yes, no, on or off is a boolean. A scalar that goes
// into a string keeps its spelling, so version: 1.10 stays "1.10".
//
// goccy/go-yaml parses the text and fills the struct. Its tree is resolved and
// normalized in between, and the struct is validated afterwards.
package yamlfile

import (
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The limits on one file.
const (
	MaxSize  = 1 << 20 // bytes
	MaxDepth = 64
	MaxKeys  = 5_000
	MaxItems = 25_000
	// MaxValues counts each use of an alias in full.
	MaxValues = 200_000
)

// List is a list of texts that may be written as one text.
type List []string

// Command is a program and its arguments. It may be written as one text, which
// is split as a shell would split it; no shell runs it.
type Command []string

// Chooser is a string type that allows only some values.
type Chooser interface{ Choices() []string }

// Validator is a type with rules of its own. Validate runs once the value is
// decoded, and may fill in what follows from it.
type Validator interface{ Validate() error }

// Load decodes the one document of a file into v, a pointer.
func Load(path string, v any) error {
	doc, err := ReadOne(path)
	if err != nil {
		return err
	}
	return doc.Decode(v)
}

// Unmarshal is Load for text in memory. Errors call it name.
func Unmarshal(name, text string, v any) error {
	doc, err := ParseOne(name, text)
	if err != nil {
		return err
	}
	return doc.Decode(v)
}

// Read returns the documents of a file, without the empty ones.
func Read(path string) ([]*Node, error) {
	text, err := textfile.Read(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// ReadOne returns the only document of a file. An empty file gives a null.
func ReadOne(path string) (*Node, error) {
	text, err := textfile.Read(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return ParseOne(path, text)
}

// ParseOne is ReadOne for text in memory.
func ParseOne(name, text string) (*Node, error) {
	docs, err := Parse(name, text)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return &Node{File: name, Line: 1}, nil
	case len(docs) > 1:
		return nil, docs[1].Errorf("a second document starts here").WithHint("keep one document in this file")
	}
	return docs[0], nil
}

// HasExtension reports whether a file is named as YAML, in any letter case.
func HasExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}
