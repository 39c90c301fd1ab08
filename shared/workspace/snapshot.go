package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// maxSnapshotFile leaves out data and binaries that no agent could read anyway.
const maxSnapshotFile = 8 * textfile.MiB

// Snapshot copies the project at root into dir for an agent to explore, without the files for which skip is true.
// What a .gitignore names, such as .env, is left out even where there is no repository.
func Snapshot(ctx context.Context, root, dir string, skip func(path string) bool) error {
	files, err := unignoredFiles(ctx, root)
	if err != nil {
		return err
	}
	for _, name := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := filepath.Join(root, name)
		info, err := os.Lstat(from)
		if err != nil || skip(name) || info.Size() > maxSnapshotFile {
			continue // tracked files may have been deleted
		}
		file, err := ReadFile(from, info.Mode())
		if err == nil && file != nil {
			err = Diff{{Path: name, New: file}}.Apply(dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unignoredFiles(ctx context.Context, root string) ([]string, error) {
	if err := git.CheckReadable(ctx, root); err != nil {
		return nil, err
	}
	if files := git.Files(ctx, root); len(files) > 0 {
		return files, nil
	}
	files, err := listWithoutGit(ctx, root)
	if err != nil {
		return nil, err
	}
	empty, err := NewScratch(os.TempDir(), "agentrig")
	if err != nil {
		return nil, err
	}
	defer empty.Close() //nolint:errcheck // a later run tries again
	if err := initRepository(empty.Dir, nil); err != nil {
		return nil, err
	}
	ignored, err := git.WouldIgnore(ctx, empty.Dir, root, files)
	slices.Sort(ignored)
	return slices.DeleteFunc(files, func(name string) bool {
		_, found := slices.BinarySearch(ignored, name)
		return found
	}), err
}
