package evaldir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Unpack writes a folder of bundled files, at its usual path, into a scratch folder that the caller closes.
func Unpack(dir string) (*workspace.Scratch, error) {
	scratch, err := workspace.NewScratch(os.TempDir(), "agentrig")
	if err != nil {
		return nil, err
	}
	files, _ := fs.Sub(install.Templates(), dir) // the name is valid
	if err := os.CopyFS(filepath.Join(scratch.Dir, dir), files); err != nil {
		return nil, errors.Join(err, scratch.Close())
	}
	return scratch, nil
}
