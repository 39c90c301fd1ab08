package compile

import (
	"bytes"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
)

// Status says how a file, block or server compares with what agentrig wants there.
type Status int

// The statuses. Only the last two hold anything that a person wrote.
const (
	Absent      Status = iota
	Current            // what agentrig wants, perhaps in a formatter's layout
	Reformatted        // what agentrig wants, but for a layout that it should follow
	Stale              // what agentrig wrote earlier
	Edited             // changed since agentrig wrote it
	Foreign            // not written by agentrig
)

// statusOf compares content that is there with what is wanted, which is nil if nothing is.
// The name tells the format.
func statusOf(name string, record state.Fingerprint, want, have []byte) Status {
	switch {
	case want != nil && bytes.Equal(want, have):
		return Current
	case want != nil && record.Is(want) && record.Wrote(have):
		return Current // line endings alone
	case want != nil && state.SameButForLayout(name, want, have):
		if record.Wrote(have) {
			return Reformatted // it was the source whose layout changed
		}
		return Current
	case record.Covers(name, have), len(bytes.TrimSpace(have)) == 0, onlyOurConflicts(name, record, have):
		return Stale
	case record != "":
		return Edited
	}
	return Foreign
}

// onlyOurConflicts reports whether content is a git merge conflict between two versions that agentrig wrote.
func onlyOurConflicts(name string, record state.Fingerprint, have []byte) bool {
	ours, theirs, conflicted := markdown.ConflictSides(string(have))
	return conflicted && record.Covers(name, []byte(ours)) && record.Covers(name, []byte(theirs))
}
