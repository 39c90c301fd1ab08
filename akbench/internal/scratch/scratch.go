// Package scratch makes folders that last as long as their process. The process
// holds a lock on its folder, so the next one can tell what a killed one left behind.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/fspath"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const (
	prefix   = "scratch-akbench-"
	lockFile = ".lock"
	// takenFile is written once the lock is held, so no sweep takes a folder that is still being made.
	takenFile = ".taken"
)

// A Folder is one process's own.
type Folder struct {
	Dir  string
	lock *flock.Flock
}

// New makes a folder in parent, and removes those there whose process has died.
func New(parent string) (*Folder, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	sweep(parent)
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	f := folderAt(dir)
	if err := f.lock.Lock(); err != nil {
		return nil, err
	}
	return f, os.WriteFile(filepath.Join(dir, takenFile), nil, 0o600)
}

// ForTempFiles makes a folder in the system's temporary one, and has every
// later temporary file of this process and its children go there.
func ForTempFiles() (*Folder, error) {
	f, err := New(os.TempDir())
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" {
		return f, os.Setenv("TMP", f.Dir)
	}
	return f, os.Setenv("TMPDIR", f.Dir)
}

// Close removes the folder.
func (f *Folder) Close() error {
	return errors.Join(f.lock.Close(), workspace.Remove(f.Dir))
}

func folderAt(dir string) *Folder {
	return &Folder{dir, flock.New(filepath.Join(dir, lockFile))}
}

// sweep reports no failure, since a leftover spoils no result.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if !strings.HasPrefix(entry.Name(), prefix) || !entry.IsDir() || !fspath.Exists(filepath.Join(dir, takenFile)) {
			continue
		}
		// The system's temporary folder is everyone's, so the lock may be a link or a pipe.
		if info, err := os.Lstat(filepath.Join(dir, lockFile)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		f := folderAt(dir)
		if abandoned, _ := f.lock.TryLock(); abandoned {
			_ = f.Close()
		}
	}
}
