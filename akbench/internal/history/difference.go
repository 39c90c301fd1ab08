package history

import (
	"fmt"
	"slices"
)

// Difference names the first thing that has changed between two snapshots of an experiment, or returns "".
func Difference(stored, current *Experiment) string {
	if stored.Digest != current.Digest {
		return "the file has changed"
	}
	tasks := map[string]Task{}
	for _, t := range current.Tasks {
		tasks[t.UID] = t
	}
	for _, was := range stored.Tasks {
		switch now, ok := tasks[was.UID]; {
		case !ok:
			return fmt.Sprintf("the task %s has gone", was.UID)
		case now.Digest != was.Digest:
			return fmt.Sprintf("the task %s has changed", was.UID)
		case now.SourceDigest != was.SourceDigest:
			return fmt.Sprintf("the repository of the task %s has moved to another commit", was.UID)
		}
	}
	for _, was := range stored.Descriptors {
		if !slices.ContainsFunc(current.Descriptors, func(now Descriptor) bool { return now.Digest == was.Digest }) {
			return fmt.Sprintf("the %s %s has changed", was.Kind, was.UID)
		}
	}
	if !slices.EqualFunc(stored.Variants, current.Variants, func(a, b Variant) bool {
		return a.ConfigHash == b.ConfigHash
	}) {
		return "a plugin's files have changed"
	}
	return ""
}
