// Package checkout turns a task into the state that its runs start from: the
// source at its commit, with the defect planted and the dependencies installed.
// That state is built once, kept on disk, and copied for each run.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A Store prepares tasks. It is safe for concurrent use.
type Store struct {
	// Images gets the images of the tasks that run in containers.
	Images *containers.Library

	box sandbox.Sandbox
	dir string
	// startsDir holds the starting states.
	startsDir string
	isScratch bool
	*common
	*prepared
}

// prepared is what a store shares with its forms for containers.
type prepared struct {
	starts  concurrent.Memo[startKey, *Start]
	sources concurrent.Memo[sourceKey, source]
	bases   concurrent.Memo[string, *workspace.Base]
}

// common is what a store shares with its scratch stores.
type common struct {
	pythons  concurrent.Memo[string, python]
	warmed   concurrent.Memo[string, struct{}]
	installs installs
	pins     pins

	// compiling lets each task reuse what the one before it put in Go's cache.
	compiling sync.Mutex
}

type startKey struct {
	task       *task.Task
	noMutation bool
	images     *containers.Prepared
}

// NewStore returns a store that keeps clones, starting states and downloaded
// packages in dir, and runs each task's setup in box.
func NewStore(box sandbox.Sandbox, dir string) *Store {
	return &Store{
		Images: containers.NewLibrary(dir), box: box, dir: dir, startsDir: filepath.Join(dir, "starts"),
		common: new(common), prepared: new(prepared),
	}
}

// Scratch returns a store for tasks that may not be kept. It builds their
// starting states in dir, and shares this one's clones and downloads.
func (s *Store) Scratch(dir string) *Store {
	scratch := *s
	scratch.startsDir, scratch.isScratch, scratch.prepared = dir, true, new(prepared)
	return &scratch
}

// A Start is a prepared task.
type Start struct {
	*workspace.Base
	Task *task.Task
	// SourceCommit is the commit that the task's ref named. A plain folder has
	// none, so there it is the workspace's own.
	SourceCommit string
	// Fingerprint identifies the source, the mutation and the setup.
	Fingerprint string
	// Solution solves the task, if Task.HasSolution. It is empty if Unmutated.
	Solution workspace.Diff
	// Unmutated marks a task whose mutation was left out.
	Unmutated bool
	// UsesGit is set if the task's code may ask git something. A plain folder's cannot have counted on that,
	// unless it has a setup or names git as a tool.
	UsesGit bool
	// Images is nil unless the task runs in a container.
	Images *containers.Prepared

	store *Store
	tools toolchains
	// baseKey names the base on disk. It covers the tags too, which may change while an experiment goes on.
	baseKey string
	// beforeSetup is the commit from which the start differs only by its setup, if there is one.
	beforeSetup *source
	installDir  string
}

// Prepare returns the task's starting state, and builds it if need be. With
// noMutation, the task's defect is not planted.
func (s *Store) Prepare(ctx context.Context, t *task.Task, noMutation bool) (*Start, error) {
	return s.PrepareIn(ctx, t, containers.Default{}, noMutation)
}

func (st *Start) prepare(ctx context.Context) error {
	t := st.Task
	if err := st.Require(t.Tools...); err != nil {
		return err
	}
	if t.InImage() {
		return st.prepareInImage(ctx)
	}
	src, err := st.store.source(ctx, t)
	if err != nil {
		return err
	}
	var mutation patch
	if t.Mutation != nil && !st.Unmutated {
		if mutation, err = readPatch(t, t.Mutation.Patch); err != nil {
			return err
		}
	}
	if st.Fingerprint, err = fingerprint(t, src, mutation); err != nil {
		return err
	}

	if err := st.openBase(ctx, src, mutation); err != nil {
		return err
	}
	if len(t.Commands()) > 0 && mutation.forms == nil && src.commit != "" {
		st.beforeSetup = &src
	}
	st.UsesGit = src.commit != "" || len(t.Commands()) > 0 || slices.Contains(t.Tools, "git")
	if st.SourceCommit = src.commit; src.commit == "" {
		st.SourceCommit = st.Commit()
	}
	if st.Solution, err = st.solution(ctx, mutation); err != nil {
		return err
	}
	if st.tools, err = st.detectToolchains(ctx, st.project()); err != nil {
		return err
	}
	return st.fillGoCaches(ctx)
}

// openBase finds the starting state on disk, or builds it.
func (st *Start) openBase(ctx context.Context, src source, mutation patch) (err error) {
	recipe := workspace.Recipe{
		Fill: func(dir string) error { return st.fill(ctx, src, mutation, dir) }, Temporary: st.store.isScratch,
	}
	if recipe.Tags, err = src.versionTags(ctx, st.Task); err != nil {
		return stageError{err, ErrUnreadable}
	}
	if len(st.Task.Commands()) > 0 {
		var shared func(path string) bool
		recipe.Setup = func(dir string) (err error) { shared, err = st.setUp(ctx, dir); return err }
		recipe.Portable = func(path string) bool { return shared != nil && shared(path) }
		if len(recipe.Tags) == 0 {
			recipe.Tags = []string{unversioned}
		}
	}
	if st.baseKey = st.Fingerprint; len(recipe.Tags) > 0 {
		st.baseKey = manifest.Bytes(fmt.Append(nil, st.Fingerprint, recipe.Tags))
	}
	if st.Images != nil && recipe.Setup != nil {
		st.baseKey = st.keyInImage(st.baseKey)
	}
	st.Base, err = st.store.base(st.baseKey, func(dir string) (*workspace.Base, error) {
		slog.Debug("building the starting state", "task", st.Task.UID(), "folder", dir)
		return workspace.Build(ctx, dir, recipe)
	})
	return err
}

// unversioned tags a source that has no version, as a plain folder or a shallow clone, since "git describe" fails
// without one.
const unversioned = "v0.0.0"

// Fingerprint returns that of the task's starting state, without building it.
func (s *Store) Fingerprint(ctx context.Context, t *task.Task) (string, error) {
	src, err := s.source(ctx, t)
	var mutation patch
	if err == nil && t.Mutation != nil {
		mutation, err = readPatch(t, t.Mutation.Patch)
	}
	if err != nil {
		return "", fmt.Errorf("task %s: %w", t.UID(), err)
	}
	return fingerprint(t, src, mutation)
}

func fingerprint(t *task.Task, src source, mutation patch) (string, error) {
	parts := []any{src.id, manifest.Bytes(mutation.data), t.Setup, t.Repository.Subdir}
	if len(t.Install)+len(t.Build) > 0 { // Tasks without these keep the fingerprints that are stored.
		parts = append(parts, t.Install, t.Build)
	}
	return manifest.Document(parts)
}

// base opens the base of a key, or has it built.
func (s *Store) base(key string, build func(dir string) (*workspace.Base, error)) (*workspace.Base, error) {
	return s.bases.Get(key, func() (*workspace.Base, error) {
		base, err := workspace.Open(s.baseDir(key))
		if errors.Is(err, fs.ErrNotExist) {
			return build(s.baseDir(key))
		}
		return base, err
	})
}

func (s *Store) baseDir(key string) string {
	return filepath.Join(s.startsDir, manifest.Hex(key)[:24])
}

func (st *Start) fill(ctx context.Context, src source, mutation patch, dir string) error {
	if err := src.export(ctx, dir); err != nil {
		return stageError{err, ErrUnreadable}
	}
	if !fspath.IsPlainDir(st.WorkDir(dir)) {
		return invalid("repository.subdir: the source has no folder %s", st.Task.Repository.Subdir).
			WithHint("correct it in %s", st.Task.File)
	}
	return mutation.apply(ctx, dir, workspace.ApplyPatch)
}

func (st *Start) solution(ctx context.Context, mutation patch) (workspace.Diff, error) {
	switch t := st.Task; {
	case st.Unmutated || !t.HasSolution():
		return nil, nil
	case t.Solution != nil:
		return st.PatchDiff(ctx, t.Solution.Patch)
	}
	diff, err := mutation.diff(ctx, st.Base, workspace.RevertPatch)
	if err == nil && len(diff) == 0 {
		err = invalid("%s changes nothing", mutation.path).WithHint("write the patch that plants the defect")
	}
	return diff, err
}

// PatchDiff returns the changes that one of the task's patch files makes to the start.
func (st *Start) PatchDiff(ctx context.Context, name string) (workspace.Diff, error) {
	p, err := readPatch(st.Task, name)
	if err != nil {
		return nil, err
	}
	return p.diff(ctx, st.Base, workspace.ApplyPatch)
}

// OnSource returns an agent's diff as changes to the source's commit, or nil if it applies there as it is.
// It may not if the setup edited a file that the agent edits too.
func (st *Start) OnSource(ctx context.Context, diff workspace.Diff) (workspace.Diff, error) {
	if st.beforeSetup == nil {
		return nil, nil
	}
	return diff.Rebase(ctx, st.beforeSetup.dir, st.beforeSetup.commit)
}

// ExportWorkspace makes a workspace in dir for a person, whole or not at all, and returns its git tree.
func (st *Start) ExportWorkspace(ctx context.Context, dir string) (tree string, err error) {
	if err := st.Checkout(dir); err != nil {
		workspace.Discard(dir)
		return "", err
	}
	return git.Text(git.New(ctx, dir, "rev-parse", "HEAD^{tree}"))
}

// Derive returns a start whose commit has been edited, so that the edit shows
// neither in git nor in a diff. The result is kept on disk under key, which
// must identify all that edit does.
func (st *Start) Derive(ctx context.Context, key string, edit func(dir string) error) (*Start, error) {
	derived := *st
	derived.Fingerprint = manifest.Bytes([]byte(st.Fingerprint + key))
	derived.baseKey = manifest.Bytes([]byte(st.baseKey + key))
	var err error
	derived.Base, err = st.store.base(derived.baseKey, func(dir string) (*workspace.Base, error) {
		return st.Base.Derive(ctx, dir, edit)
	})
	return &derived, err
}

// WorkDir returns the folder of a copy in which the agent and the tests run.
func (st *Start) WorkDir(root string) string {
	return filepath.Join(root, filepath.FromSlash(st.Task.Repository.Subdir))
}

func invalid(format string, args ...any) *exitcode.Error {
	return task.ErrInvalid.New(format, args...)
}
