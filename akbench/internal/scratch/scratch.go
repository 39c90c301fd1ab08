// Package scratch makes folders that last as long as their process. The process
// holds a lock on its folder, so the next one can tell what a killed one left behind.
package scratch

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The lock lies beside its folder. It is taken before the folder is made and given
// up after that is removed, so a kill at any point leaves no folder that a sweep would miss.
const prefix, lockSuffix = "scratch-akbench-", ".lock"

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
	f := folderAt(filepath.Join(parent, prefix+rand.Text()[:12]))
	if err := f.lock.Lock(); err != nil {
		return nil, err
	}
	return f, os.Mkdir(f.Dir, 0o700)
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
	if err := errors.Join(workspace.Remove(f.Dir), f.lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(f.lock.Path()) // which a sweep may have done just now
}

func folderAt(dir string) *Folder { return &Folder{dir, flock.New(dir + lockSuffix)} }

// sweep reports no failure, since a leftover spoils no result.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		// The system's temporary folder is everyone's, so the name may be a link's or a pipe's.
		if !isLock || !strings.HasPrefix(name, prefix) || !entry.Type().IsRegular() {
			continue
		}
		f := folderAt(filepath.Join(parent, name))
		if !fspath.Exists(f.Dir) {
			continue // its process is about to take the lock, or has just given it up
		}
		if abandoned, _ := f.lock.TryLock(); abandoned {
			_ = f.Close()
		}
	}
}
