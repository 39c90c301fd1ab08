package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const ignoreFile = ".gitignore"

// IgnoredWith is [Ignored] for a root whose .gitignore is about to hold other rules.
// git reads such files only from a work tree, so it is shown one that has nothing else.
func IgnoredWith(ctx context.Context, root string, rules []byte, paths []string) ([]string, error) {
	places, err := Output(New(ctx, root, "rev-parse", "--absolute-git-dir", "--show-toplevel", "--show-prefix"))
	lines := strings.Split(string(places), "\n")
	if err != nil || len(lines) < 3 {
		return nil, CheckReadable(ctx, root)
	}
	gitDir, top, prefix := lines[0], lines[1], lines[2]
	tree, err := os.MkdirTemp("", "rigkit-ignore-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(tree) }() // the system clears what is left
	files := map[string][]byte{path.Clean(prefix): rules}
	for _, name := range paths {
		for dir := prefix + name; dir != "."; {
			dir = path.Dir(dir)
			if _, known := files[dir]; !known {
				files[dir], _ = os.ReadFile(filepath.Join(top, dir, ignoreFile)) // most folders have none
			}
		}
	}
	for dir, data := range files {
		if len(data) == 0 && dir != path.Clean(prefix) {
			continue
		}
		if err := os.MkdirAll(filepath.Join(tree, dir), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(tree, dir, ignoreFile), data, 0o600); err != nil {
			return nil, err
		}
	}
	return checkIgnore(ctx, filepath.Join(tree, prefix), paths, "--git-dir", gitDir, "--work-tree", tree, "check-ignore")
}
