package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Files returns, sorted, the files that git tracks or would track. Outside a repository there are none.
func Files(ctx context.Context, root string) []string {
	files, _ := Records(New(ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	slices.Sort(files)
	return slices.Compact(files)
}

// IsUnmerged reports whether git waits for a conflict in a file to be resolved. Outside a repository it does not.
func IsUnmerged(ctx context.Context, root, name string) bool {
	stages, _ := Records(New(ctx, root, "ls-files", "-z", "--unmerged", "--", ":(literal)"+name))
	return len(stages) > 0
}

// Skipped returns the tracked paths below root that a sparse checkout does not put on disk.
func Skipped(ctx context.Context, root string) ([]string, error) {
	if !mayBeSparse(root) {
		return nil, nil
	}
	return listed(ctx, root, "-t", func(entry string) (string, bool) { return strings.CutPrefix(entry, "S ") })
}

// mayBeSparse looks for the file of sparse patterns, which spares all other checkouts a start of git.
func mayBeSparse(root string) bool {
	top, found := fspath.Nearest(root, func(dir string) bool { return fspath.Taken(filepath.Join(dir, ".git")) })
	if !found {
		return false
	}
	gitDir := filepath.Join(top, ".git")
	if pointer, err := os.ReadFile(gitDir); err == nil { // a linked worktree or a submodule
		if gitDir = strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")); !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(top, gitDir)
		}
	}
	return fspath.Exists(filepath.Join(gitDir, "info", "sparse-checkout"))
}

// Submodules returns the paths of the submodules below root. Outside a repository there are none.
func Submodules(ctx context.Context, root string) []string {
	paths, _ := listed(ctx, root, "--stage", func(entry string) (string, bool) {
		const submoduleMode = "160000 "
		_, name, _ := strings.Cut(entry, "\t")
		return name, strings.HasPrefix(entry, submoduleMode)
	})
	return paths
}

// listed returns the paths that pick takes from the index, as ls-files prints it with a flag.
func listed(ctx context.Context, root, flag string, pick func(entry string) (string, bool)) ([]string, error) {
	entries, err := Records(New(ctx, root, "ls-files", "-z", flag))
	var paths []string
	for _, entry := range entries {
		if name, ok := pick(entry); ok {
			paths = append(paths, name)
		}
	}
	return paths, err
}
