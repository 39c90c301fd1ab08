// Package memory measures whether what an agent remembers helps its later work.
//
// Learning runs fill a store, one after another. Once the gate finds the store
// ready, each replay starts from its own copy of it, and each fresh control
// from none. The store is captured before a run is graded, so neither hidden
// tests nor verdicts can enter it.
package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The limits of a store.
const (
	MaxBytes = 64 * textfile.MiB
	maxFiles = 2000
)

// ErrTooLarge reports a store past the limits.
var ErrTooLarge = fmt.Errorf("the memory store exceeds %s or %d files", textfile.Size(MaxBytes), maxFiles)

// Snapshot is the content of a store, by slash-separated path.
type Snapshot map[string][]byte

// Capture reads the store in a folder of top. An agent has had top, so only
// regular files count, and no link is followed out of it.
func Capture(top, folder string) (Snapshot, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	snapshot := Snapshot{}
	if info, err := root.Lstat(folder); err != nil || !info.IsDir() {
		return snapshot, nil // whatever is there instead, it is no store
	}
	store, err := fs.Sub(root.FS(), folder)
	if err != nil {
		return nil, err
	}
	var size int64
	err = fs.WalkDir(store, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > MaxBytes || len(snapshot) == maxFiles {
			return ErrTooLarge
		}
		snapshot[name], err = fs.ReadFile(store, name)
		return err
	})
	return snapshot, err
}

// Restore makes the snapshot the whole content of a folder of top.
func (s Snapshot) Restore(top, folder string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.RemoveAll(folder), root.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	var diff workspace.Diff
	for _, name := range s.Paths() {
		diff = append(diff,
			workspace.Change{Path: folder + "/" + name, New: &workspace.File{Mode: workspace.Regular, Data: s[name]}})
	}
	return diff.Apply(top)
}

// Paths returns the files' paths in order.
func (s Snapshot) Paths() []string { return slices.Sorted(maps.Keys(s)) }

// Size returns the number of bytes in the files.
func (s Snapshot) Size() (size int64) {
	for _, data := range s {
		size += int64(len(data))
	}
	return size
}

// Digest identifies the content.
func (s Snapshot) Digest() string {
	var listing bytes.Buffer
	for _, name := range s.Paths() {
		fmt.Fprintf(&listing, "%s\x00%s\x00", name, manifest.Bytes(s[name]))
	}
	return manifest.Bytes(listing.Bytes())
}

// changesSince counts the files that were added, changed or removed.
func (s Snapshot) changesSince(before Snapshot) (changes int) {
	for name, data := range s {
		if old, ok := before[name]; !ok || !bytes.Equal(old, data) {
			changes++
		}
	}
	for name := range before {
		if _, ok := s[name]; !ok {
			changes++
		}
	}
	return changes
}
