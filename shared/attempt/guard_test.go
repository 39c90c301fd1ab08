package attempt

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func text(s string) *workspace.File { return &workspace.File{Mode: workspace.Regular, Data: []byte(s)} }

func edit(path, before, after string) workspace.Change {
	return workspace.Change{Path: path, Old: text(before), New: text(after)}
}

func TestGuardAdmitsOnlyTheWork(t *testing.T) {
	added := workspace.Change{Path: "main_test.go", New: text("func TestMain(*testing.M) {}")}
	for name, tt := range map[string]struct {
		rules    Rules
		change   workspace.Change
		admitted bool
	}{
		"code":                  {Rules{}, edit("a.go", "a", "b"), true},
		"an old test":           {Rules{}, edit("a_test.go", "a", "b"), false},
		"a new test":            {Rules{}, added, false},
		"an editable test":      {Rules{Editable: []string{"*_test.go"}}, added, true},
		"a test to write":       {Rules{WritesTests: true}, added, true},
		"but not its settings":  {Rules{WritesTests: true}, edit("tests/conftest.py", "a", "b"), false},
		"a removed skip":        {Rules{}, edit("a.test.js", "test.skip('a', f)\n", "test('a', f)\n"), true},
		"a dependency":          {Rules{}, edit("package.json", `{}`, `{"dependencies": {}}`), true},
		"a package's scripts":   {Rules{}, edit("package.json", `{}`, `{"scripts": {"test": "true"}}`), false},
		"the check's Makefile":  {Rules{Commands: [][]string{{"sh", "-c", "make"}}}, edit("Makefile", "a", "b"), false},
		"another Makefile":      {Rules{Commands: [][]string{{"pytest"}}}, edit("Makefile", "a", "b"), true},
		"a protected folder":    {Rules{Subdir: "app", Protected: []string{"data"}}, edit("app/data/a", "a", "b"), false},
		"what a solution edits": {Rules{Solution: workspace.Diff{{Path: "tox.ini"}}}, edit("tox.ini", "a", "b"), true},
	} {
		wantAdmitted, wantRestored := workspace.Diff{tt.change}, []string(nil)
		if !tt.admitted {
			wantAdmitted, wantRestored = nil, []string{tt.change.Path}
		}
		admitted, restored := must.Value(NewGuard(tt.rules)).Admit(workspace.Diff{tt.change})
		if diff := cmp.Diff(wantAdmitted, admitted) + cmp.Diff(wantRestored, restored); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestChangesThatCannotBeAppliedAreTheAgentsFailure(t *testing.T) {
	fresh := Fresh{Scratch: t.TempDir(), Copy: func(dir string) error { return os.Mkdir(dir, 0o700) }}
	diff := workspace.Diff{{Path: strings.Repeat("a", 300), New: text("")}}
	err := fresh.With([]workspace.Diff{diff}, func(_, _ string) error { return nil })
	if !errors.Is(err, ErrUnusable) {
		t.Errorf("got %v", err)
	}
	if left := must.Value(os.ReadDir(fresh.Scratch)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
