// Package attempt measures an agent's work so that the agent cannot steer the result. The steps are:
//
//  1. [NewDirs] makes a copy of the project and an empty home.
//  2. [Run] has the agent work there, able to reach only the hosts that it is given.
//  3. [Dirs.Collect] takes the diff, once all its processes have ended.
//  4. [Guard.Admit] drops from it the changes to tests, and to whatever runs them.
//  5. [Fresh.With] applies the rest to a copy that the agent never touched, for the checks.
package attempt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// ErrUnusable marks work that cannot be collected, or applied to a fresh copy. Callers count it as a
// failure: as missing data it would leave the success rate, and so be better for the agent than failing.
var ErrUnusable = errors.New("the changes are unusable")

// unusable is an error that matches ErrUnusable, and keeps its own message.
type unusable struct{ error }

func (u unusable) Unwrap() []error { return []error{ErrUnusable, u.error} }

// clientFiles are what a client writes by itself when it finds its folder.
// Counting them would hold the presence of agent files against the agent.
var clientFiles = []string{
	".opencode/.gitignore", ".opencode/package.json", ".opencode/package-lock.json", ".opencode/bun.lock",
}

// Dirs are the folders in which an agent works once.
type Dirs struct {
	// Root holds the other two. Removing it ends the attempt.
	Root, Workspace, Home string
}

// NewDirs makes an empty home in root, and has checkout make the workspace beside it.
// It returns the folders also with an error, for the caller to remove.
func NewDirs(root string, checkout func(dir string) error) (Dirs, error) {
	d := Dirs{Root: root, Workspace: filepath.Join(root, "workspace"), Home: filepath.Join(root, "home")}
	if err := os.MkdirAll(d.Home, 0o700); err != nil {
		return d, err
	}
	return d, checkout(d.Workspace)
}

// Collect returns what the agent changed since base, less the paths for which skip, if set, is true.
// It also names the ignored files that were too large to take. Any error matches ErrUnusable.
func (d Dirs) Collect(
	ctx context.Context, base *workspace.Base, skip func(path string) bool,
) (diff workspace.Diff, leftOut []string, err error) {
	// Ctrl-C must not lose the diff, nor make the agent's failure of it.
	diff, leftOut, err = base.Collect(context.WithoutCancel(ctx), d.Workspace, func(path string) bool {
		return slices.Contains(clientFiles, path) || skip != nil && skip(path)
	})
	if err != nil {
		err = unusable{err}
	}
	return diff, leftOut, err
}
