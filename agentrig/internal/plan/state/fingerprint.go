package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// digestBytes is how much of a SHA-256 is kept: plenty to notice an edit, and short enough to read.
const digestBytes = 8

// Fingerprint identifies what agentrig wrote, as EXACT:NORMALIZED. The first digest overlooks
// only line endings, and the second all that a formatter may change. After a git merge
// several are valid, and stand separated by spaces.
type Fingerprint string

// FingerprintOf returns the fingerprint of data. Its name tells the format.
func FingerprintOf(name string, data []byte) Fingerprint {
	return Fingerprint(exact(data) + ":" + digest(normalize(name, data)))
}

// Is reports whether f is the fingerprint of exactly that data and no other.
func (f Fingerprint) Is(data []byte) bool {
	return !f.IsMerged() && f.Wrote(data)
}

// IsMerged reports whether f holds what several branches wrote.
func (f Fingerprint) IsMerged() bool { return strings.Contains(string(f), " ") }

// includes reports whether f covers all that other does.
func (f Fingerprint) includes(other Fingerprint) bool {
	return f == other || other != dropped && f != "" && f.Or(other) == f
}

// Wrote reports whether data is, line endings aside, what agentrig wrote.
func (f Fingerprint) Wrote(data []byte) bool {
	return f != "" && strings.Contains(string(f), exact(data)+":")
}

// Covers reports whether data is, layout aside, what agentrig wrote.
func (f Fingerprint) Covers(name string, data []byte) bool {
	return f.Wrote(data) || f != "" && strings.Contains(string(f), ":"+digest(normalize(name, data)))
}

// Or returns a fingerprint that covers what either does.
func (f Fingerprint) Or(other Fingerprint) Fingerprint {
	for one := range strings.FieldsSeq(string(other)) {
		if !strings.Contains(string(f), one) {
			f = Fingerprint(strings.TrimSpace(string(f) + " " + one))
		}
	}
	return f
}

// SameButForLayout reports whether two contents of the named file differ in layout at most.
func SameButForLayout(name string, a, b []byte) bool {
	return bytes.Equal(normalize(name, a), normalize(name, b))
}

func exact(data []byte) string {
	if bytes.IndexByte(data, '\r') >= 0 && bytes.IndexByte(data, 0) < 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return digest(data)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:digestBytes])
}

func normalize(name string, data []byte) []byte {
	text, err := textfile.Decode(name, data)
	if err != nil {
		return data
	}
	switch path.Ext(name) {
	case ".md", ".mdc":
		return []byte(markdown.Normalize(text))
	case ".json":
		if compact, err := compactJSON(text); err == nil {
			return compact
		}
	case ".toml":
		if plain, err := plainTOML(text); err == nil {
			return plain
		}
	case ".yml", ".yaml":
		if strings.HasPrefix(text, "---\n") && strings.Contains(text, "\n---\n") {
			return []byte(markdown.Normalize(text))
		}
		if plain, err := plainYAML(text); err == nil {
			return plain
		}
	}
	return []byte(strings.TrimRight(text, "\n"))
}

// compactJSON drops the whitespace of JSON that has no comments.
func compactJSON(text string) ([]byte, error) {
	var compact bytes.Buffer
	err := json.Compact(&compact, []byte(text))
	return compact.Bytes(), err
}

// plainTOML writes a document's values in one fixed way, followed by its comment lines.
func plainTOML(text string) ([]byte, error) {
	var document any
	if err := tomlfile.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	plain, err := toml.Marshal(document)
	return withComments(plain, text), err
}

// plainYAML is plainTOML for YAML.
func plainYAML(text string) ([]byte, error) {
	document, err := yamlfile.ParseOne("", text)
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(document.Value())
	return withComments(plain, text), err
}

func withComments(plain []byte, text string) []byte {
	for line := range strings.Lines(text) {
		if _, comment, ok := strings.Cut(line, "#"); ok {
			plain = append(plain, strings.TrimSpace(comment)...)
		}
	}
	return plain
}
