package target_test

import (
	"os"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestTheTableOfAgentsIsCurrent(t *testing.T) {
	const (
		page = "../../docs/reference/agents.md"
		head = "| Id | Instructions | Scoped rules | Skills | Subagents | MCP servers |\n|---|---|---|---|---|---|\n"
	)
	before, rest, found := strings.Cut(string(must.Value(os.ReadFile(page))), head)
	if !found {
		t.Fatalf("%s has no table that starts with\n%s", page, head)
	}
	_, after, _ := strings.Cut(rest, "\n\n")
	var rows strings.Builder
	for _, a := range target.All {
		rules, roles, servers := "index", "none", "none"
		if a.Rules != nil {
			rules = cell(a.Rules.Dirs[0])
		}
		if a.Roles != nil {
			roles = cell(a.Roles.Dir)
		}
		if a.Servers != nil {
			servers = cell(a.Servers.Files[0])
		} else if a.ReadsServers {
			servers = cell("")
		}
		cells := []string{cell(a.ID), cell(a.Copy), rules, cell(a.SkillCopy), roles, servers}
		rows.WriteString("| " + strings.Join(cells, " | ") + " |\n")
	}
	clitest.Golden(t, page, before+head+rows.String()+"\n"+after)
}

// cell shows a name, or a dash where the agent reads the source itself.
func cell(name string) string {
	if name == "" {
		return "-"
	}
	return "`" + name + "`"
}
