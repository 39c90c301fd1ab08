package pack

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// checkImports refuses a rule, command or role whose @path would put a private file into a prompt.
func checkImports(ctx context.Context, p *plan.Plan, items []item) error {
	for _, it := range items {
		if !isBelowAny([]string{source.RulesDir, source.CommandsDir, source.RolesDir}, it.key) {
			continue
		}
		for _, name := range mdfile.Imports(it.text()) {
			beside := path.Join(path.Dir(it.key), name)
			isOwn := !path.IsAbs(name) && slices.ContainsFunc(items, func(other item) bool { return other.key == beside })
			if strings.HasPrefix(name, "~/") || !isOwn && isPrivate(ctx, p, path.Clean(name)) {
				return refusal("the pack's %s imports %s, which is outside the pack", it.from, name)
			}
		}
	}
	return nil
}

// isPrivate reports whether a path, read from AGENTS.md, leaves the repository or is a file that git keeps out of it.
// Only a file that exists counts, since @/components and @types/node are everyday words in a rule.
func isPrivate(ctx context.Context, p *plan.Plan, name string) bool {
	if strings.HasPrefix(name, "../") {
		return true
	}
	if path.IsAbs(name) {
		return isFile(name)
	}
	return isFile(filepath.Join(p.Root(), name)) &&
		(strings.HasPrefix(name, ".git/") || p.Ignored(ctx, []string{name})[name])
}

func isFile(name string) bool { return fspath.Exists(name) && !fspath.IsDir(name) }
