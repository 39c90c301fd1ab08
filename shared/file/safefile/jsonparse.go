package safefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// The limits of ParseJSON. hujson recurses without one, and takes hundreds of bytes for each value.
const (
	maxJSONDepth  = 200
	maxJSONValues = 100_000
)

const byteOrderMark = "\uFEFF"

// JSONError says where a document is malformed, or has a shape that does not
// allow an edit.
type JSONError struct {
	Line    int
	Problem string
}

func (e *JSONError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// ParseJSON reads a UTF-8 document. One that holds no value, such as a file
// that does not exist yet, starts as an empty object. Errors are [*JSONError].
func ParseJSON(data []byte) (*JSON, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, &JSONError{Line: 1, Problem: "the file is saved as UTF-16, and JSON must be UTF-8"}
	}
	d := &JSON{text: data}
	if hujson.Extra(parsable(data)).IsValid() {
		newline := d.newline()
		if body := bytes.TrimPrefix(data, []byte(byteOrderMark)); len(body) > 0 && !bytes.HasSuffix(body, []byte("\n")) {
			data = slices.Concat(data, []byte(newline))
		}
		data = slices.Concat(data, []byte("{}"+newline))
	}
	if err := d.load(data); err != nil {
		return nil, err
	}
	return d, nil
}

// load makes text the document, unless it is malformed.
func (d *JSON) load(text []byte) error {
	loaded := JSON{text: text}
	if err := loaded.checkLimits(); err != nil {
		return err
	}
	var err error
	if loaded.root, err = hujson.Parse(parsable(text)); err != nil {
		return syntaxError(err, text)
	}
	d.text, d.root = loaded.text, loaded.root
	return nil
}

// parsable works around hujson's refusal of a byte order mark and of a comment
// on an unfinished last line, without moving any offset.
func parsable(text []byte) []byte {
	text = slices.Concat(text, []byte("\n"))
	if bytes.HasPrefix(text, []byte(byteOrderMark)) {
		copy(text, "   ")
	}
	return text
}

// syntaxError recovers the line from hujson's message, its only carrier.
func syntaxError(err error, text []byte) error {
	var line int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
	_, problem, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	problem, _, _ = strings.Cut(problem, "\n") // an unclosed string is quoted up to the next quote
	lastLine := 1 + bytes.Count(bytes.TrimSpace(text), []byte("\n"))
	if strings.HasSuffix(problem, "unexpected EOF") {
		line = min(line, lastLine)
	}
	return &JSONError{Line: line, Problem: problem}
}

// checkLimits measures the text before it is parsed.
func (d *JSON) checkLimits() error {
	text, depth, values := d.text, 0, 0
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '{' || rest[0] == '[':
			depth, values = depth+1, values+1
		case rest[0] == ',':
			values++
		case rest[0] == '}' || rest[0] == ']':
			depth--
		case rest[0] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case bytes.HasPrefix(rest, []byte("//")):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			i += len(comment)
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			i += len(comment) + len("/*/")
		}
		switch {
		case depth > maxJSONDepth:
			return d.errorAt(i, "values nest more than %d deep", maxJSONDepth)
		case values > maxJSONValues:
			return d.errorAt(i, "there are more values than the limit of %d", maxJSONValues)
		}
	}
	return nil
}
