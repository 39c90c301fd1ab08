package plan

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// tempSuffix ends the name of a file being copied to another file system. The lock lets
// the name be fixed, so that the next run knows what a killed one left behind.
const tempSuffix = ".agentrig-tmp"

// Tests replace these, to fail each operation in turn and to stand in for a second file system.
var (
	beforeMutation = func(_ string) error { return nil }
	rename         = os.Rename
)

// mutate runs one operation that changes the disk.
func (p *Plan) mutate(operation func() error) error {
	if err := beforeMutation(p.root); err != nil {
		return err
	}
	return operation()
}

// create writes a new file in PendingDir.
func (p *Plan) create(name string, w write) error {
	if w.isLink {
		return blame("link", w.path, p.mutate(func() error { return os.Symlink(string(w.data), p.abs(name)) }))
	}
	return blame("write", w.path, p.mutate(func() error { return w.swap.Create(p.abs(name), w.data) }))
}

// move renames a file or link. A folder that is mounted into the repository, as in a container, needs a copy.
func (p *Plan) move(from, to string) error {
	err := p.mutate(func() error { return rename(p.abs(from), p.abs(to)) })
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := p.mutate(func() error { return p.duplicate(from, to) }); err != nil {
		return err
	}
	return p.unlink(from)
}

func (p *Plan) duplicate(from, to string) error {
	if target, err := os.Readlink(p.abs(from)); err == nil {
		return os.Symlink(target, p.abs(to))
	}
	file, err := p.load(from)
	if err != nil {
		return err
	}
	_ = os.Remove(p.abs(to) + tempSuffix) // there is one only after a kill
	return safefile.Swap{Perm: file.perm, Unmasked: true, Durable: true, Suffix: tempSuffix}.Write(p.abs(to), file.Data)
}

// unlink removes a file, if it is there.
func (p *Plan) unlink(name string) error {
	if err := p.mutate(func() error { return os.Remove(p.abs(name)) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// folderSet holds the folders that are known to exist.
type folderSet map[string]bool

// ensureFolder makes a folder and those above it. Unlike [os.MkdirAll] it passes through no link.
func (p *Plan) ensureFolder(name string, known folderSet) error {
	if name == "." || known[name] {
		return nil
	}
	if err := p.ensureFolder(path.Dir(name), known); err != nil {
		return err
	}
	known[name] = true
	if fspath.IsPlainDir(p.abs(name)) {
		return nil
	}
	mkdir := os.Mkdir
	if p.home != nil && p.home.Mounts[name] != "" {
		mkdir = os.MkdirAll
	}
	return blame("make", name, p.mutate(func() error { return mkdir(p.abs(name), 0o777) }))
}

// removeEmpty removes a folder if it is empty, and reports whether it is gone.
func (p *Plan) removeEmpty(name string) bool {
	if parent := p.abs(path.Dir(name)); fspath.Real(parent) != parent {
		return false
	}
	err := p.mutate(func() error { return syscall.Rmdir(p.abs(name)) })
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// prune removes a folder and those above it, as far as they are empty.
func (p *Plan) prune(dir string) {
	for dir != "." && !p.isKept(dir) && p.removeEmpty(dir) {
		dir = path.Dir(dir)
	}
}

// blame names the file that the user knows in place of the one in PendingDir.
func blame(op, name string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return &fs.PathError{Op: op, Path: name, Err: errno}
	}
	return err
}
