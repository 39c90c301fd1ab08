package plugin

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// agentrig knows more agents, in more detail, than akbench needs. This keeps the two in step:
// a file of a harness that stayed in the control arm would hide the harness's effect.
func TestTheControlArmLosesAllThatAgentrigCompiles(t *testing.T) {
	install := exec.Command(clitest.Binary(t, "agentrig"), "init", "--skip-agent", "--json", "--targets",
		"claude-code,codex,copilot,gemini,opencode,cursor")
	install.Dir, install.Env = t.TempDir(), append(clitest.GitEnv(), "HOME="+t.TempDir(), "PATH=/usr/bin:/bin")
	var installed struct{ Changes []struct{ Path string } }
	must.OK(t, json.Unmarshal(must.Value(install.Output()), &installed))
	if len(installed.Changes) == 0 {
		t.Fatal("nothing was installed")
	}
	for _, file := range installed.Changes {
		hasServers := slices.ContainsFunc(mcpDialects, func(d *mcp.Dialect) bool {
			return slices.Contains(d.Files, file.Path)
		})
		readByNoAgent := strings.HasPrefix(file.Path, ".github/workflows/") || strings.HasPrefix(file.Path, "scripts/")
		if !isHarness(file.Path) && !hasServers && !readByNoAgent {
			t.Errorf("%s would stay", file.Path)
		}
	}
}
