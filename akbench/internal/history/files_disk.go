package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// diskFiles leaves artifacts where the run wrote them.
type diskFiles struct {
	root    string
	durable bool
}

// dir returns a run's folder. The uid may come from a database that others write to.
func (d diskFiles) dir(runUID string) (string, error) {
	if !filepath.IsLocal(runUID) || filepath.Base(runUID) != runUID || runUID == "." {
		return "", fmt.Errorf("%q is not a run's uid", runUID)
	}
	return record.Dir(d.root, runUID), nil
}

// settle syncs the files and their folders all at once, so that the file system
// can share one journal commit between them.
func (d diskFiles) settle(run *record.Run) error {
	dir, err := d.dir(run.UID)
	if err != nil || !d.durable {
		return err
	}
	var group errgroup.Group
	folders := map[string]bool{"..": true}
	for _, name := range FileNames(run) {
		group.Go(func() error { return syncPath(filepath.Join(dir, name), os.O_RDWR) })
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	if runtime.GOOS != "windows" { // which cannot sync a folder
		for folder := range folders {
			group.Go(func() error { return syncPath(filepath.Join(dir, folder), os.O_RDONLY) })
		}
	}
	return group.Wait()
}

func syncPath(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

func (diskFiles) save(context.Context, session, *record.Run, opener) error { return nil }

func (d diskFiles) names(_ context.Context, _, runUID string) ([]string, error) {
	dir, err := d.dir(runUID)
	if err != nil {
		return nil, err
	}
	var names []string
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func (d diskFiles) open(_ context.Context, _, runUID, name string) (io.ReadCloser, error) {
	dir, err := d.dir(runUID)
	if err != nil {
		return nil, err
	}
	return os.OpenInRoot(dir, name)
}

func (d diskFiles) remove(runUID string) error {
	dir, err := d.dir(runUID)
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
