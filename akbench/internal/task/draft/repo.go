// Package draft turns a change to some code into a task: its tests are
// hidden, the rest is the solution, and the test runner is detected.
//
// It runs git and nothing else, and only reads the user's files.
package draft

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Repo reads a git repository through a scratch one that borrows its objects,
// so that trees can be made without writing to it. It is safe for concurrent use.
type Repo struct {
	// Dir is the top of the user's repository. It is empty for Folders.
	Dir     string
	scratch string
	// texts holds the files that trees have read, by object id. Most are the same from commit to commit.
	texts sync.Map
}

// OpenRepo opens the repository that holds dir. Close it afterwards.
func OpenRepo(ctx context.Context, dir string) (*Repo, error) {
	facts, err := git.Text(git.New(ctx, dir, "rev-parse", "--path-format=absolute", "--show-object-format",
		"--git-path", "objects", "--git-dir"))
	lines := strings.Split(facts, "\n")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, err
	} else if err != nil || len(lines) != 3 {
		return nil, exitcode.New("not_a_repository", "%s is not in a git repository: %w", dir, err).
			WithHint("give the path of a local clone")
	}
	r, err := newScratch(ctx, lines[0])
	if err != nil {
		return nil, err
	}
	if r.Dir, err = git.Text(git.New(ctx, dir, "rev-parse", "--show-toplevel")); err != nil {
		r.Dir = lines[2] // bare
	}
	if err := os.WriteFile(filepath.Join(r.scratch, "objects", "info", "alternates"), []byte(lines[1]+"\n"),
		0o644); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func newScratch(ctx context.Context, objectFormat string) (*Repo, error) {
	dir, err := os.MkdirTemp("", "akbench-scaffold-")
	if err != nil {
		return nil, err
	}
	r := &Repo{scratch: dir}
	if _, err := git.Text(r.git(ctx, "init", "--quiet", "--bare", "--template=",
		"--object-format="+objectFormat)); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close removes the scratch repository.
func (r *Repo) Close() { workspace.Discard(r.scratch) }

func (r *Repo) git(ctx context.Context, args ...string) *exec.Cmd {
	cmd := git.New(ctx, r.scratch, args...)
	cmd.Env = append(cmd.Env, "GIT_DIR="+r.scratch)
	return cmd
}

// Resolve returns the id of the commit that revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := git.Text(git.New(ctx, r.Dir, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}"))
	if err != nil {
		return "", exitcode.New("unknown_commit", "%s has no commit %s", r.Dir, revision).
			WithHint(`commit or fetch it first; a shallow clone needs "git fetch --unshallow"`)
	}
	return id, nil
}

// Between returns the changes from one commit or tree to another.
func (r *Repo) Between(ctx context.Context, from, to string) (workspace.Diff, error) {
	raw, err := git.Output(r.git(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", from, to))
	if err != nil {
		return nil, err
	}
	var diff workspace.Diff
	var ids, paths []string
	var files []*workspace.File
	side := func(path, mode, id string) *workspace.File {
		number, _ := strconv.ParseUint(mode, 8, 32) // git writes it
		if number == 0 {
			return nil
		}
		ids, paths, files = append(ids, id), append(paths, path), append(files,
			&workspace.File{Mode: workspace.Mode(number)})
		return files[len(files)-1]
	}
	// Each change is ":OLDMODE NEWMODE OLDID NEWID STATUS", then its path.
	for fields := strings.Split(string(raw), "\x00"); len(fields) > 2; fields = fields[2:] {
		f := strings.Fields(fields[0][1:])
		if f[0] == submodule || f[1] == submodule {
			return nil, ErrSubmodule.New(
				"%s is a submodule or a nested repository, which a task cannot hold or change", fields[1]).
				WithHint("choose a change that leaves it alone")
		}
		diff = append(diff,
			workspace.Change{Path: fields[1], Old: side(fields[1], f[0], f[2]), New: side(fields[1], f[1], f[3])})
	}
	if len(diff) > workspace.MaxDiffFiles {
		return nil, errTooLarge(diff[workspace.MaxDiffFiles].Path)
	}
	size, read := 0, 0
	err = git.ReadObjects(ctx, r.scratch, ids, func(i int, data []byte) error {
		if size += len(data); size > 2*workspace.MaxDiffBytes {
			return errTooLarge(paths[i])
		}
		files[i].Data, read = bytes.Clone(data), i+1
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) && read < len(paths) {
		return nil, exitcode.New("missing_object", "the clone lacks %s (the object %.10s)", paths[read], ids[read]).
			WithHint(`get it with "git fetch --refetch", or use a full clone`)
	}
	return diff, err
}

const submodule = "160000"

func errTooLarge(path string) error {
	return exitcode.ErrTooLarge.New("%w: with %q they pass the limit of %d MiB or %d files",
		workspace.ErrTooLarge, path, workspace.MaxDiffBytes>>20, workspace.MaxDiffFiles).
		WithHint("leave build output out with a .gitignore, or choose a smaller change")
}

// Patched returns the tree that results from applying patches, in order, to a commit or tree.
func (r *Repo) Patched(ctx context.Context, base string, patches ...[]byte) (string, error) {
	return r.makeTree(ctx, func(run func(*exec.Cmd) error) error {
		if err := run(r.git(ctx, "read-tree", base)); err != nil {
			return err
		}
		for _, patch := range patches {
			apply := r.git(ctx, "apply", "--cached", "--whitespace=nowarn")
			apply.Stdin = bytes.NewReader(patch)
			if err := run(apply); err != nil {
				return exitcode.New("invalid_patch", "a patch does not apply: %w", err).
					WithHint("check that it was made against %s", base)
			}
		}
		return nil
	})
}

// makeTree lets fill run git commands on an index of its own, and returns the tree that this then holds.
func (r *Repo) makeTree(ctx context.Context, fill func(run func(*exec.Cmd) error) error) (string, error) {
	dir, err := os.MkdirTemp(r.scratch, "index-")
	if err != nil {
		return "", err
	}
	defer workspace.Discard(dir)
	var last string
	run := func(cmd *exec.Cmd) (err error) {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(dir, "index"),
			"GIT_OBJECT_DIRECTORY="+filepath.Join(r.scratch, "objects"))
		last, err = git.Text(cmd)
		return err
	}
	if err := fill(run); err != nil {
		return "", err
	}
	err = run(r.git(ctx, "write-tree"))
	return last, err
}

// tree is the files of a commit or tree.
type tree struct {
	toolchain.Project
	paths map[string]bool
	files []string
	// moduleSetup is [Repo.moduleSetup].
	moduleSetup func() string
}

func (r *Repo) tree(ctx context.Context, id string) (tree, error) {
	lines, err := git.Records(r.git(ctx, "ls-tree", "-r", "-z", id))
	t, objects := tree{paths: map[string]bool{}}, map[string]string{}
	for _, line := range lines {
		header, name, _ := strings.Cut(line, "\t") // mode type id
		t.paths[name], t.files, objects[name] = true, append(t.files, name), header[strings.LastIndex(header, " ")+1:]
	}
	t.moduleSetup = sync.OnceValue(func() string { return r.moduleSetup(ctx) })
	t.Has = func(name string) bool { return t.paths[name] }
	t.Read = func(name string) (text string) {
		if known, ok := r.texts.Load(objects[name]); ok || !t.paths[name] {
			text, _ = known.(string)
			return text
		}
		// Unreadable says as little as empty.
		_ = git.ReadObjects(ctx, r.scratch, []string{objects[name]}, func(_ int, data []byte) error {
			if text = string(data); len(text) <= maxKeptText {
				r.texts.Store(objects[name], text)
			}
			return nil
		})
		return text
	}
	return t, err
}

// maxKeptText is more than a manifest needs, and less than a lock file.
const maxKeptText = 64 << 10
