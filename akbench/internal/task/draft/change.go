package draft

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Change is a step from one state of some code to another.
type Change struct {
	Diff workspace.Diff
	// Message is the commit's, and Commit its id, if the change is one.
	Message, Commit string

	repository task.Repository
	source     workspace.Diff // the first state, where no repository holds it
	after      tree
}

// Change returns the step from a commit to another commit or tree.
func (r *Repo) Change(ctx context.Context, base, to string) (*Change, error) {
	c := &Change{repository: task.Repository{Source: filepath.ToSlash(r.Dir), Ref: base}}
	var err error
	if c.Diff, err = r.Between(ctx, base, to); err != nil {
		return nil, err
	}
	c.after, err = r.tree(ctx, to)
	return c, err
}

// Commit returns what a commit changed. For a merge, that is all it brought to its first parent.
func (r *Repo) Commit(ctx context.Context, revision string) (*Change, error) {
	id, err := r.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	parent, err := r.Resolve(ctx, id+"^")
	if err != nil {
		return nil, ErrNoParent.New("the commit %.12s has no parent here to start from", id).
			WithHint(`choose a later commit; a shallow clone needs "git fetch --unshallow"`)
	}
	c, err := r.Change(ctx, parent, id)
	if err != nil {
		return nil, err
	}
	c.Commit = id
	c.Message, err = git.Text(git.New(ctx, r.Dir, "log", "-1", "--no-show-signature", "--format=%B", id))
	return c, err
}

// WorkingTree returns what is not committed yet, new files included, apart from
// what git ignores and the paths in without.
func (r *Repo) WorkingTree(ctx context.Context, without []string) (*Change, error) {
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	now, err := r.makeTree(ctx, func(run func(*exec.Cmd) error) error {
		if err := run(r.git(ctx, "read-tree", head)); err != nil {
			return err
		}
		// In the user's repository, so that its own ignore rules and line endings apply.
		return run(git.New(ctx, r.Dir, addAll(r.Dir, without)...))
	})
	if err != nil {
		return nil, err
	}
	return r.Change(ctx, head, now)
}

func addAll(top string, without []string) []string {
	args := []string{"-c", "core.splitIndex=false", "add", "--all", "--", "."}
	for _, path := range without {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			if rel, ok := fspath.Below(top, resolved); ok {
				// As a glob, since git objects to a plain path that it also ignores.
				pattern := "[" + filepath.ToSlash(rel[:1]) + "]" + filepath.ToSlash(rel[1:])
				args = append(args, ":(exclude,glob)"+pattern, ":(exclude,glob)"+pattern+"/**")
			}
		}
	}
	return args
}

// Folders opens a scratch repository for comparing plain folders. Close it afterwards.
func Folders(ctx context.Context) (*Repo, error) { return newScratch(ctx, "sha1") }

// Folder returns the step from the code in start to that in solved, which may be
// start itself. Tests count as added by it, so that they are hidden, unless a
// different solved has them unchanged.
func (r *Repo) Folder(ctx context.Context, start, solved string, without []string) (*Change, error) {
	var trees [3]string // of nothing, start and solved
	for i, dir := range []string{"", start, solved} {
		var err error
		if trees[i], err = r.makeTree(ctx, func(run func(*exec.Cmd) error) error {
			return r.addFolder(ctx, run, dir, without)
		}); err != nil {
			return nil, err
		}
	}
	c, err := r.Change(ctx, trees[1], trees[2])
	if err != nil {
		return nil, err
	}
	if c.source, err = r.Between(ctx, trees[0], trees[1]); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.Diff, isHidden) {
		c.Diff = append(c.Diff,
			slices.DeleteFunc(slices.Clone(c.source), func(f workspace.Change) bool { return !isHidden(f) })...)
		c.source = slices.DeleteFunc(c.source, isHidden)
	}
	if len(c.source) == 0 {
		return nil, exitcode.New("no_code", "%s holds no code to start from", start).
			WithHint("add at least a stub for the agent to fill in")
	}
	return c, nil
}

func (r *Repo) addFolder(ctx context.Context, run func(*exec.Cmd) error, dir string, without []string) error {
	if dir == "" {
		return nil
	}
	top, err := filepath.Abs(dir)
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil || !fspath.IsDir(top) {
		return exitcode.New("not_a_folder", "there is no folder %s", dir).
			WithHint("give the folder that holds the code and its tests")
	}
	args := addAll(top, without)
	for _, name := range slices.Concat(toolchain.Caches, toolchain.DependencyFolders) {
		args = append(args, ":(exclude,glob)**/"+name+"/**")
	}
	add := git.New(ctx, top, append([]string{"-c", "core.autocrlf=false"}, args...)...)
	add.Env = append(add.Env, "GIT_DIR="+r.scratch, "GIT_WORK_TREE="+top)
	return run(add)
}
