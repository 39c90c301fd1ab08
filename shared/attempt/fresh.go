package attempt

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Fresh says how to make the copies of a project in which a diff is checked.
type Fresh struct {
	// Copy writes the untouched project to a new folder.
	Copy func(dir string) error
	// Commit, if set, makes a git repository of a copy once the changes are in it.
	Commit func(dir string) error
	// Subdir is the working folder, as a slash-separated path from the top.
	Subdir string
	// Scratch is where copies are made; by default, the system's temporary folder.
	Scratch string
	// Reuse is a folder in which checks, one at a time, keep what they have
	// compiled. One could steer the next, so it is not for an agent's code.
	Reuse string
}

// With makes a copy at root, applies the changes in order, calls check, and removes the copy. Check may keep
// other files in scratch. If a change cannot be applied, the error matches ErrUnusable.
func (f Fresh) With(changes []workspace.Diff, check func(root, scratch string) error) (err error) {
	scratch := f.Reuse
	if scratch == "" {
		if scratch, err = os.MkdirTemp(f.Scratch, "rigkit-check-"); err != nil {
			return err
		}
		defer workspace.Discard(scratch)
	}
	root := filepath.Join(scratch, "work")
	defer workspace.Discard(root)
	if err := f.Copy(root); err != nil {
		return err
	}
	for _, diff := range changes {
		if err := diff.Apply(root); exitcode.IsDiskFull(err) {
			return err
		} else if err != nil {
			return unusable{fmt.Errorf("the changes cannot be applied to a fresh copy: %w", err)}
		}
	}
	// The diff may have put a file or a link in the working folder's place.
	if subdir := path.Clean(f.Subdir); subdir != "." {
		if err := workspace.MakeFolder(root, subdir); err != nil {
			return err
		}
	}
	if f.Commit != nil {
		if err := f.Commit(root); errors.Is(err, workspace.ErrInvalidPath) {
			return unusable{fmt.Errorf("the changes cannot be committed: %w", err)}
		} else if err != nil {
			return err
		}
	}
	return check(root, scratch)
}

// CouldNotStart reports whether a check's shell found no such program, or could not execute it.
func CouldNotStart(ended sandbox.Result) bool {
	const cannotExecute, notFound = 126, 127
	return ended.Exceeded == "" && (ended.ExitCode == cannotExecute || ended.ExitCode == notFound)
}
