package workspace

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// clone makes a regular file's copy share its blocks, if both lie on one APFS volume, and reports whether it did.
func clone(e entry, from, to string) (bool, error) {
	at := e.in(to)
	if unix.Clonefile(e.in(from), at, unix.CLONE_NOFOLLOW|unix.CLONE_NOOWNERCOPY) != nil {
		return false, nil
	}
	// A clone comes with its source's rights and time.
	err := os.Chmod(at, fs.FileMode(e.Mode).Perm())
	if !e.Installed {
		err = errors.Join(err, os.Chtimes(at, time.Time{}, time.Now()))
	}
	return true, err
}
