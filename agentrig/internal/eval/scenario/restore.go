package scenario

import (
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// restoreTests undoes the agent's changes to tests in dir, and adds the hidden files.
// Tests that the agent added stay, but no new file that steers the runner does.
func (s Work) restoreTests(dir string) error {
	var undo workspace.Diff
	for _, c := range s.Diff {
		if c.Old != nil && toolchain.InTestSuite(c.Path) || toolchain.IsRunnerConfig(c.Path) || matches(s.Tests, c.Path) {
			undo = append(undo, workspace.Change{Path: c.Path, Old: c.New, New: restored(c)})
		}
	}
	if s.Hidden != "" {
		hidden, err := workspace.Overlay(s.Hidden, "")
		if err != nil {
			return err
		}
		undo = append(undo, hidden...)
	}
	return undo.Apply(dir)
}
