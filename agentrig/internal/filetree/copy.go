package filetree

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxCopied leaves out data and binaries that no agent could read anyway.
const maxCopied = 8 * textfile.MiB

// CopyTo writes the tree into dir for an agent to explore, without the files
// for which skip is true. What git ignores, such as .env, is not in the tree.
func (t *Tree) CopyTo(ctx context.Context, dir string, skip func(path string) bool) error {
	for _, name := range t.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := filepath.Join(t.Root, name)
		info, err := os.Lstat(from)
		if err != nil || skip(name) || info.Size() > maxCopied {
			continue // tracked files may have been deleted
		}
		file, err := workspace.ReadFile(from, info.Mode())
		if err == nil && file != nil {
			err = workspace.Diff{{Path: name, New: file}}.Apply(dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
