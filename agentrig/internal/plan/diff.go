package plan

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Diff returns the change as a unified diff, or as one line where its text stays the same or is binary.
func (c Change) Diff() string {
	from, to := "a/"+c.Path, "b/"+c.Path
	switch c.Action {
	case Create:
		from = "/dev/null"
	case Remove:
		to = "/dev/null"
	case Update:
	}
	before, beforeErr := textfile.Decode(c.Path, c.Before().Data)
	after, afterErr := textfile.Decode(c.Path, c.Data)
	switch {
	case beforeErr != nil || afterErr != nil:
		return fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	case before == after:
		return fmt.Sprintf("%s %s (no change of text)\n", c.Action, c.Path)
	}
	return udiff.Unified(from, to, before, after)
}

// Diff returns the diff of everything but agentrig's own records.
func Diff(changes []Change) string {
	var diff strings.Builder
	for _, change := range changes {
		if change.Phase != Record {
			diff.WriteString(change.Diff())
		}
	}
	return diff.String()
}
