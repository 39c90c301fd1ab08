package loading

import (
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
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
	root, found := fspath.Nearest(absolute, IsRoot)
	if !found {
		root = fallbackRoot(absolute)
	}
	if file, err = filepath.Rel(root, absolute); err != nil || file == "." {
		return root, "", err
	}
	return root, filepath.ToSlash(file), nil
}

// RefuseSubfolder keeps the AGENTS.md of a package below a harness from being taken for a repository's.
func RefuseSubfolder(dir string) error {
	root, below, err := Locate(dir)
	if err != nil || below == "" {
		return err
	}
	if p, err := plan.Open(root); err != nil || !p.Exists(state.Path) {
		return err
	}
	return exitcode.New("in_subfolder", "this is a subfolder of the harness in %s", root).
		WithHint(`run the command there, or give "." as PATH to treat this folder as a repository of its own`)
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

// IsRoot reports whether dir has a harness or a .git.
func IsRoot(dir string) bool {
	return fspath.Taken(filepath.Join(dir, state.Path)) || fspath.Taken(filepath.Join(dir, ".git"))
}
