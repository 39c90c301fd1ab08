package descriptor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Document is anything that opens with a Header.
type Document interface{ Head() *Header }

// Digest returns the digest of a document with its defaults filled in, so
// comments, key order and spelled-out defaults do not change it.
func Digest(d Document) string {
	digest, err := manifest.Document(d)
	if err != nil {
		panic(err) // whatever YAML decodes to has a JSON form
	}
	return digest
}

// Decode fills d from a YAML document, and notes where that was.
func Decode(node *yamlfile.Node, d Document) error {
	// A newer format has new keys too, but its version is the better explanation.
	var format struct {
		Version SchemaVersion `json:"schema_version"`
	}
	if err := node.DecodeKnown(&format); err != nil {
		return err
	}
	d.Head().File, d.Head().Line = node.File, node.Line
	return node.Decode(d)
}

// Errorf returns an error that points at the document's file.
func (h *Header) Errorf(format string, args ...any) *yamlfile.Error {
	return (&yamlfile.Node{File: h.File, Line: h.Line}).Errorf(format, args...)
}

// Find returns the document that ref names: id@version, or id for its newest
// version. Errors call it a kind.
func Find[D Document](kind string, documents []D, ref string) (D, error) {
	id, version, pinned := strings.Cut(ref, "@")
	var matches []D
	for _, d := range documents {
		if h := d.Head(); h.ID == id && (!pinned || h.Version == version) {
			matches = append(matches, d)
		}
	}
	if len(matches) > 0 {
		return slices.MaxFunc(matches, compare), nil
	}
	var valid []string
	for _, d := range documents {
		if pinned {
			valid = append(valid, d.Head().UID())
		} else {
			valid = append(valid, d.Head().ID)
		}
	}
	var none D
	err := exitcode.Unknown(kind, ref, slices.Compact(valid))
	if len(valid) == 0 {
		return none, err.WithHint(`there is no %s here: run "akbench init", or go to a project's folder`, kind)
	}
	return none, err
}

func compare[D Document](a, b D) int {
	return cmp.Or(cmp.Compare(a.Head().ID, b.Head().ID), compareVersions(a.Head().Version, b.Head().Version))
}

// Set holds the descriptors of one kind.
type Set[D Document] struct {
	kind  Kind
	items []D
}

// All returns the descriptors in order of id, then version.
func (s *Set[D]) All() []D { return s.items }

// Find returns the descriptor that ref names: id@version, or id for its newest version.
func (s *Set[D]) Find(ref string) (D, error) { return Find(string(s.kind), s.items, ref) }

// Add registers d. Its id and version may be repeated only with the same content.
func (s *Set[D]) Add(d D) error {
	i, found := slices.BinarySearchFunc(s.items, d, compare)
	switch {
	case !found:
		s.items = slices.Insert(s.items, i, d)
	case Digest(s.items[i]) != Digest(d):
		return d.Head().Errorf("%s %s is also in %s, with other content", s.kind, d.Head().UID(), s.items[i].Head().File).
			WithHint("give one of them another id or version")
	}
	return nil
}

// untypedSet is what the registry needs of a Set of any kind.
type untypedSet interface {
	addDocument(Document) error
	documents() []Document
}

func (s *Set[D]) addDocument(d Document) error { return s.Add(d.(D)) }

func (s *Set[D]) documents() []Document {
	documents := make([]Document, len(s.items))
	for i, d := range s.items {
		documents[i] = d
	}
	return documents
}
