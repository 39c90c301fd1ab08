//go:build unix

package main

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func releasedInstall(t *testing.T) string {
	t.Helper()
	files := map[string]string{}
	for _, file := range must.Value(txtar.ParseFile("testdata/scripts/released.txtar")).Files {
		files[file.Name] = string(file.Data)
	}
	return newRepo(t, files)
}

func TestAReleasedStateKeepsItsFormatUntilUpdate(t *testing.T) {
	t.Parallel()
	dir := releasedInstall(t)
	load := func() *state.State { return must.Value(state.Load(must.Value(plan.Open(dir)))) }
	must.OK(t, appendTo(filepath.Join(dir, "AGENTS.md"), "Refunds need a reason.\n"))
	mustRun(t, dir, "compile")
	before := load()
	if _, err := os.Stat(filepath.Join(dir, state.RecordsDir)); before.Version != 1 || err == nil {
		t.Fatalf("compile moved the state to version %d", before.Version)
	}

	mustRun(t, dir, "eject", "mcp") // it is there, so nothing is saved
	must.OK(t, os.Remove(filepath.Join(dir, ".mcp.json")))
	mustRun(t, dir, "eject", "mcp")
	after := load()
	if after.Version != 2 || len(after.Templates) < len(before.Installed) || after.CreatedAt != before.CreatedAt {
		t.Errorf("version %d has %d templates of %d", after.Version, len(after.Templates), len(before.Installed))
	}
	if diff := cmp.Diff(before.Outputs, after.Outputs) + cmp.Diff(before.Adopted, after.Adopted); diff != "" {
		t.Errorf("the records changed:\n%s", diff)
	}
}

func TestUpdateSlimsAReleasedInstallOfUntouchedFilesOnly(t *testing.T) {
	t.Parallel()
	dir := releasedInstall(t)
	const scenarios = ".agentrig/eval/scenarios/"
	for _, name := range []string{
		".agentrig/eval/RUBRIC.md", scenarios + "fix-a-bug/prompt.md", scenarios + "add-an-option/fixture/ours.py",
		".agentrig/agents/judge.md",
	} {
		must.OK(t, appendTo(filepath.Join(dir, name), "\n\n# Ours.\n"))
	}
	before := contents(t, dir)
	mustRun(t, dir, "update", "--skip-agent")
	mustRun(t, dir, "compile", "--check")
	mustRun(t, dir, "eval", "--static", "--min", "100")
	after := contents(t, dir)
	for name, text := range before {
		kept := strings.Contains(text, "# Ours.") || strings.Contains(name, "fix-a-bug") ||
			strings.Contains(name, "add-an-option") || name == ".agentrig/schemas/scenario.json"
		if kept && after[name] == "" || strings.Contains(text, "# Ours.") && !strings.Contains(after[name], "# Ours.") {
			t.Errorf("%s is lost", name)
		}
	}
	for _, name := range []string{
		".agentrig/base.json", ".agentrig/eval/axes.json", scenarios + "review-a-commit/prompt.md",
		".agentrig/harness/state-machine.yml", "scripts/repair-worktrees.sh",
	} {
		if after[name] != "" {
			t.Errorf("%s is still there", name)
		}
	}
	if mustRun(t, dir, "update", "--skip-agent"); !maps.Equal(after, contents(t, dir)) {
		t.Error("a second update changed files")
	}
}
