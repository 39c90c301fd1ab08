package compile

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Drift returns those of a plan's changes that show the compiled files to be out of
// date. No clone has the files that git ignores, so their absence is no drift.
func Drift(ctx context.Context, p *plan.Plan) []plan.Change {
	changes := p.Changes()
	var missing []string
	for _, change := range changes {
		if change.Action == plan.Create {
			missing = append(missing, change.Path)
		}
	}
	ignored := p.Ignored(ctx, missing)
	return slices.DeleteFunc(changes, func(change plan.Change) bool { return change.Cosmetic || ignored[change.Path] })
}

// DriftError returns the failure that the changes from [Drift] are, if there are any.
func DriftError(drift []plan.Change) error {
	if len(drift) == 0 {
		return nil
	}
	return exitcode.New("drift", "the compiled files are out of date").
		WithHint(`run "agentrig compile", and commit the result`)
}
