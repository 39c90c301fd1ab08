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
package yamlfile

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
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

// Errorf returns an error that points at n.
func (n *Node) Errorf(format string, args ...any) *Error {
	return &Error{File: n.File, Line: n.Line, Message: fmt.Sprintf(format, args...)}
}

// Error is a fault at one place in a file.
type Error struct {
	File    string
	Line    int // 0 when the text did not come from a file's line
	Message string
	Hint    string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// WithHint sets the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Unwrap gives the command line the error's code and hint.
func (e *Error) Unwrap() error {
	hint := e.Hint
	if hint == "" {
		hint = "correct it and try again"
	}
	return exitcode.New("invalid_yaml", "%s", e.Error()).WithHint("%s", hint)
}

// HasExtension reports whether a file is named as YAML, in any letter case.
func HasExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}
