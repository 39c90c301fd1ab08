package hook

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

func undoPath(at config.Place, file string) string {
	return filepath.Join(at.DataDir(), "undo", manifest.Name(file)+".json")
}

// saveUndo records how to turn tidied back into original, if they differ.
func saveUndo(at config.Place, file string, tidied, original []byte) error {
	undo, needed := settings.NewUndo(tidied, original)
	if !needed {
		dropUndo(at, file)
		return nil
	}
	data, err := json.Marshal(undo)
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
	var undo settings.Undo
	if !settings.Lookup(undoPath(at, file), &undo) {
		return tidied
	}
	return undo.Apply(tidied)
}

// dropUndo may fail unnoticed, since a stale undo only ever restores bytes that the user wrote.
func dropUndo(at config.Place, file string) { _ = os.Remove(undoPath(at, file)) }
