package mcp_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestCodexGetsAValidNameOfItsOwnForEachServer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var servers []mcp.Server
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching(`[a2 é.-]{1,3}`), rapid.ID).Draw(t, "names") {
			servers = append(servers, mcp.Server{Name: name})
		}
		taken := map[string]bool{"": true}
		for own, name := range mcp.For(agent.Codex.Servers).Names(servers) {
			if taken[name] || mcp.For(agent.Codex.Servers).Name(name) != name ||
				mcp.For(agent.Codex.Servers).Name(own) == own && name != own {
				t.Errorf("%q became %q", own, name)
			}
			taken[name] = true
		}
	})
}

func TestNullIsNoValue(t *testing.T) {
	server, err := mcp.Source.Decode("s",
		mcp.Entry{"url": "https://a.test", "headers": map[string]any{"A": nil, "B": "null"}})
	if err != nil || len(server.Headers) != 1 || server.Headers["B"] != "null" {
		t.Errorf("read as %+v, %v", server, err)
	}
	if _, err := mcp.Source.Decode("s", mcp.Entry{"command": "a", "args": []any{nil}}); err == nil {
		t.Error("a null argument was accepted")
	}
}

func TestANumberKeepsItsDigits(t *testing.T) {
	doc := must.Value(mcp.Source.Parse(".mcp.json",
		`{"mcpServers":{"s":{"command":"a","args":[1.10],"env":{"ID":12345678901234567890}}}}`))
	server := must.Value(mcp.Source.Decode("s", must.Value(doc.Entry("s"))))
	if server.Args[0] != "1.10" || server.Env["ID"] != "12345678901234567890" {
		t.Errorf("read as %+v", server)
	}
}
