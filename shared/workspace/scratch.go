package workspace

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// The lock lies beside its folder. It is taken before the folder is made and given
// up after that is removed, so a kill at any point leaves no folder that a sweep would miss.
const lockSuffix = ".lock"

func scratchPrefix(tool string) string { return "scratch-" + tool + "-" }

// A Scratch is a folder that lasts no longer than its process. The process holds
// a lock on it, so the next one can tell what a killed one left behind.
type Scratch struct {
	Dir  string
	lock *flock.Flock
}

// NewScratch makes a folder in parent that is named after a tool, and calls [SweepScratch].
func NewScratch(parent, tool string) (*Scratch, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	SweepScratch(parent, tool)
	s := scratchAt(filepath.Join(parent, scratchPrefix(tool)+rand.Text()[:12]))
	if err := s.lock.Lock(); err != nil {
		return nil, err
	}
	return s, os.Mkdir(s.Dir, 0o700)
}

// ScratchForTempFiles makes a folder in the system's temporary one, and has every
// later temporary file of this process and its children go there.
func ScratchForTempFiles(tool string) (*Scratch, error) {
	s, err := NewScratch(os.TempDir(), tool)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" {
		return s, os.Setenv("TMP", s.Dir)
	}
	return s, os.Setenv("TMPDIR", s.Dir)
}

// Close removes the folder.
func (s *Scratch) Close() error {
	if err := errors.Join(Remove(s.Dir), s.lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(s.lock.Path()) // which a sweep may have done just now
}

func scratchAt(dir string) *Scratch { return &Scratch{dir, flock.New(dir + lockSuffix)} }

// SweepScratch removes a tool's folders in parent whose process has died, since they may hold people's text.
// It reports no failure: a leftover spoils no result.
func SweepScratch(parent, tool string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		// The system's temporary folder is everyone's, so the name may be a link's or a pipe's.
		if !isLock || !strings.HasPrefix(name, scratchPrefix(tool)) || !entry.Type().IsRegular() {
			continue
		}
		s := scratchAt(filepath.Join(parent, name))
		if !fspath.Exists(s.Dir) {
			continue // its process is about to take the lock, or has just given it up
		}
		if abandoned, _ := s.lock.TryLock(); abandoned {
			_ = s.Close()
		}
	}
}
