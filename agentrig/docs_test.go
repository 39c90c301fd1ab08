package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheTableOfAgentsIsTrue(t *testing.T) {
	for _, agent := range target.All {
		_, row, _ := strings.Cut(page(t, "docs/reference/agents.md"), "\n| `"+agent.ID+"` |")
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
