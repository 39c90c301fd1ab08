package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// A layer is a workspace that holds only what differs from its base, in the form of overlayfs's upper folder: a
// whiteout stands for a deletion, and an opaque folder hides the base's folder of that name. A sandbox shows the
// two merged. Outside one, files can be added to it and written ones read, but the unchanged ones are not there.
//
// What makes a folder a layer lies beside it, out of any command's reach: overlayfs's work folder, and numbered
// links to the lower folders, of which the first is the base's tree.
type layer struct{ dir, tree string }

const (
	mountSuffix = ".rigkit-overlay"
	workDir     = "work"
)

// A Mount says how to show a layer as a whole workspace: Dir over the Lower folders, at Dir's own path.
type Mount struct {
	Dir, Work string
	Lower     []string
}

// MountOf returns the mount that the workspace in dir needs, or nil if it is a full copy.
func MountOf(dir string) *Mount {
	beside := filepath.Clean(dir) + mountSuffix
	var lower []string
	for {
		target, err := os.Readlink(filepath.Join(beside, strconv.Itoa(len(lower))))
		if err != nil {
			break
		}
		lower = append(lower, target)
	}
	if lower == nil {
		return nil
	}
	return &Mount{Dir: dir, Work: filepath.Join(beside, workDir), Lower: lower}
}

func layerAt(dir string) (layer, bool) {
	if m := MountOf(dir); m != nil {
		return layer{dir, m.Lower[0]}, true
	}
	return layer{}, false
}

func makeLayer(dir string, lower ...string) error {
	beside := dir + mountSuffix
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.MkdirAll(filepath.Join(beside, workDir), 0o700)); err != nil {
		return err
	}
	for i, target := range lower {
		if err := os.Symlink(target, filepath.Join(beside, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

// Layer is [Base.Checkout], or without git [Base.Copy], at a cost that does not grow with the tree. Commands see
// the workspace only through [MountOf], and [CheckLayers] tells whether they can. This package's functions take it
// as they take a full copy.
func (b *Base) Layer(dir string, git bool) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	relocated, err := b.lower.prepare(b)
	if err != nil {
		return err
	}
	lower := []string{b.tree()}
	if git {
		lower = append(lower, b.lowerGit())
	}
	if err := makeLayer(dir, lower...); err != nil {
		return err
	}
	return copier{from: b.tree(), to: dir, oldDir: b.listing.SetupDir}.copy(relocated)
}

// Size returns the number of files and folders in a full copy.
func (b *Base) Size() int { return len(b.byPath) }

// CheckLayers tries a layer in the folder copies, over a tree in the folder bases. Run executes a shell script in
// the mount. Not every file system can be a part of an overlay, and some mount but then cannot move a folder.
func CheckLayers(bases, copies string, run func(m *Mount, script string) error) error {
	tree, err := NewScratch(bases, "overlay")
	if err != nil {
		return err
	}
	defer tree.Close() //nolint:errcheck // The next one sweeps up.
	parent, err := os.MkdirTemp(copies, "rigkit-probe-")
	if err != nil {
		return err
	}
	defer Discard(parent)
	dir, empty := filepath.Join(parent, "layer"), &File{Mode: Regular}
	files := Diff{{Path: "gone", New: empty}, {Path: "d/old", New: empty}}
	if err := errors.Join(files.Apply(tree.Dir), makeLayer(dir, tree.Dir)); err != nil {
		return err
	}
	if err := (Diff{{Path: "gone"}}).Apply(dir); err != nil {
		return err
	}
	// The twin tells a rename from the copy that mv would otherwise make.
	const script = "set -ex; test ! -e gone; ln d/old twin; mv d e; echo >>twin; test -s e/old; mkdir d; test ! -e d/old"
	if err := run(MountOf(dir), script); err != nil {
		return err
	}
	if opaque, err := isOpaque(filepath.Join(dir, "d")); !opaque {
		return errors.Join(errors.New("a replaced folder is not marked as such"), err)
	}
	return nil
}

// Expose puts in a layer those of the named files that it only shows, so that they can be read from outside a
// sandbox. A full copy has them already.
func Expose(dir string, names ...string) error {
	l, ok := layerAt(dir)
	if !ok {
		return nil
	}
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(l.tree, name))
		if err != nil {
			continue
		}
		file, err := ReadFile(filepath.Join(l.tree, name), info.Mode())
		if err != nil {
			return err
		}
		state, err := l.enter(path.Dir(name), false)
		if err != nil {
			return err
		}
		at := filepath.Join(dir, name)
		if file == nil || state != merged || fspath.Taken(at) {
			continue
		}
		if err := file.create(at); err != nil {
			return err
		}
		if file.Mode != Symlink {
			_ = os.Chtimes(at, time.Time{}, info.ModTime()) // A later time only makes a build do more.
		}
	}
	return nil
}

// A folderState says what commands find at a path of a layer.
type folderState int

const (
	noFolder  folderState = iota
	ownFolder             // only the layer's files
	merged                // the base's files too
)

// enter gives the layer the folders of a slash-separated path that it only shows so far. With force, it also makes
// those that are missing, in place of any file or link.
func (l layer) enter(name string, force bool) (folderState, error) {
	state, at := merged, ""
	for part := range strings.SplitSeq(name, "/") {
		if part == "." {
			continue
		}
		at = filepath.Join(at, part)
		own, below := filepath.Join(l.dir, at), state == merged && fspath.IsPlainDir(filepath.Join(l.tree, at))
		info, err := os.Lstat(own)
		hides := false
		switch {
		case err == nil && info.IsDir():
			if below {
				hides, err = isOpaque(own)
			}
		case errors.Is(err, fs.ErrNotExist) && below:
			err = os.Mkdir(own, 0o755)
		case !force:
			return noFolder, nil
		default:
			if hides, err = true, errors.Join(os.RemoveAll(own), os.Mkdir(own, 0o755)); err == nil && below {
				err = makeOpaque(own)
			}
		}
		if err != nil {
			return noFolder, err
		}
		if hides || !below {
			state = ownFolder
		}
	}
	return state, nil
}

func (l layer) path(name string) string { return filepath.Join(l.dir, name) }

func (l layer) makeFolder(name string) error {
	_, err := l.enter(name, true)
	return err
}

func (l layer) deleteFiles(names []string) error {
	for len(names) > 0 {
		var folders []string
		for _, name := range names {
			state, err := l.enter(path.Dir(name), false)
			if err == nil && state != noFolder {
				folders, err = append(folders, path.Dir(name)), l.delete(name, state)
			}
			if err != nil {
				return err
			}
		}
		slices.Sort(folders)
		names = slices.DeleteFunc(slices.Compact(folders), func(name string) bool { return name == "." || !l.isEmpty(name) })
	}
	return nil
}

func (l layer) delete(name string, parent folderState) error {
	at := filepath.Join(l.dir, name)
	if err := os.RemoveAll(at); err != nil || parent != merged || !fspath.Taken(filepath.Join(l.tree, name)) {
		return err
	}
	return makeWhiteout(at)
}

// isEmpty reports whether commands find a folder with nothing in it. One that cannot be read is left alone.
func (l layer) isEmpty(name string) bool {
	state, _ := l.enter(name, false)
	if state == noFolder {
		return false
	}
	whiteouts, err := readFolder(filepath.Join(l.dir, name))
	if err != nil || slices.ContainsFunc(whiteouts, func(e fs.DirEntry) bool { return e.Type()&fs.ModeCharDevice == 0 }) {
		return false
	}
	if state == ownFolder {
		return true
	}
	below, err := readFolder(filepath.Join(l.tree, name))
	return err == nil && len(below) == len(whiteouts) // Each whiteout hides one.
}

// covered returns the base's tracked entries with a prefix that the layer in dir does not just let through.
// Each folder comes before its content.
func (b *Base) covered(dir, prefix string) (entries []entry, err error) {
	children, err := readFolder(filepath.Join(dir, prefix))
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		old, known := b.byPath[prefix+child.Name()]
		if !known || old.Installed {
			continue
		}
		hides := !old.isDir() || !child.IsDir()
		if !hides {
			if hides, err = isOpaque(old.in(dir)); err != nil {
				return nil, err
			}
		}
		var content []entry
		if hides {
			content = b.trackedBelow(old.Path)
		} else if content, err = b.covered(dir, old.Path+"/"); err != nil {
			return nil, err
		}
		entries = append(append(entries, old), content...)
	}
	return entries, nil
}

// trackedBelow relies on the listing's order, which is that of a walk.
func (b *Base) trackedBelow(dir string) []entry {
	walkOrder := func(e entry, name string) int {
		return slices.Compare(strings.Split(e.Path, "/"), strings.Split(name, "/"))
	}
	at, _ := slices.BinarySearchFunc(b.listing.Tracked, dir, walkOrder)
	rest, end := b.listing.Tracked[at+1:], 0
	for end < len(rest) && strings.HasPrefix(rest[end].Path, dir+"/") {
		end++
	}
	return rest[:end]
}
