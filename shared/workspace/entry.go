package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Mode is the kind of a file, numbered as git numbers it.
type Mode uint32

// The kinds of file that a workspace keeps.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	directory  Mode = 0o040000
)

// modeOf returns 0 for a device, pipe or socket.
func modeOf(m fs.FileMode) Mode {
	switch {
	case m.IsDir():
		return directory
	case m&fs.ModeSymlink != 0:
		return Symlink
	case !m.IsRegular():
		return 0
	case m&0o100 != 0:
		return Executable
	default:
		return Regular
	}
}

// A File is the content of a file, or the target of a link.
type File struct {
	Mode Mode
	Data []byte
}

// ReadFile reads the file or link at path, whose mode is known. It returns nil
// for anything else, such as a submodule's folder.
func ReadFile(path string, mode fs.FileMode) (*File, error) {
	if e := (entry{Mode: modeOf(mode)}); e.Mode != 0 && !e.isDir() {
		return e.read(path)
	}
	return nil, nil
}

// Content returns the file's data, or nil for no file.
func (f *File) Content() []byte {
	if f == nil {
		return nil
	}
	return f.Data
}

// An entry lists a file or folder of a tree.
type entry struct {
	Path      string `json:"path"`
	Mode      Mode   `json:"mode"`
	Size      int64  `json:"size,omitzero"`
	Installed bool   `json:"installed,omitzero"`
	Relocate  bool   `json:"relocate,omitzero"` // it names the folder of the tree
}

func (e entry) isDir() bool { return e.Mode == directory }

func (e entry) in(root string) string { return filepath.Join(root, filepath.FromSlash(e.Path)) }

func (e entry) read(root string) (*File, error) {
	if e.Mode == Symlink {
		target, err := os.Readlink(e.in(root))
		return &File{Symlink, []byte(target)}, err
	}
	data, err := os.ReadFile(e.in(root))
	return &File{e.Mode, data}, err
}

// containsPath reports whether the entry is a link or a text that names its tree's folder.
func (e entry) containsPath(root string) (bool, error) {
	if e.isDir() || e.Size > 1<<20 {
		return false, nil
	}
	f, err := e.read(root)
	return err == nil && bytes.Contains(f.Data, []byte(root)) && bytes.IndexByte(f.Data, 0) < 0, err
}

func index(lists ...[]entry) map[string]entry {
	byPath := map[string]entry{}
	for _, list := range lists {
		for _, e := range list {
			byPath[e.Path] = e
		}
	}
	return byPath
}

// scan lists a tree, each folder before its content.
func scan(root string) ([]entry, error) {
	var entries []entry
	err := walk(root, "", func(e entry) (bool, error) {
		entries = append(entries, e)
		return true, nil
	})
	return entries, err
}

// walk visits what lies below dir, apart from git repositories and special
// files. visit says whether to enter a folder.
func walk(root, dir string, visit func(entry) (enter bool, err error)) error {
	children, err := os.ReadDir(filepath.Join(root, filepath.FromSlash(dir)))
	if err != nil {
		return err
	}
	for _, child := range children {
		info, err := child.Info()
		if err != nil {
			return err
		}
		e := entry{Path: dir + child.Name(), Mode: modeOf(info.Mode())}
		if e.Mode == 0 || isGitDir(child.Name()) {
			continue
		}
		if !e.isDir() {
			e.Size = info.Size()
		}
		enter, err := visit(e)
		if err == nil && enter && e.isDir() {
			err = walk(root, e.Path+"/", visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isGitDir(name string) bool { return strings.EqualFold(name, ".git") }
