package workspace

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// CopyTree copies the folder from into to, leaving out git repositories and caches.
func CopyTree(from, to string) error {
	var entries []entry
	err := walk(from, "", func(e entry) (bool, error) {
		if isCache(from, e) {
			return false, nil
		}
		entries = append(entries, e)
		return true, nil
	})
	if err != nil {
		return err
	}
	return copier{from: from, to: to}.copy(entries)
}

type copier struct {
	from, to string
	oldDir   string // what to replace with to, in entries marked Relocate
}

// filesPerWorker keeps small trees on one goroutine.
const filesPerWorker = 256

func (c copier) copy(entries []entry) error {
	if err := os.MkdirAll(c.to, 0o755); err != nil {
		return err
	}
	for _, e := range entries {
		if e.isDir() {
			if err := os.Mkdir(e.in(c.to), 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return inBatches(entries, c.copyFiles)
}

func inBatches(entries []entry, do func(batch []entry) error) error {
	if len(entries) <= filesPerWorker {
		return do(entries)
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(entries, filesPerWorker) {
		workers.Go(func() error { return do(batch) })
	}
	return workers.Wait()
}

func (c copier) copyFiles(entries []entry) error {
	for _, e := range entries {
		if e.isDir() {
			continue
		}
		if err := c.copyFile(e); err != nil {
			return err
		}
	}
	return nil
}

func (c copier) copyFile(e entry) error {
	if e.Mode == Symlink || e.Relocate {
		f, err := e.read(c.from)
		if err != nil {
			return err
		}
		if e.Relocate {
			f.Data = bytes.ReplaceAll(f.Data, []byte(c.oldDir), []byte(c.to))
		}
		return f.create(e.in(c.to))
	}

	if cloned, err := clone(e, c.from, c.to); cloned {
		return err
	}
	source, err := os.Open(e.in(c.from))
	if err != nil {
		return err
	}
	defer source.Close()
	if err := createFile(e.in(c.to), e.Mode, source); err != nil || !e.Installed {
		return err
	}
	// Compiled Python is only used while its source keeps its time.
	info, err := source.Stat()
	if err != nil {
		return err
	}
	return os.Chtimes(e.in(c.to), time.Time{}, info.ModTime())
}

// create writes f at a path where nothing is.
func (f *File) create(path string) error {
	if f.Mode == Symlink {
		return os.Symlink(string(f.Data), path)
	}
	return createFile(path, f.Mode, bytes.NewReader(f.Data))
}

func createFile(path string, mode Mode, content io.Reader) error {
	if mode == Executable {
		// A child forked now would hold the file open, and executing it would fail.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(mode).Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Remove deletes a tree, even one whose folders were made read-only. Of a layer, it deletes what lies beside it too.
func Remove(dir string) error {
	if dir == "" {
		return nil
	}
	return errors.Join(removeTree(dir), removeTree(filepath.Clean(dir)+mountSuffix))
}

func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	regainAccess(dir)
	return os.RemoveAll(dir)
}

// Discard is Remove for a temporary folder, whose leftovers spoil no result.
func Discard(dir string) { _ = Remove(dir) }

// regainAccess gives the owner back its rights. What it cannot fix, the next
// operation reports.
func regainAccess(dir string) {
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, _ error) error {
		if d == nil {
			return nil
		}
		if info, err := d.Info(); err == nil && d.IsDir() {
			_ = os.Chmod(path, info.Mode().Perm()|0o700)
		} else if err == nil && info.Mode().IsRegular() {
			_ = os.Chmod(path, info.Mode().Perm()|0o600)
		}
		return nil
	})
}
