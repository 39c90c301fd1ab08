package target

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// ExactText returns a file with its byte order mark and its line endings, unless it has to be decoded first.
func ExactText(p *plan.Plan, name string) (string, error) {
	text, err := p.Text(name)
	if file, _ := p.Read(name); err == nil && utf8.Valid(file.Data) && !bytes.ContainsRune(file.Data, 0) {
		return string(file.Data), nil
	}
	return text, err
}

// ReadSettings reads a JSON file for edits that keep every other byte. A missing file holds nothing.
func ReadSettings(p *plan.Plan, file string) (*safefile.JSON, error) {
	text, err := ExactText(p, file)
	if err != nil {
		return nil, err
	}
	doc, err := safefile.ParseJSON([]byte(cmp.Or(text, "{}\n")))
	if err != nil {
		return nil, exitcode.New("bad_settings", "%s: %w", file, err).
			WithHint("correct the file and run the command again")
	}
	return doc, nil
}
