package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Place is a user at work in a folder.
type Place struct {
	Home string
	Dir  string
	// Root is the top of the git repository that holds Dir, or else Dir itself.
	Root string
	// Distrusted is the top of another user's repository that holds Dir, if git would refuse it.
	Distrusted string
	// Foreign is set if Root is no repository of the user's, and another user owns it or its modes.
	Foreign bool
}

// noHome stands in for an unknown home folder. Nothing can be read or written
// under it, whereas an empty path would let a repository supply the user's files.
const noHome = os.DevNull

// FindPlace returns the place whose folder is dir, or the working directory if dir is empty.
func FindPlace(dir string) (Place, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		home = noHome
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return Place{}, exitcode.New("no_working_directory", "cannot find the working directory: %w", err).
			WithHint("change to a folder that exists")
	}
	top, trusted := findRepository(dir)
	if trusted {
		return Place{Home: home, Dir: dir, Root: top}, nil
	}
	p := Place{Home: home, Dir: dir, Root: dir, Distrusted: top}
	p.Foreign = top == dir ||
		slices.ContainsFunc([]string{dir, filepath.Dir(p.ProjectModes()), p.ProjectModes()}, isForeign)
	return p, nil
}

// TrustHint says how to make another user's folder count.
const TrustHint = `if it is a repository that you trust, run "git config --global --add safe.directory" with its path`

// RequireOwnProject fails if a project's files would go into another user's folder.
func (p Place) RequireOwnProject() error {
	if p.Foreign {
		return exitcode.New("foreign_folder", "%s belongs to another user", cmp.Or(p.Distrusted, p.Root)).
			WithHint(TrustHint)
	}
	return nil
}

// RequireHome fails if the user's own files cannot be found.
func (p Place) RequireHome() error {
	if strings.HasPrefix(p.ConfigHome(), noHome) || strings.HasPrefix(p.DataDir(), noHome) {
		return exitcode.New("no_home", "cannot find your home folder").WithHint("set HOME")
	}
	return nil
}

// UserDir returns the folder that an environment variable names, or else the
// given path under the home folder.
func (p Place) UserDir(variable, underHome string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(p.Home, underHome)
}

// ConfigHome returns the folder of all the user's configuration. It is ~/.config on every system.
func (p Place) ConfigHome() string { return p.UserDir("XDG_CONFIG_HOME", ".config") }

// ConfigFile returns the path of config.toml.
func (p Place) ConfigFile() string { return filepath.Join(p.ConfigHome(), "rigmode", "config.toml") }

// UserModes returns the default folder of the user's modes.
func (p Place) UserModes() string { return filepath.Join(p.ConfigHome(), "rigmode", "modes") }

// ProjectModes returns the folder of the repository's modes.
func (p Place) ProjectModes() string { return filepath.Join(p.Root, ".agents", "modes") }

// DataDir returns the folder of the logs and of what else rigmode remembers.
func (p Place) DataDir() string {
	return filepath.Join(p.UserDir("XDG_DATA_HOME", ".local/share"), "rigmode")
}

// Expand replaces a leading ~ with the home folder.
func (p Place) Expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(p.Home, rest)
	}
	return path
}

// InWorkTree reports whether path, with its links followed, is in the work tree
// under root. Git's own folder, which can hold credentials, is not part of it.
func InWorkTree(root, path string) bool {
	resolved := fspath.Resolve(path)
	if _, err := os.Readlink(resolved); err == nil {
		return false // a broken link could lead anywhere
	}
	relative, inside := fspath.Below(fspath.Resolve(root), resolved)
	return inside && !slices.Contains(strings.Split(strings.ToLower(relative), string(filepath.Separator)), ".git")
}
