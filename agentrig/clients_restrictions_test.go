package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// newRepoWithServer returns a repository with the files and one MCP server, which creates record when it starts.
func newRepoWithServer(t *testing.T, server string, files map[string]string) (dir, record string) {
	t.Helper()
	self, err := os.Executable()
	must.OK(t, err)
	record = filepath.Join(t.TempDir(), "started")
	files[".mcp.json"] = fmt.Sprintf(`{"mcpServers":{%q:{"command":%q,"args":[%q,%q]}}}`, server, self,
		serveMCPFlag, record)
	return newRepo(t, files), record
}

func TestEachClientGetsWhatTheSourcesMean(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		client.Require(t)
		dir, record := newRepoWithServer(t, "Team Docs", map[string]string{
			"CLAUDE.md":                      "@docs/style.md\n",
			"docs/style.md":                  "ZZ_STYLE\n",
			".claude/skills/zzopen/SKILL.md": "---\nname: zzopen\ndescription: Open.\n---\n",
			".claude/skills/zzmanual/SKILL.md": "---\nname: zzmanual\ndescription: Manual.\n" +
				"disable-model-invocation: true\n---\n",
		})
		mustRun(t, dir, "init", "--skip-agent", "--targets", "all")
		model := agenttest.NewServer(t, agenttest.Steps(agenttest.Say("done")))
		client.Run(t, model, agenttest.Session{Dir: dir, Prompt: "look"})

		want := map[string]int{"ZZ_STYLE": 1, "`docs/style.md`: always": 1, "zzmanual/SKILL.md": 0, "Manual.": 0}
		if client == agenttest.Codex {
			want["ZZ_STYLE"], want["zzopen/SKILL.md"] = 0, 1 // it is told to read the file
		} else {
			want["Open."] = 1
		}
		if client == agenttest.Copilot {
			want["`docs/style.md`: always"] = 2 // its copies differ once it has expanded some
		}
		checkCounts(t, "at the start", model.First(t), want)
		if _, err := os.Stat(record); err != nil {
			t.Errorf("the MCP server was not started: %v", err)
		}
	})
}

func TestAnOpenCodeSubagentHasOnlyTheToolsOfItsRole(t *testing.T) {
	t.Parallel()
	agenttest.OpenCode.Require(t)
	dir, _ := newRepoWithServer(t, "probe", map[string]string{
		".agentrig/agents/scout.yml": "allowed_tools: [read, glob]\n",
		".agentrig/agents/scout.md":  "ZZ_PROMPT\n",
	})
	mustRun(t, dir, "compile", "--targets", "opencode")
	delegate := agenttest.Call("task", map[string]any{"description": "look", "prompt": "look", "subagent_type": "scout"})
	model := agenttest.NewServer(t, agenttest.Sequence(delegate, agenttest.Say("seen"), agenttest.Say("done")))
	agenttest.OpenCode.Run(t, model, agenttest.Session{Dir: dir, Prompt: "look", Env: []string{"OPENCODE_ENABLE_EXA=1"}})

	requests := model.Requests()
	at := slices.IndexFunc(requests, func(request agenttest.Request) bool { return request.Count("ZZ_PROMPT") > 0 })
	if at < 0 {
		t.Fatal("the subagent did not run")
	}
	if diff := cmp.Diff([]string{"glob", "read", "skill"}, slices.Sorted(slices.Values(requests[at].Tools))); diff != "" {
		t.Errorf("the subagent's tools:\n%s", diff)
	}
}
