package task

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// digestOnce keeps a task's digest, so that an experiment hashes each task once.
type digestOnce struct {
	once  sync.Once
	value string
	err   error
}

// Digest identifies all that makes up the task: its settings, its prompt, its
// files, and its source if that is a plain folder. For a git source, a run's
// manifest pins the commit.
func (t *Task) Digest() (string, error) {
	t.digest.once.Do(func() { t.digest.value, t.digest.err = t.computeDigest() })
	return t.digest.value, t.digest.err
}

func (t *Task) computeDigest() (string, error) {
	parts := map[string]string{"descriptor": descriptor.Digest(t), "prompt": manifest.Bytes([]byte(t.Statement))}
	var err error
	// These two count by their meaning, above, and not by how they were saved.
	parts["files"], err = manifest.Tree(os.DirFS(t.Dir), func(path string, entry fs.DirEntry) bool {
		return fspath.SameName(path, FileName) || fspath.SameName(path, PromptFile) || IsCacheOrGit(path, entry)
	})
	if source, ok := t.Seed(); ok && err == nil {
		parts["source"], err = manifest.Tree(os.DirFS(source), IsCacheOrGit)
	}
	if err != nil {
		return "", fmt.Errorf("reading task %s: %w", t.UID(), err)
	}
	return manifest.Document(parts)
}

// Seed returns the task's source if that is a plain folder, and no git repository.
func (t *Task) Seed() (dir string, ok bool) {
	dir, local := t.SourcePath()
	if !local {
		return "", false
	}
	bare := fspath.IsDir(filepath.Join(dir, "objects")) && fspath.IsDir(filepath.Join(dir, "refs"))
	return dir, !bare && !fspath.Exists(filepath.Join(dir, ".git"))
}

// IsCacheOrGit reports whether a file or folder is one that tools leave behind.
func IsCacheOrGit(_ string, entry fs.DirEntry) bool {
	return entry.Name() == ".git" || toolchain.IsCache(entry.Name())
}

// DigestsOnDisk returns a look-up of the digest that each task has now, by uid.
// It gives "" for a task that is gone or cannot be read.
func DigestsOnDisk(root, datasetsDir string) func(uid string) string {
	tasks := sync.OnceValue(func() map[string]*Task {
		byUID := map[string]*Task{}
		for _, folder := range Scan(root, datasetsDir) {
			if folder.Task != nil {
				byUID[folder.Task.UID()] = folder.Task
			}
		}
		return byUID
	})
	return func(uid string) (digest string) {
		if t := tasks()[uid]; t != nil {
			digest, _ = t.Digest()
		}
		return digest
	}
}

// DigestPath identifies the content of a file, or of a folder without what tools left in it.
func DigestPath(path string) (string, error) {
	if fspath.IsDir(path) {
		return manifest.Tree(os.DirFS(path), IsCacheOrGit)
	}
	digest, _, err := manifest.File(path)
	return digest, err
}
