package attempt

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Rules say what a task's checks rest on, besides the files that are tests or steer them by convention.
type Rules struct {
	// Subdir is the working folder, as a slash-separated path from the top. Globs and commands start there.
	Subdir string
	// Protected holds globs of further files to restore, and Editable those of the tests that are the work itself.
	Protected, Editable []string
	// WritesTests makes every test editable, but not the tests' configuration.
	WritesTests bool
	// Commands are the checks. The project's scripts that they start are restored.
	Commands [][]string
	// Solution, if HasSolution, shows which files the work may change. Its changes to tests count as hidden tests.
	Solution    workspace.Diff
	HasSolution bool
}

// A Guard keeps a diff from changing what it is judged by.
type Guard struct {
	rules   Rules
	scripts []string
	solved  map[string]bool // the paths that the solution changes, apart from tests
	tests   workspace.Diff
}

// NewGuard fails if one of the rules' globs is malformed.
func NewGuard(rules Rules) (*Guard, error) {
	if err := glob.Check(slices.Concat(rules.Editable, rules.Protected)); err != nil {
		return nil, err
	}
	g := &Guard{rules: rules, solved: map[string]bool{}}
	for _, command := range rules.Commands {
		g.scripts = append(g.scripts, scriptsOf(command, rules.HasSolution)...)
	}
	for _, c := range rules.Solution {
		if toolchain.IsTest(c.Path) && !g.Editable(c.Path) {
			g.tests = append(g.tests, c)
		} else {
			g.solved[c.Path] = true
		}
	}
	return g, nil
}

// Admit returns the changes to apply for diff, and the paths whose changes it left out.
func (g *Guard) Admit(diff workspace.Diff) (admitted workspace.Diff, restored []string) {
	for _, c := range diff {
		switch {
		case !g.Protects(c):
			admitted = append(admitted, c)
		case !slices.ContainsFunc(g.tests, func(test workspace.Change) bool { return test.Path == c.Path }):
			kept := withoutRemovedSkips(c)
			if !bytes.Equal(kept.Content(), c.Old.Content()) {
				admitted = append(admitted, workspace.Change{Path: c.Path, Old: c.Old, New: kept})
				if bytes.Equal(kept.Content(), c.New.Content()) {
					continue
				}
			}
			restored = append(restored, c.Path)
		}
	}
	return append(admitted, g.tests...), restored
}

// Protects reports whether a change touches what the work is judged by.
func (g *Guard) Protects(c workspace.Change) bool {
	switch {
	case g.Editable(c.Path):
		return false
	case glob.MatchesAny(g.rules.Protected, g.fromSubdir(c.Path)):
		return true
	case g.solved[c.Path]:
		return false
	}
	return toolchain.InTestSuite(c.Path) || toolchain.IsTestConfig(c.Path) || g.IsScript(c.Path) ||
		!bytes.Equal(toolchain.TestSettings(c.Path, c.Old.Content()), toolchain.TestSettings(c.Path, c.New.Content()))
}

// Editable reports whether changing a test at this path from the top is part of the task.
func (g *Guard) Editable(name string) bool {
	if g.rules.WritesTests {
		return toolchain.InTestSuite(name) && !toolchain.IsTestConfig(name)
	}
	return glob.MatchesAny(g.rules.Editable, g.fromSubdir(name))
}

// IsScript reports whether a check starts the file at this path from the top, and the solution leaves it alone.
func (g *Guard) IsScript(name string) bool {
	return slices.Contains(g.scripts, g.fromSubdir(name)) && !g.solved[name]
}

// SolutionTests returns the solution's changes to tests, which Admit adds to every diff.
func (g *Guard) SolutionTests() workspace.Diff { return g.tests }

func (g *Guard) fromSubdir(name string) string {
	return strings.TrimPrefix(name, path.Clean(g.rules.Subdir)+"/")
}
