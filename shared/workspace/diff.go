package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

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
	s, err := b.survey(dir, skip)
	if err != nil {
		return nil, err
	}
	return s.diff()
}

// A survey lists the differences between a workspace and its base, without their content.
type survey struct {
	base             *Base
	dir              string
	changed, deleted []entry
	withCaches       bool
}

func (b *Base) survey(dir string, skip func(string) bool) (*survey, error) {
	if skip == nil {
		skip = func(string) bool { return false }
	}
	s := &survey{base: b, dir: dir}
	return s, s.withAccess(func() error { return s.compare(skip) })
}

// withAccess tries read again if the agent has taken away the rights that it needs.
func (s *survey) withAccess(read func() error) error {
	err := read()
	if errors.Is(err, fs.ErrPermission) {
		regainAccess(s.dir)
		err = read()
	}
	return err
}

func (s *survey) compare(skip func(string) bool) error {
	s.changed, s.deleted = nil, nil
	present := map[string]bool{} // the base's files that are still files
	err := walk(s.dir, "", func(e entry) (bool, error) {
		old, known := s.base.byPath[e.Path]
		if old.Installed || skip(e.Path) || (!known && !s.withCaches && isCache(s.dir, e)) {
			return false, nil
		}
		if e.isDir() && !e.tooDeep() {
			return true, nil
		}
		present[e.Path] = true
		same, err := s.same(old, e)
		if !same {
			s.changed = append(s.changed, e)
		}
		return false, err
	})
	// A workspace that is gone has had all its files deleted.
	if _, gone := os.Lstat(s.dir); err != nil && !errors.Is(gone, fs.ErrNotExist) {
		return err
	}

	tracked := s.base.listing.Tracked
	if _, isLayer := layerAt(s.dir); isLayer {
		if tracked, err = s.base.covered(s.dir, ""); err != nil {
			return err
		}
	}
	skipped := map[string]bool{}
	for _, e := range tracked {
		if skipped[path.Dir(e.Path)] || skip(e.Path) {
			skipped[e.Path] = true
		} else if !e.isDir() && !present[e.Path] {
			s.deleted = append(s.deleted, e)
		}
	}
	return nil
}

// same reads a file only if it has the size of the base's, so that a huge one costs nothing.
func (s *survey) same(old, now entry) (bool, error) {
	if old.Mode != now.Mode || old.Size != now.Size || now.isDir() {
		return false, nil
	}
	before, err := old.read(s.base.tree())
	if err != nil {
		return false, err
	}
	after, err := now.read(s.dir)
	return before.equal(after), err
}

// diff reads the files that differ.
func (s *survey) diff() (Diff, error) {
	if err := s.base.checkLimits(s.changed); err != nil {
		return nil, err
	}
	var diff Diff
	for i, e := range slices.Concat(s.changed, s.deleted) {
		old, err := s.base.File(e.Path)
		c := Change{Path: e.Path, Old: old}
		if err == nil && i < len(s.changed) {
			c.New, err = s.read(e)
		}
		if err != nil {
			return nil, err
		}
		diff = append(diff, c)
	}
	slices.SortFunc(diff, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return diff, nil
}

func (s *survey) read(e entry) (f *File, err error) {
	err = s.withAccess(func() (err error) {
		f, err = e.read(s.dir)
		return err
	})
	return f, err
}

// isCache reports whether tools make the entry as they run, and can make it again.
func isCache(root string, e entry) bool {
	name := path.Base(e.Path)
	if !e.isDir() {
		return toolchain.IsCache(name) || name == ".coverage" || path.Ext(name) == ".pyc"
	}
	holds := func(file string) bool { return fspath.Taken(filepath.Join(e.in(root), file)) }
	switch name {
	case ".venv", "venv":
		return holds("pyvenv.cfg")
	case "target":
		return holds("CACHEDIR.TAG") || holds("maven-status")
	}
	return toolchain.IsArtifact(name) || path.Ext(name) == ".egg-info"
}

// Apply makes the changes in dir. Whatever stands in a new file's way is
// replaced, so no link is followed. Nothing else may be writing to dir.
func (d Diff) Apply(dir string) error {
	var deleted []string
	for _, c := range d {
		if !filepath.IsLocal(c.Path) {
			return fmt.Errorf("the path %q leaves the workspace", c.Path)
		}
		if c.New == nil {
			deleted = append(deleted, c.Path)
		}
	}
	if len(d) == 0 {
		return nil
	}
	to := folderAt(dir)
	if err := to.deleteFiles(deleted); err != nil {
		return err
	}
	for _, c := range d {
		if c.New != nil {
			if err := replaceFile(to, c.Path, c.New); err != nil {
				return err
			}
		}
	}
	return nil
}

// A folder is a workspace to edit: a plain one, or a layer. Names in it are slash-separated.
type folder interface {
	path(name string) string
	// deleteFiles also removes the folders that it leaves empty, as git does.
	deleteFiles(names []string) error
	makeFolder(name string) error
}

func folderAt(dir string) folder {
	if l, ok := layerAt(dir); ok {
		return l
	}
	return plainFolder(dir)
}

type plainFolder string

func (root plainFolder) path(name string) string { return filepath.Join(string(root), name) }

func (root plainFolder) deleteFiles(names []string) error {
	for _, name := range names {
		if err := deleteFile(string(root), name); err != nil {
			return err
		}
	}
	return nil
}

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
func MakeFolder(root, name string) error { return folderAt(root).makeFolder(name) }

func (root plainFolder) makeFolder(name string) error {
	at := string(root)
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

func replaceFile(root folder, name string, f *File) error {
	if err := root.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	at := root.path(name)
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
			return false, exitcode.ErrTooLarge.New("%s holds more than the limit of %d MiB or %d files, with %s", dir,
				MaxDiffBytes>>20, MaxDiffFiles, e.Path).
				WithHint("move out what is not needed")
		}
		f, err := e.read(dir)
		diff = append(diff, Change{Path: path.Join(under, e.Path), New: f})
		return false, err
	})
	return diff, err
}
