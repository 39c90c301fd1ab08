package target_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

func TestAServerSurvivesEachDialectThatTakesIt(t *testing.T) {
	servers := []mcp.Server{
		{Transport: agent.Stdio, Command: "a", Args: []string{`"b" \ é`}, Env: map[string]string{
			"odd key": "\n",
		}, Headers: map[string]string{}},
		{Transport: agent.Stdio, Command: "a", Env: map[string]string{"K": "${K}"}, Headers: map[string]string{}},
		{Transport: agent.HTTP, URL: "https://example.com", Env: map[string]string{}, Headers: map[string]string{
			"Authorization": "Bearer ${T}", "X": "${X}",
		}},
	}
	for _, a := range target.All {
		for i, server := range servers {
			if a.Servers == nil {
				break
			}
			server.Name = "my.server"
			entry, _, err := a.Servers.Encode(server)
			if err != nil {
				if i == 0 || a.Servers.Expands != nil {
					t.Errorf("%s refuses server %d: %v", a.ID, i, err)
				}
				continue
			}
			doc, _ := a.Servers.Parse(a.Servers.Files[0], "")
			if err := doc.Put(server.Name, entry); err != nil {
				t.Fatal(err)
			}
			written, _ := doc.Entry(server.Name)
			got, err := a.Servers.Decode(server.Name, written)
			if diff := cmp.Diff(server, got); err != nil || diff != "" {
				t.Errorf("%s, server %d: %v\n%s", a.ID, i, err, diff)
			}
		}
	}
}
