package workspace

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/git"
)

// ownGit is [git.New] for a repository of ours, on which no user setting may bear.
func ownGit(ctx context.Context, repo, tree string, args ...string) *exec.Cmd {
	cmd := git.New(ctx, tree, args...)
	cmd.Env = append(cmd.Env, "GIT_DIR="+repo, "GIT_WORK_TREE=.",
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=")
	return cmd
}

const (
	// An identity lets an agent commit, though its HOME is empty. Packing would copy a layer's loose objects.
	gitConfig = "[core]\n\trepositoryformatversion = 0\n[user]\n\tname = agent\n\temail = agent@invalid\n" +
		"[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n"
	// These override the tree's own attributes, so that git converts no bytes.
	gitAttributes = "* -text -filter -ident -working-tree-encoding\n"
)

// initRepository writes the least that git accepts, since every file of a
// template is copied for every run.
func initRepository(repo string, info map[string]string) error {
	files := Diff{
		{Path: "HEAD", New: &File{Regular, []byte("ref: refs/heads/main\n")}},
		{Path: "config", New: &File{Regular, []byte(gitConfig)}},
	}
	for name, text := range info {
		files = append(files, Change{Path: "info/" + name, New: &File{Regular, []byte(text)}})
	}
	for _, dir := range []string{"objects", "refs"} {
		if err := os.MkdirAll(filepath.Join(repo, dir), 0o755); err != nil {
			return err
		}
	}
	return files.Apply(repo)
}

// commit makes in repo the repository of the listed files of tree, as one pack,
// and returns the id of its commit.
func commit(ctx context.Context, repo, tree string, list listing) (string, error) {
	if err := initRepository(repo, list.gitInfo()); err != nil {
		return "", err
	}
	id, err := load(ownGit(ctx, repo, tree, importArgs...), func(w io.Writer) error {
		return writeImport(w, tree, list, "", nil)
	})
	if err != nil {
		return "", err
	}
	return id, git.Run(ownGit(ctx, repo, tree, "read-tree", "HEAD"))
}

// gitInfo returns the files of .git/info that the listed tree needs.
func (l listing) gitInfo() map[string]string {
	info := map[string]string{}
	if slices.ContainsFunc(l.Tracked, func(e entry) bool { return strings.HasSuffix(e.Path, ".gitattributes") }) {
		info["attributes"] = gitAttributes
	}
	for _, path := range l.installedRoots() {
		info["exclude"] += "/" + path + "\n"
	}
	return info
}

// importArgs has git not wait for the disk: a copy is thrown away, and [Open] checks a base.
var importArgs = []string{
	"-c", "core.fsync=none", "-c", "fastimport.unpackLimit=0", "-c", "core.logAllRefUpdates=false", "-c", "pack.compression=1",
	"fast-import", "--quiet", "--done",
}

// load runs a git command on what write writes, and returns what it prints.
func load(cmd *exec.Cmd, write func(io.Writer) error) (string, error) {
	stream, sink := io.Pipe()
	defer stream.Close() //nolint:errcheck // It never fails.
	go func() { sink.CloseWithError(write(sink)) }()
	cmd.Stdin = stream
	return git.Text(cmd)
}

// writeImport writes the input of git fast-import, which has it print the commit's id. With the id of a git
// tree in over, the commit also holds that one's files, less the deleted.
func writeImport(sink io.Writer, tree string, list listing, over string, deleted []entry) error {
	w := bufio.NewWriter(sink)
	fmt.Fprint(w,
		"commit refs/heads/main\nmark :1\ncommitter rigkit <rigkit@invalid> 0 +0000\ndata <<END\nInitial commit\nEND\n")
	if over != "" {
		fmt.Fprintf(w, "M 040000 %s \"\"\n", over)
	}
	for _, e := range deleted {
		fmt.Fprintf(w, "D %s\n", quotePath(e.Path))
	}
	for _, e := range list.Tracked {
		if e.isDir() {
			continue
		}
		f, err := e.read(tree)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "M %o inline %s\ndata %d\n%s\n", f.Mode, quotePath(e.Path), len(f.Data), f.Data)
	}
	fmt.Fprint(w, "\n")
	writeTags(w, list.Tags)
	fmt.Fprint(w, "get-mark :1\ndone\n")
	return w.Flush()
}

// ApplyPatch applies a unified diff to the files in dir, wholly or not at all.
// A patch cannot reach outside dir.
func ApplyPatch(ctx context.Context, dir string, patch []byte) error {
	return gitApply(ctx, dir, patch)
}

// RevertPatch undoes ApplyPatch.
func RevertPatch(ctx context.Context, dir string, patch []byte) error {
	return gitApply(ctx, dir, patch, "--reverse")
}

func gitApply(ctx context.Context, dir string, patch []byte, options ...string) error {
	if len(bytes.TrimSpace(patch)) == 0 {
		return nil
	}
	repo, err := os.MkdirTemp("", "rigkit-git-")
	if err != nil {
		return err
	}
	defer Discard(repo)
	if err := initRepository(repo, map[string]string{"attributes": gitAttributes}); err != nil {
		return err
	}
	apply := ownGit(ctx, repo, dir, append([]string{"apply", "--whitespace=nowarn"}, options...)...)
	apply.Stdin = bytes.NewReader(patch)
	return git.Run(apply)
}
