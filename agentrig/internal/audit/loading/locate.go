package loading

import (
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Locate returns the root of the repository that holds a path, and the path from there,
// which is "" for the root itself. The root is the nearest folder above with a harness or
// a .git, or else the working directory if it holds the path, or else the path's own folder.
func Locate(name string) (root, file string, err error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", "", err
	}
	root, found := fspath.Nearest(absolute, isRoot)
	if !found {
		root = fallbackRoot(absolute)
	}
	if file, err = filepath.Rel(root, absolute); err != nil || file == "." {
		return root, "", err
	}
	return root, filepath.ToSlash(file), nil
}

func fallbackRoot(absolute string) string {
	cwd, _ := os.Getwd() // without one, it holds nothing
	if fspath.Holds(cwd, absolute) {
		return cwd
	}
	if fspath.IsDir(absolute) {
		return absolute
	}
	return filepath.Dir(absolute)
}

func isRoot(dir string) bool {
	return fspath.Taken(filepath.Join(dir, state.Path)) || fspath.Taken(filepath.Join(dir, ".git"))
}
