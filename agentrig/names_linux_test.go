package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Only Linux allows such names.
func TestASourceWithABadNameSpoilsNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		".agents/rules/caf\xe9.md", ".agents/rules/a\nb.md", ".agents/skills/caf\xe9/SKILL.md", "caf\xe9/AGENTS.md",
	} {
		dir := newRepo(t, map[string]string{"AGENTS.md": "Be brief.\n", name: "Be kind.\n"})
		out, err := agentrig(t, dir, "compile").CombinedOutput()
		if err == nil || !strings.Contains(string(out), strconv.Quote(name)) {
			t.Errorf("compile did not refuse %q by name: %v\n%s", name, err, out)
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		mustRun(t, dir, "compile")
		mustRun(t, dir, "compile", "--check")
	}
}

func TestImportLeavesAFileWithABadName(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		".claude/rules/caf\xe9.md": "Be kind.\n", ".claude/skills/caf\xe9/SKILL.md": "Brew.\n",
		"caf\xe9/CLAUDE.md": "Hush.\n", "CLAUDE.md": "Be brief.\n",
	}
	dir := newRepo(t, files)
	mustRun(t, dir, "import")
	mustRun(t, dir, "compile", "--check")
	for name, want := range files {
		if got := page(t, filepath.Join(dir, name)); got != want {
			t.Errorf("%q now holds %q", name, got)
		}
	}
}
