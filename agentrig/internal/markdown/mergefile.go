package markdown

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// mergeWithGit merges the changes from base to theirs into ours. Where the two
// disagree the result has the lines of both, without markers, and is not clean.
func mergeWithGit(ctx context.Context, base, ours, theirs string) (merged string, clean bool, err error) {
	scratch, err := workspace.NewScratch(os.TempDir(), "agentrig")
	if err != nil {
		return "", false, err
	}
	defer scratch.Close() //nolint:errcheck // a later run tries again
	dir := scratch.Dir
	for name, text := range map[string]string{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", false, err
		}
	}
	out, err := git.New(ctx, dir, "merge-file", "-p", "ours", "base", "theirs").Output()
	clean = err == nil
	if !clean {
		out, err = git.New(ctx, dir, "merge-file", "-p", "--union", "ours", "base", "theirs").Output()
	}
	if err != nil {
		return "", false, exitcode.New("git_failed", "git merge-file: %w", errors.Join(ctx.Err(), err)).
			WithHint("check that git is installed")
	}
	return string(out), clean, nil
}
