package mcp_test

import (
	"bytes"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// A server that was read must survive being written to an agent's file, and read from there.
func FuzzAServerSurvivesEachDialect(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "x", "args": ["${A:-b}", 1], "env": {"K": "${V}"}}, // note
"b": {"type": "http", "url": "https://example.invalid", "headers": {"Authorization": "Bearer ${T}"}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := mcp.Source.Parse(".mcp.json", text)
		if err != nil {
			return
		}
		for _, name := range doc.Names() {
			entry, _ := doc.Entry(name)
			if server, err := mcp.Source.Decode(name, entry); err == nil {
				for _, dialect := range []*mcp.Dialect{
					mcp.Source, mcp.For(agent.Codex.Servers), mcp.For(agent.OpenCode.Servers),
				} {
					writeAndRead(t, dialect, server)
				}
			}
		}
	})
}

func writeAndRead(t *testing.T, dialect *mcp.Dialect, server mcp.Server) {
	want, _, err := dialect.Encode(server)
	doc, _ := dialect.Parse(dialect.Files[0], "")
	if err != nil || doc.Put(server.Name, want) != nil {
		return
	}
	if doc, err = dialect.Parse(doc.Path, doc.Text()); err != nil {
		t.Fatal(err)
	}
	if got, err := doc.Entry(server.Name); err != nil || !bytes.Equal(got.Canonical(), want.Canonical()) {
		t.Errorf("%s holds %s, %v; want %s", doc.Path, got.Canonical(), err, want.Canonical())
	}
}
