package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// IndexEntry is a file as the next commit would have it.
type IndexEntry struct {
	Path, Mode, Object string
	// Differs is set unless the file on disk is known to be the same.
	Differs bool
}

// The modes of an index entry, besides that of a plain file.
const (
	ExecutableMode = "100755"
	LinkMode       = "120000"
	SubmoduleMode  = "160000"
)

// Staged returns the entries of the index below root. In a hook that is the index which is
// being committed, and which "git commit -a" keeps apart from the usual one.
func Staged(ctx context.Context, root string) ([]IndexEntry, error) {
	command := func(args ...string) *exec.Cmd {
		cmd := New(ctx, root, args...)
		if index := os.Getenv("GIT_INDEX_FILE"); filepath.IsAbs(index) { // git names the usual one from the top
			cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
		}
		return cmd
	}
	lines, err := Records(command("ls-files", "-z", "--stage", "-v"))
	if err != nil {
		return nil, exitcode.New("git_failed", "the index cannot be read: %w", err).
			WithHint("run this in a git repository")
	}
	changed, err := Records(command("diff", "-z", "--name-only", "--relative", "--no-renames", "--ignore-submodules"))
	if err != nil {
		return nil, err
	}
	differs := make(map[string]bool, len(changed))
	for _, path := range changed {
		differs[path] = true
	}
	entries := make([]IndexEntry, len(lines))
	for i, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head) // tag, mode, object and stage
		if len(fields) != 4 || fields[3] != "0" {
			return nil, exitcode.New("merge_conflict", "%s is not merged", path).WithHint(`resolve it, then "git add" it`)
		}
		entries[i] = IndexEntry{
			Path: path, Mode: fields[1], Object: fields[2], Differs: differs[path] || fields[0] != "H",
		}
	}
	return entries, nil
}
