package git

import (
	"context"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// IsUnmerged reports whether git waits for a conflict in a file to be resolved. Outside a repository it does not.
func IsUnmerged(ctx context.Context, p *plan.Plan, name string) bool {
	resolved, err := p.Resolve(name)
	if err != nil {
		return false
	}
	stages, _ := git.Records(git.New(ctx, p.Root(), "ls-files", "-z", "--unmerged", "--", ":(literal)"+resolved))
	return len(stages) > 0
}
