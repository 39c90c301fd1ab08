//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/clitest"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestExamplesOfThePages runs the pages' commands on the files that the pages show.
func TestExamplesOfThePages(t *testing.T) {
	t.Parallel()
	example := func(name, language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page(t, name))[1]
	}
	dir := newRepo(t, map[string]string{
		".agents/rules/migrations.md":   example("README.md", "markdown"),
		".agents/rules/types.md":        example("docs/sources.md", "markdown"),
		".agentrig/agents/reviewer.yml": example("docs/sources.md", "yaml"),
		".mcp.json":                     example("docs/sources.md", "json"),
		"src/app.ts":                    "", "db/migrations/1.sql": "",
	})
	var log []byte
	for _, name := range []string{"README.md", "docs/agents.md", "docs/import.md", "docs/harness.md"} {
		script := strings.Replace(strings.Join(clitest.ShellBlocks(t, name), "\n"), "go install ./agentrig", "", 1)
		shell := exec.Command("sh", "-ec", script)
		shell.Dir, shell.Env = dir, []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(clitest.Binary(t, "agentrig")) + ":" + os.Getenv("PATH")}
		printed, err := shell.CombinedOutput()
		if log = append(log, printed...); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, printed)
		}
	}
	if !strings.Contains(string(log), ".claude/rules/types.md") || !strings.Contains(contents(t, dir)[".cursor/mcp.json"], "${env:DOCS_TOKEN}") {
		t.Errorf("the examples did not take effect:\n%s", log)
	}
}

func TestTheTableOfAgentsIsTrue(t *testing.T) {
	for _, agent := range target.All {
		_, row, _ := strings.Cut(page(t, "docs/agents.md"), "\n| `"+agent.ID+"` |")
		row, _, _ = strings.Cut(row, "\n")
		paths := []string{agent.Copy, agent.SkillCopy}
		if agent.Rules != nil {
			paths = append(paths, agent.Rules.Dirs[0])
		}
		if agent.Roles != nil {
			paths = append(paths, agent.Roles.Dir)
		}
		if agent.Servers != nil {
			paths = append(paths, agent.Servers.Files[0])
		}
		for _, path := range paths {
			if !strings.Contains(row, path) {
				t.Errorf("the row of %s lacks %s", agent.ID, path)
			}
		}
	}
}
