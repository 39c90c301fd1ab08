package checkout

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A source is a task's code before any mutation.
type source struct {
	id     string // changes whenever the files do
	dir    string
	commit string // empty for a plain folder
	// tasks is where the repository holds the project's own tasks, if it does.
	tasks string
}

type sourceKey struct{ root, source, ref string }

func (s *Store) source(ctx context.Context, t *task.Task) (source, error) {
	if t.InImage() {
		return source{id: "image"}, nil
	}
	if o := t.Origin; o != nil && o.Commit != "" {
		return source{id: o.Commit + o.Omit, dir: o.Dir, commit: o.Commit, tasks: o.Omit}, nil
	}
	key := sourceKey{t.Root, t.Repository.Source, t.Repository.Ref}
	return s.sources.Get(key, func() (source, error) {
		dir, local := t.SourcePath()
		if !local {
			dir, commit, err := s.Fetch(ctx, t.Repository.Source, t.Repository.Ref)
			return source{id: commit, dir: dir, commit: commit}, err
		}
		if _, err := os.Stat(dir); err != nil {
			return source{}, invalid("repository.source: %w", err).
				WithHint("a path starts at the project's root, %s", t.Root)
		}
		src := source{dir: dir}
		if tasks, ok := fspath.Below(dir, filepath.Dir(filepath.Dir(t.Dir))); ok {
			src.tasks = tasks
		}
		var err error
		switch _, plain := t.Seed(); {
		case plain && src.tasks != "":
			err = invalid("repository.source: %s holds the tasks themselves", dir).
				WithHint("keep the code in a folder of its own")
		case plain:
			src.id, err = manifest.Tree(os.DirFS(dir), task.IsCacheOrGit)
		default:
			src.commit, err = resolve(ctx, dir, t.Repository.Ref)
			src.id = src.commit + src.tasks
		}
		return src, err
	})
}

// Origin resolves the task's repository and ref.
func (s *Store) Origin(ctx context.Context, t *task.Task) (task.Origin, error) {
	src, err := s.source(ctx, t)
	return task.Origin{Dir: src.dir, Commit: src.commit, Omit: src.tasks}, err
}

// VersionTags returns the tags that give the task's source its version.
func (s *Store) VersionTags(ctx context.Context, t *task.Task) ([]string, error) {
	src, err := s.source(ctx, t)
	if err != nil {
		return nil, err
	}
	return src.versionTags(ctx, t)
}

func (src source) versionTags(ctx context.Context, t *task.Task) ([]string, error) {
	switch {
	case t.Origin != nil: // A worker's copy has no history to find them in.
		return t.Origin.Tags, nil
	case src.commit == "":
		return nil, nil
	}
	return workspace.VersionTags(ctx, src.dir, src.commit)
}

// CheckSource reports whether the task's repository can be reached and has its ref.
func (s *Store) CheckSource(ctx context.Context, t *task.Task) error {
	_, err := s.source(ctx, t)
	return err
}

func (src source) export(ctx context.Context, dir string) error {
	if src.commit == "" {
		return workspace.CopyTree(src.dir, dir)
	}
	if err := workspace.Export(ctx, src.dir, src.commit, dir); err != nil || src.tasks == "" {
		return err
	}
	return workspace.Diff{{Path: filepath.ToSlash(src.tasks)}}.Apply(dir)
}

func resolve(ctx context.Context, repo, ref string) (string, error) {
	commit, err := git.Text(git.New(ctx, repo, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}"))
	if err != nil {
		return "", invalid("cannot find %q in %s (%w)", ref, repo, err).
			WithHint(`correct repository.ref, or get the commit with "git fetch"`)
	}
	return commit, nil
}

// Fetch returns the store's bare clone of url, and the commit that ref names
// there. It uses the network unless ref is the id of a commit already fetched.
func (s *Store) Fetch(ctx context.Context, url, ref string) (dir, commit string, err error) {
	dir = filepath.Join(s.dir, folderName(url)+".git")
	if commit, err := resolve(ctx, dir, ref); err == nil && commit == ref {
		return dir, commit, nil
	}
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return "", "", err
	}
	lock, err := lockFolder(ctx, dir)
	if err != nil {
		return "", "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	slog.Info("fetching a repository", "name", path.Base(url))
	if err := s.update(ctx, url, dir); err != nil {
		return "", "", exitcode.New("repository_unreachable", "cannot fetch the repository: %w", err).AsTemporary().
			WithHint(`check its address and your access with "git ls-remote"`)
	}
	commit, err = resolve(ctx, dir, ref)
	return dir, commit, err
}

func (s *Store) update(ctx context.Context, url, dir string) error {
	if fspath.Exists(dir) {
		return git.Run(git.New(ctx, dir, "fetch", "--quiet", "--force", "--tags", "origin", "refs/heads/*:refs/heads/*"))
	}
	draft := dir + ".draft"
	workspace.Discard(draft) // A killed clone leaves one.
	if err := git.Run(git.New(ctx, s.dir, "clone", "--quiet", "--bare", "--origin=origin", "--", url,
		draft)); err != nil {
		return err
	}
	return os.Rename(draft, dir)
}

// folderName names a source's folder, readably and without collisions.
func folderName(source string) string {
	name := strings.TrimSuffix(path.Base(filepath.ToSlash(source)), ".git")
	name = strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
	return name + "-" + manifest.Name(source)[:12]
}

// lockFolder waits until no other run, in any process, has the folder.
func lockFolder(ctx context.Context, dir string) (*flock.Flock, error) {
	lock := flock.New(dir + ".lock")
	_, err := lock.TryLockContext(ctx, 100*time.Millisecond)
	return lock, err
}
