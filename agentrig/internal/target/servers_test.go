package target_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

func TestAServerSurvivesEachDialectThatTakesIt(t *testing.T) {
	servers := []mcp.Server{
		{Transport: mcp.Stdio, Command: "a", Args: []string{`"b" \ é`}, Env: map[string]string{
			"odd key": "\n",
		}, Headers: map[string]string{}},
		{Transport: mcp.Stdio, Command: "a", Env: map[string]string{"K": "${K}"}, Headers: map[string]string{}},
		{Transport: mcp.HTTP, URL: "https://example.com", Env: map[string]string{}, Headers: map[string]string{
			"Authorization": "Bearer ${T}", "X": "${X}",
		}},
	}
	for _, agent := range target.All {
		for i, server := range servers {
			if agent.Servers == nil {
				break
			}
			server.Name = "my.server"
			entry, _, err := agent.Servers.Encode(server)
			if err != nil {
				if i == 0 || agent.Servers.Expands != nil {
					t.Errorf("%s refuses server %d: %v", agent.ID, i, err)
				}
				continue
			}
			doc, _ := agent.Servers.Parse(agent.Servers.Files[0], "")
			if err := doc.Put(server.Name, entry); err != nil {
				t.Fatal(err)
			}
			written, _ := doc.Entry(server.Name)
			got, err := agent.Servers.Decode(server.Name, written)
			if diff := cmp.Diff(server, got); err != nil || diff != "" {
				t.Errorf("%s, server %d: %v\n%s", agent.ID, i, err, diff)
			}
		}
	}
}
