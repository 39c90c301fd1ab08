package git

import (
	"context"
	"path/filepath"
	"strings"
)

// WorkTrees returns the folders of all the work trees of the repository whose top is root, or none if git cannot tell.
func WorkTrees(ctx context.Context, root string) []string {
	if top, _ := Text(New(ctx, root, "rev-parse", "--show-prefix")); top != "" {
		return nil
	}
	fields, _ := Records(New(ctx, root, "worktree", "list", "--porcelain", "-z"))
	var dirs []string
	for _, field := range fields {
		if dir, ok := strings.CutPrefix(field, "worktree "); ok {
			dirs = append(dirs, filepath.FromSlash(dir))
		}
	}
	return dirs
}
