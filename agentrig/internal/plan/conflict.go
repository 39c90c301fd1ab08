package plan

import (
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Conflict is a file that a command left alone, because changing it would lose someone's work.
type Conflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// ConflictError returns the failure that conflicts are, if there are any.
func ConflictError(conflicts []Conflict) error {
	if len(conflicts) == 0 {
		return nil
	}
	lines := make([]string, len(conflicts))
	for i, conflict := range conflicts {
		lines[i] = conflict.Path + " " + conflict.Reason
	}
	message := lines[0]
	if len(lines) > 1 {
		message = fmt.Sprintf("%d files have text that compiling would overwrite:\n  %s", len(lines),
			strings.Join(lines, "\n  "))
	}
	return exitcode.New("conflict", "%s", message).
		WithHint(`move that text into the sources with "agentrig import", or replace it, after a backup, with "agentrig compile --force"`)
}

// KeptBecauseEdited is the note on a file that uninstall leaves.
const KeptBecauseEdited = "kept, because it has been edited"
