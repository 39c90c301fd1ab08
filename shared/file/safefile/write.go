// Package safefile changes people's files without ever leaving one half written
// or losing what was in it.
package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// maxLinks bounds a chain of symbolic links, as the kernel does.
const maxLinks = 40

// Write replaces the file at path in one step, making its folder if needed. A
// link is followed and stays a link. An existing file keeps its permissions; a
// new one gets perm, less the umask.
func Write(path string, data []byte, perm fs.FileMode) error {
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	swap := Swap{Perm: perm, Durable: true}
	if existing, err := os.Stat(path); err == nil {
		swap.Perm, swap.Unmasked = existing.Mode().Perm(), true
	}
	if err := swap.Write(path, data); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

// Create is [Write] for a file that must be new. If anything is at path, it
// changes nothing and returns an error that matches [fs.ErrExist].
func Create(path string, data []byte, perm fs.FileMode) error {
	if fspath.Taken(path) {
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	return Write(path, data, perm)
}

// Backup copies the file at path to the first free name of path.bak, path.bak.2
// and so on, and returns that name. An earlier backup is never overwritten.
func Backup(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	name := path + ".bak"
	for n := 2; ; n++ {
		if err := Create(name, data, info.Mode().Perm()); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		name = path + ".bak." + strconv.Itoa(n)
	}
}

// syncDir makes the renames in dir survive a power cut, where the system can.
func syncDir(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // Windows and some network file systems cannot sync a folder
		folder.Close()
	}
}

// followLinks returns the file that path leads to, which need not exist.
func followLinks(path string) (string, error) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link, so the chain ends here
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return "", fmt.Errorf("%s: too many levels of symbolic links", path)
}
