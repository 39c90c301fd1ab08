package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// Each client has a rule, a skill and a server that are for it alone.
func TestTargetsReachOnlyTheirClients(t *testing.T) {
	t.Parallel()
	owners := []agenttest.Client{
		agenttest.Claude, agenttest.Codex, agenttest.Copilot, agenttest.Gemini, agenttest.OpenCode,
	}
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		client.Require(t)
		self, err := os.Executable()
		must.OK(t, err)
		records, files := t.TempDir(), map[string]string{"AGENTS.md": "ZZ_ROOT\n"}
		var servers []string
		for _, owner := range owners {
			files[fmt.Sprintf(".agents/rules/%s.md", owner)] = fmt.Sprintf("---\ntargets: [%s]\n---\nZZ_RULE_%[1]s\n", owner)
			files[fmt.Sprintf(".agentrig/skills/zz-%s/SKILL.md", owner)] = fmt.Sprintf(
				"---\nname: zz-%s\ndescription: ZZ_SKILL_%[1]s\ntargets: [%[1]s]\n---\n", owner)
			servers = append(servers, fmt.Sprintf(`"for-%s":{"command":%q,"args":[%q,%q],"targets":[%[1]q]}`, owner, self,
				serveMCPFlag, filepath.Join(records, string(owner))))
		}
		files[".agentrig/mcp.json"] = `{"mcpServers":{` + strings.Join(servers, ",") + "}}"
		files[".agentrig/config.yml"] = "targets: all\n"
		dir := newRepo(t, files)
		compiled := mustRun(t, dir, "compile")
		if want := "zz-claude-code/SKILL.md: this skill is also seen by copilot, cursor\n"; !strings.Contains(compiled, want) {
			t.Errorf("compile did not say %q:\n%s", want, compiled)
		}
		model := agenttest.NewServer(t, agenttest.Steps(agenttest.Say("done")))
		client.Run(t, model, agenttest.Session{Dir: dir, Prompt: "look"})

		said := mustRun(t, dir, "explain", "--agent", string(client), "--json")
		request := model.First(t)
		checkCounts(t, "at the start", request, map[string]int{"ZZ_ROOT": 1})
		for _, owner := range owners {
			_, err := os.Stat(filepath.Join(records, string(owner)))
			listed := request.Count("ZZ_SKILL_"+string(owner)) > 0
			if client == agenttest.Codex { // it lists skills by name and path
				listed = request.Count("zz-"+string(owner)+"/SKILL.md") > 0
			}
			for what, reached := range map[string]bool{
				"rule": request.Count("ZZ_RULE_"+string(owner)) == 1, "skill": listed,
				"server": err == nil, "skill, in explain,": strings.Contains(said, "zz-"+string(owner)),
			} {
				// Copilot reads Claude Code's skills, and a repository has no way to turn one off.
				leaks := client == agenttest.Copilot && owner == agenttest.Claude && strings.HasPrefix(what, "skill")
				if reached != (owner == client || leaks) {
					t.Errorf("the %s for %s reached the client: %t", what, owner, reached)
				}
			}
		}
	})
}
