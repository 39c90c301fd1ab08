package settings

import (
	"bytes"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/manifest"
)

const undoVersion = 1

// An Undo restores what removing an entry tidies away although the user had it
// before, such as an empty "hooks" object or an empty file. It holds only the
// bytes that differ, since settings can hold secrets.
type Undo struct {
	Version int `json:"version"`
	// Digest is that of the tidied file. Once the user has edited it, the undo no longer applies.
	Digest string `json:"digest"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Text   []byte `json:"text"`
}

// NewUndo returns how to turn tidied back into original, and whether that is needed.
// Either is nil for a file that does not exist.
func NewUndo(tidied, original []byte) (u Undo, needed bool) {
	if original == nil || tidied != nil && bytes.Equal(tidied, original) {
		return u, false
	}
	u = Undo{Version: undoVersion, Digest: manifest.Bytes(tidied), End: len(tidied), Text: original}
	for u.Start < u.End && len(u.Text) > 0 && tidied[u.Start] == u.Text[0] {
		u.Start, u.Text = u.Start+1, u.Text[1:]
	}
	for u.Start < u.End && len(u.Text) > 0 && tidied[u.End-1] == u.Text[len(u.Text)-1] {
		u.End, u.Text = u.End-1, u.Text[:len(u.Text)-1]
	}
	return u, true
}

// Apply returns the original, or tidied itself if the undo was not made for it.
func (u Undo) Apply(tidied []byte) []byte {
	if u.Version != undoVersion || u.Digest != manifest.Bytes(tidied) ||
		u.Start < 0 || u.Start > u.End || u.End > len(tidied) {
		return tidied
	}
	return append([]byte{}, slices.Concat(tidied[:u.Start], u.Text, tidied[u.End:])...)
}
