package experiment

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Paths returns the experiment files at path: itself, or the YAML files in and below it.
func Paths(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, exitcode.New("experiment_missing", "%w", err).
			WithHint(`see the project's experiments with "akbench experiment list"`)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	var paths []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && descriptor.IsYAML(entry.Name()) {
			paths = append(paths, filepath.Join(path, name))
		}
		return err
	})
	return paths, err
}

// PathsNamed returns the files that refs name: each a file, a folder, or an experiment in dir.
func PathsNamed(dir string, refs []string) (paths []string, err error) {
	for _, ref := range refs {
		if !fspath.Exists(ref) {
			file, err := Find(dir, ref)
			if err != nil {
				return nil, err
			}
			ref = file.File
		}
		found, err := Paths(ref)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// Find returns the experiment that ref names: a file, or the id or id@version of one in dir.
// An empty ref names the only one there.
func Find(dir, ref string) (*File, error) {
	if info, err := os.Stat(ref); err == nil && !info.IsDir() || descriptor.IsYAML(filepath.Base(ref)) {
		return Load(ref)
	}
	paths, err := Paths(dir)
	if err != nil {
		return nil, err
	}
	if ref == "" {
		return only(paths)
	}
	var files []*File
	var unreadable error
	for _, path := range paths {
		file, err := Load(path)
		if err == nil {
			files = append(files, file)
		} else if unreadable == nil {
			unreadable = err
		}
	}
	file, err := descriptor.Find("experiment", files, ref)
	if err != nil && unreadable != nil {
		return nil, unreadable // which may be the one that was meant
	} else if err != nil {
		return nil, err
	}
	for _, other := range files {
		if other != file && other.UID() == file.UID() {
			return nil, other.Errorf("%s is also declared in %s", file.UID(), file.File).
				WithHint("give one of them another id, or name the file")
		}
	}
	return file, nil
}

func only(paths []string) (*File, error) {
	switch len(paths) {
	case 0:
		return nil, exitcode.New("experiment_missing", "the project has no experiment").
			WithHint(`write one with "akbench experiment new"`)
	case 1:
		return Load(paths[0])
	}
	return nil, exitcode.Usage("the project has %d experiments", len(paths)).
		WithHint("name one, by its id or its file: %s", strings.Join(paths, ", "))
}
