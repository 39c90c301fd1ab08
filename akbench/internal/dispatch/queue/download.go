package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// downloader fetches one experiment's inputs into a folder, where they stay for
// later experiments. It is safe for concurrent use.
type downloader struct {
	Store      *history.Store
	Experiment string
	Dir        string

	folders concurrent.Memo[string, string]
	tasks   concurrent.Memo[string, *task.Task]
}

// Document fetches what SendDocument sent.
func (r *downloader) Document(ctx context.Context, digest string, document any) error {
	return r.read(ctx, digest, func(content io.Reader) error { return json.NewDecoder(content).Decode(document) })
}

// Config points p at the uploaded project, and returns its descriptors.
func (r *downloader) Config(ctx context.Context, m *Manifest, p *project.Project) (*descriptor.Registry, error) {
	dir, err := r.folder(ctx, m.Config, unpack)
	if err != nil {
		return nil, err
	}
	if !filepath.IsLocal(m.Root) {
		return nil, fmt.Errorf("the root %q leaves the archive", m.Root)
	}
	registry, err := descriptor.Load(filepath.Join(dir, descriptorsDir))
	p.Root, p.UploadedRevisions = filepath.Join(dir, m.Root), filepath.Join(dir, revisionsDir)
	return registry, errors.Join(err, os.MkdirAll(p.Root, 0o755))
}

// Task returns an uploaded task, once it has proved to be the one that was planned.
func (r *downloader) Task(ctx context.Context, m *Manifest, uid string) (*task.Task, error) {
	return r.tasks.Get(uid, func() (*task.Task, error) {
		uploaded, open := m.Tasks[uid], unpack
		if uploaded.Commit != "" {
			open = func(pack io.Reader, dir string) error { return unpackCommits(ctx, pack, dir) }
		}
		// A task that lives in its image has no source.
		source, sourceErr := r.folder(ctx, cmp.Or(uploaded.Source, uploaded.Folder), open)
		dir, dirErr := r.folder(ctx, uploaded.Folder, unpack)
		if err := errors.Join(sourceErr, dirErr); err != nil {
			return nil, fmt.Errorf("fetching the task %s: %w", uid, err)
		}
		t, err := task.Load(source, dir) // tasks with one root share the work on their source
		if err != nil {
			return nil, err
		}
		t.Origin = &task.Origin{Dir: source, Commit: uploaded.Commit, Omit: uploaded.Omit, Tags: uploaded.Tags}
		if digest, err := t.Digest(); err != nil || digest != uploaded.Digest {
			return nil, errors.Join(err,
				fmt.Errorf("the copy of the task %s in %s has changed: remove that folder", uid, r.Dir))
		}
		return t, nil
	})
}

func unpackCommits(ctx context.Context, pack io.Reader, dir string) error {
	if err := git.Run(git.New(ctx, dir, "init", "--quiet", "--bare")); err != nil {
		return err
	}
	index := git.New(ctx, dir, "index-pack", "--stdin")
	index.Stdin = pack
	return git.Run(index)
}

// folder returns the folder that holds an archive's content. It appears whole or not at all.
func (r *downloader) folder(ctx context.Context, digest string, open func(io.Reader, string) error) (string, error) {
	return r.folders.Get(digest, func() (string, error) {
		dir := filepath.Join(r.Dir, manifest.Name(digest)[:32]) // safe, whatever digest holds
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			return dir, err
		}
		if err := os.MkdirAll(r.Dir, 0o755); err != nil {
			return "", err
		}
		err := r.read(ctx, digest, func(content io.Reader) error {
			draft, err := os.MkdirTemp(r.Dir, "draft-")
			if err != nil {
				return err
			}
			defer workspace.Discard(draft)
			if err := open(content, draft); err != nil {
				return err
			}
			if err := os.Rename(draft, dir); !errors.Is(err, fs.ErrExist) { // another worker here may have been quicker
				return err
			}
			return nil
		})
		return dir, err
	})
}

// read downloads an input, and hands it to use only if it has its digest.
func (r *downloader) read(ctx context.Context, digest string, use func(io.Reader) error) error {
	spool, err := os.CreateTemp("", "akbench-input-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name()) //nolint:errcheck // a temporary file
	defer spool.Close()
	var got string
	var size int64
	err = r.Store.Persist(ctx, func(ctx context.Context) error {
		content, err := r.Store.Files.OpenInput(ctx, r.Experiment, digest)
		if err == nil {
			got, size, err = manifest.Reader(io.TeeReader(content, io.NewOffsetWriter(spool, 0)))
		}
		return err
	})
	if err != nil {
		return err
	}
	if got != digest {
		return fmt.Errorf("the input %s was changed in the database", digest)
	}
	return use(io.NewSectionReader(spool, 0, size))
}
