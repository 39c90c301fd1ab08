package eval

import (
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestTheArmsDifferByEveryAgentsFilesAtAnyDepth(t *testing.T) {
	project := []string{".github/workflows/ci.yml", "lib/.vscode/launch.json", "lib/a.go"}
	harness := []string{
		".cursor/hooks.json", ".github/mcp.json", ".opencode/plugins/a.js", "AGENTS.md",
		"lib/.claude/skills/a/SKILL.md", "lib/.kiro/steering/a.md", "lib/AGENTS.override.md",
	}
	root, tree, files := t.TempDir(), t.TempDir(), fstest.MapFS{}
	for _, name := range slices.Concat(project, harness, []string{".agentrig/evals/answer.md"}) {
		files[name] = &fstest.MapFile{Data: []byte("text\n")}
	}
	must.OK(t, os.CopyFS(root, files))
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Start"}} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = root, clitest.GitEnv()
		must.OK(t, git.Run())
	}

	must.OK(t, exportWithoutHarness(t.Context(), root, "HEAD", tree))
	wantFiles(t, "baseline", tree, project)
	must.OK(t, must.Value(readHarness(must.Value(plan.Open(root)))).install(tree))
	wantFiles(t, "harness", tree, slices.Concat(project, harness))
}

func wantFiles(t *testing.T, arm, dir string, want []string) {
	t.Helper()
	var got []string
	must.OK(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, name)
		}
		return err
	}))
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("the %s arm (-want +got):\n%s", arm, diff)
	}
}
