package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

const undoVersion = 1

// An undo restores what uninstalling would tidy away although the user had it
// before, such as an empty "hooks" object or an empty file. It holds only the
// bytes that differ, since settings can hold secrets.
type undo struct {
	Version int `json:"version"`
	// Digest is that of the tidied file. Once the user has edited it, the undo no longer applies.
	Digest string `json:"digest"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Text   []byte `json:"text"`
}

func undoPath(at config.Place, file string) string {
	return filepath.Join(at.DataDir(), "undo", manifest.Name(file)+".json")
}

// saveUndo records how to turn tidied back into original, if they differ.
func saveUndo(at config.Place, file string, tidied, original []byte) error {
	if original == nil || tidied != nil && bytes.Equal(tidied, original) {
		dropUndo(at, file)
		return nil
	}
	u := undo{Version: undoVersion, Digest: manifest.Bytes(tidied), End: len(tidied), Text: original}
	for u.Start < u.End && len(u.Text) > 0 && tidied[u.Start] == u.Text[0] {
		u.Start, u.Text = u.Start+1, u.Text[1:]
	}
	for u.Start < u.End && len(u.Text) > 0 && tidied[u.End-1] == u.Text[len(u.Text)-1] {
		u.End, u.Text = u.End-1, u.Text[:len(u.Text)-1]
	}
	data, err := json.Marshal(u)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(at.DataDir(), 0o700); err != nil {
		return err
	}
	return safefile.Write(undoPath(at, file), data, 0o600)
}

// applyUndo returns tidied as it was before the hook came, as far as that is known.
func applyUndo(at config.Place, file string, tidied []byte) []byte {
	var u undo
	if !setting(undoPath(at, file), &u) || u.Version != undoVersion || u.Digest != manifest.Bytes(tidied) ||
		u.Start < 0 || u.Start > u.End || u.End > len(tidied) {
		return tidied
	}
	return append([]byte{}, slices.Concat(tidied[:u.Start], u.Text, tidied[u.End:])...)
}

// dropUndo may fail unnoticed, since a stale undo only ever restores bytes that the user wrote.
func dropUndo(at config.Place, file string) { _ = os.Remove(undoPath(at, file)) }
