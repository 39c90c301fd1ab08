// Package gitignore asks the user's git which files it ignores.
package gitignore

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// Match returns those of the paths that git ignores. No path may pass through a link.
// Tracked files are never ignored, and outside a repository nothing is. It fails as [Check] does.
func Match(ctx context.Context, root string, paths []string) ([]string, error) {
	// Asking without the index first saves reading it, and it may be large.
	candidates, err := matching(ctx, root, paths, "check-ignore", "--no-index")
	if err != nil {
		return candidates, Check(ctx, root)
	}
	if untracked, err := matching(ctx, root, candidates, "check-ignore"); err == nil {
		return untracked, nil
	}
	return candidates, nil
}

// MatchAlone returns those of the paths that git would ignore if root were the work tree of the empty repository at
// gitDir.
func MatchAlone(ctx context.Context, gitDir, root string, paths []string) ([]string, error) {
	return matching(ctx, root, paths, "--git-dir", gitDir, "--work-tree", ".", "check-ignore", "--no-index")
}

// matching runs a check-ignore command on the paths.
func matching(ctx context.Context, root string, paths []string, command ...string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	cmd := git.New(ctx, root, append(command, "--stdin", "-z")...)
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	found, err := git.Records(cmd)
	const noneIgnored = 1
	if cmd.ProcessState.ExitCode() == noneIgnored {
		return nil, nil
	}
	for i, path := range found {
		found[i] = strings.TrimPrefix(path, "./")
	}
	return found, err
}

// Check fails if root lies in a repository that git cannot read, because git is missing or
// distrusts the folder's owner. Ignored files, which may hold secrets, would pass for any other.
func Check(ctx context.Context, root string) error {
	if _, inRepository := fspath.Nearest(root, func(dir string) bool {
		return fspath.Taken(filepath.Join(dir, ".git"))
	}); !inRepository {
		return nil
	}
	err := git.Run(git.New(ctx, root, "rev-parse", "--git-dir"))
	if err == nil || strings.Contains(err.Error(), "not a git repository (or any") {
		return nil
	}
	return exitcode.New("git_failed", "cannot tell which files git ignores: %w", err).
		WithHint(`run the command again once "git status" works in %s`, root)
}
