// Package fspath answers the small questions about a path on disk that
// path/filepath and os leave to their callers.
package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Exists reports whether path leads to a file or folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Occupied reports whether anything may be at path, even a link that leads
// nowhere or a file that cannot be seen. Reading it then says what is wrong.
func Occupied(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Taken reports whether anything is at path, even a link that leads nowhere.
func Taken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsPlainDir reports whether path is itself a folder, and not a link to one.
func IsPlainDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// Real follows the links in path. A path that leads nowhere is only cleaned.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// Below returns the way from dir to path, if path is dir or lies in it.
// It goes by the names alone; see [Real] for links.
func Below(dir, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	return rel, true
}

// Holds reports whether path is dir or lies in it, as [Below] sees them.
func Holds(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}

// ReallyHolds is [Holds] once the links in both paths are followed.
func ReallyHolds(dir, path string) bool { return Holds(Real(dir), Real(path)) }

// Nearest returns the first folder that is wanted, from dir up to the root.
func Nearest(dir string, wanted func(dir string) bool) (found string, ok bool) {
	for !wanted(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}
