package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// SameName reports whether people would take two file names for one: they
// differ at most in letter case, and in .yml for .yaml.
func SameName(a, b string) bool {
	plain := func(name string) string {
		name = strings.ToLower(name)
		if stem, ok := strings.CutSuffix(name, ".yml"); ok {
			return stem + ".yaml"
		}
		return name
	}
	return plain(a) == plain(b)
}

// AsSpelled returns path, unless nothing is there and its folder holds a file
// with the [SameName]. Then it returns that file's path.
func AsSpelled(path string) string {
	if Occupied(path) {
		return path
	}
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // whoever opens path reports this
	for _, entry := range entries {
		if SameName(entry.Name(), name) {
			return dir + entry.Name()
		}
	}
	return path
}
