package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/fspath"
	"github.com/rigkit-dev/rigkit/shared/litter"
)

// The limits of a diff.
const (
	MaxDiffBytes = 64 << 20 // of new content
	MaxDiffFiles = 20_000   // added or modified
	maxPath      = 768      // bytes, which leaves room for the folder of any copy
)

// ErrTooLarge reports changes past the limits of a diff.
var ErrTooLarge = fmt.Errorf("the changes exceed %d MiB, %d files, or %d bytes in a path", MaxDiffBytes>>20, MaxDiffFiles, maxPath)

// A Change is a file that differs. Old is nil if it was added, New if it was deleted.
type Change struct {
	Path     string // slash-separated
	Old, New *File
}

// A Diff is a list of changes, sorted by path.
type Diff []Change

// Diff compares the workspace in dir with the base. It leaves out what Setup
// made, new caches, and the files and folders for which skip, if set, is true.
// Nothing may be writing to dir.
func (b *Base) Diff(dir string, skip func(path string) bool) (Diff, error) {
	if skip == nil {
		skip = func(string) bool { return false }
	}
	diff, err := b.diff(dir, skip)
	if errors.Is(err, fs.ErrPermission) {
		regainAccess(dir)
		diff, err = b.diff(dir, skip)
	}
	return diff, err
}

// A comparison collects the differences between a workspace and its base.
type comparison struct {
	base    *Base
	dir     string
	diff    Diff
	size    int64
	present map[string]bool // the base's files that are still files
}

func (b *Base) diff(dir string, skip func(string) bool) (Diff, error) {
	c := comparison{base: b, dir: dir, present: make(map[string]bool, len(b.listing.Tracked))}
	err := walk(dir, "", func(e entry) (bool, error) {
		old, known := b.byPath[e.Path]
		if old.Installed || skip(e.Path) || (!known && isCache(dir, e)) {
			return false, nil
		}
		if len(e.Path) > maxPath {
			return false, ErrTooLarge
		}
		if e.isDir() {
			return true, nil
		}
		return false, c.compare(e)
	})
	// A workspace that is gone has had all its files deleted.
	if _, gone := os.Lstat(dir); err != nil && !errors.Is(gone, fs.ErrNotExist) {
		return nil, err
	}

	skipped := map[string]bool{}
	for _, e := range b.listing.Tracked {
		if skipped[path.Dir(e.Path)] || skip(e.Path) {
			skipped[e.Path] = true
		} else if !e.isDir() && !c.present[e.Path] {
			old, err := e.read(b.tree())
			if err != nil {
				return nil, err
			}
			c.diff = append(c.diff, Change{Path: e.Path, Old: old})
		}
	}
	slices.SortFunc(c.diff, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return c.diff, nil
}

func (c *comparison) compare(e entry) error {
	if e.Size != c.base.byPath[e.Path].Size && c.size+e.Size > MaxDiffBytes {
		return ErrTooLarge
	}
	old, err := c.base.File(e.Path)
	if err != nil {
		return err
	}
	now, err := e.read(c.dir)
	if err != nil {
		return err
	}
	c.present[e.Path] = true
	if old != nil && old.Mode == now.Mode && bytes.Equal(old.Data, now.Data) {
		return nil
	}
	c.diff = append(c.diff, Change{e.Path, old, now})
	if c.size += e.Size; c.size > MaxDiffBytes || len(c.diff) > MaxDiffFiles {
		return ErrTooLarge
	}
	return nil
}

// isCache reports whether tools make the entry as they run, and can make it again.
func isCache(root string, e entry) bool {
	name := path.Base(e.Path)
	if !e.isDir() {
		return litter.IsCache(name) || name == ".coverage" || path.Ext(name) == ".pyc"
	}
	holds := func(file string) bool { return fspath.Taken(filepath.Join(e.in(root), file)) }
	switch name {
	case ".venv", "venv":
		return holds("pyvenv.cfg")
	case "target":
		return holds("CACHEDIR.TAG") || holds("maven-status")
	}
	return litter.Is(name) || path.Ext(name) == ".egg-info"
}

// Apply makes the changes in dir. Whatever stands in a new file's way is
// replaced, so no link is followed. Nothing else may be writing to dir.
func (d Diff) Apply(dir string) error {
	for _, c := range d {
		if !filepath.IsLocal(c.Path) {
			return fmt.Errorf("the path %q leaves the workspace", c.Path)
		}
		if c.New == nil {
			if err := deleteFile(dir, c.Path); err != nil {
				return err
			}
		}
	}
	for _, c := range d {
		if c.New != nil {
			if err := replaceFile(dir, c.Path, c.New); err != nil {
				return err
			}
		}
	}
	return nil
}

// deleteFile also removes the folders that it leaves empty, as git does.
func deleteFile(root, name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if !fspath.IsPlainDir(filepath.Join(root, dir)) {
			return nil
		}
	}
	if err := os.RemoveAll(filepath.Join(root, name)); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "." && os.Remove(filepath.Join(root, dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

// MakeFolder makes sure that a slash-separated path in root is a real folder,
// by replacing any file or link on the way.
func MakeFolder(root, name string) error {
	at := root
	for part := range strings.SplitSeq(name, "/") {
		if at = filepath.Join(at, part); part == "." || fspath.IsPlainDir(at) {
			continue
		}
		if err := errors.Join(os.RemoveAll(at), os.Mkdir(at, 0o755)); err != nil {
			return err
		}
	}
	return nil
}

func replaceFile(root, name string, f *File) error {
	if err := MakeFolder(root, path.Dir(name)); err != nil {
		return err
	}
	at := filepath.Join(root, name)
	if err := os.RemoveAll(at); err != nil {
		return err
	}
	return f.create(at)
}

// Overlay returns the diff that lays the files of dir, apart from caches, over
// the folder under of a workspace ("" for its top).
func Overlay(dir, under string) (Diff, error) {
	var diff Diff
	var size int64
	err := walk(dir, "", func(e entry) (bool, error) {
		if cache := isCache(dir, e); cache || e.isDir() {
			return !cache, nil
		}
		if size += e.Size; size > MaxDiffBytes || len(diff) == MaxDiffFiles {
			return false, exitcode.New("too_large", "%s holds more than the limit of %d MiB or %d files, with %s", dir, MaxDiffBytes>>20, MaxDiffFiles, e.Path).
				WithHint("move out what is not needed")
		}
		f, err := e.read(dir)
		diff = append(diff, Change{Path: path.Join(under, e.Path), New: f})
		return false, err
	})
	return diff, err
}
