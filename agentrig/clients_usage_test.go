package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/usage"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestUsageFindsWhatARealSessionLeftUnused(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		c.Require(t)
		server := must.Value(json.Marshal([]string{serveMCPFlag, filepath.Join(t.TempDir(), "started")}))
		repo, home := newRepo(t, map[string]string{
			"AGENTS.md":                      "Be brief.\n",
			".agents/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ships it\n---\nShip.\n",
			".agents/skills/idle/SKILL.md":   "---\nname: idle\ndescription: Waits\n---\nWait.\n",
			".mcp.json": fmt.Sprintf(`{"mcpServers": {"team_docs": {"command": %q, "args": %s}}}`,
				must.Value(os.Executable()), server),
		}), t.TempDir()
		mustRun(t, repo, "compile", "--targets", string(c))
		model := agenttest.NewServer(t, agenttest.Steps(
			agenttest.UseSkill("deploy"), agenttest.CallMCP("team_docs", "ping", nil), agenttest.Say("done")))
		c.Run(t, model, agenttest.Session{Dir: repo, Home: home, Prompt: "ship"})

		cmd := agentrig(t, repo, "usage", "--json")
		cmd.Env = model.Env(t, home)
		printed := must.Value(cmd.Output())
		var report usage.Report
		if err := json.Unmarshal(printed, &report); err != nil {
			t.Fatal(err)
		}
		has := func(items []usage.Item, name string, calls int) bool {
			return slices.ContainsFunc(items, func(item usage.Item) bool {
				return item.Name == name && item.Sessions == 1 && *item.Calls == calls
			})
		}
		if !has(report.Skills, "deploy", 1) || !has(report.Skills, "idle", 0) || !has(report.Servers, "team_docs", 1) ||
			report.Tokens.Output != 3*agenttest.OutputTokens ||
			len(report.Savings) != 1 || report.Savings[0].Path != ".agents/skills/idle/SKILL.md" {
			t.Errorf("got %s", printed)
		}
	})
}
