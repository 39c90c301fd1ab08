package git

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Ignored returns those of the paths that git ignores. No path may pass through a link.
// Tracked files are never ignored, and outside a repository nothing is. It fails as [CheckReadable] does.
func Ignored(ctx context.Context, root string, paths []string) ([]string, error) {
	checker := IgnoreChecker{Root: root}
	defer checker.Close()
	return checker.Ignored(ctx, paths)
}

// withoutTracked comes after the rules were asked, since it reads the index, which may be large.
func withoutTracked(ctx context.Context, root string, candidates []string) []string {
	if untracked, err := checkIgnore(ctx, root, candidates, "check-ignore"); err == nil {
		return untracked
	}
	return candidates
}

// pathList is the input of check-ignore. The leading ./ keeps a name from being read as a pathspec's magic.
func pathList(paths []string) string { return "./" + strings.Join(paths, "\x00./") + "\x00" }

// WouldIgnore returns those of the paths that git would ignore if root were the work tree of the empty
// repository at gitDir.
func WouldIgnore(ctx context.Context, gitDir, root string, paths []string) ([]string, error) {
	return checkIgnore(ctx, root, paths, "--git-dir", gitDir, "--work-tree", ".", "check-ignore", "--no-index")
}

// checkIgnore runs a check-ignore command on the paths.
func checkIgnore(ctx context.Context, root string, paths []string, command ...string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	cmd := New(ctx, root, append(command, "--stdin", "-z")...)
	cmd.Stdin = strings.NewReader(pathList(paths))
	found, err := Records(cmd)
	const noneIgnored = 1
	if cmd.ProcessState.ExitCode() == noneIgnored {
		return nil, nil
	}
	for i, path := range found {
		found[i] = strings.TrimPrefix(path, "./")
	}
	return found, err
}

// CheckReadable fails if root lies in a repository that git cannot read, because git is missing or
// distrusts the folder's owner. Ignored files, which may hold secrets, would pass for any other.
func CheckReadable(ctx context.Context, root string) error {
	if _, inRepository := fspath.Nearest(root, func(dir string) bool {
		return fspath.Taken(filepath.Join(dir, ".git"))
	}); !inRepository {
		return nil
	}
	err := Run(New(ctx, root, "rev-parse", "--git-dir"))
	if err == nil || strings.Contains(err.Error(), "not a git repository (or any") {
		return nil
	}
	return exitcode.New("git_failed", "cannot tell which files git ignores: %w", err).
		WithHint(`run the command again once "git status" works in %s`, root)
}
