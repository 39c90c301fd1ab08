package source

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func (s *Set) loadServers(p *plan.Plan) {
	text, err := p.Source(ServersFile)
	if s.report(ServersFile, err) {
		return
	}
	doc, err := mcp.Source.Parse(ServersFile, text)
	if s.report(ServersFile, err) {
		return
	}
	for _, name := range doc.Names() {
		entry, err := doc.Entry(name)
		var server mcp.Server
		if err == nil {
			server, err = mcp.Source.Decode(name, entry)
		}
		if err != nil {
			s.report(ServersFile, exitcode.New("bad_mcp_file", "%s: server %q: %w", ServersFile, name, err).
				WithHint("correct that server and run the command again"))
			continue
		}
		s.Servers = append(s.Servers, server)
		if flaw := ServerFlaw(server, entry); flaw != "" {
			noteOnServers(p, fmt.Sprintf("server %q %s", name, flaw))
		}
	}
	var strict map[string]json.RawMessage
	if file, _ := p.Read(ServersFile); len(s.Servers) > 0 &&
		(json.Unmarshal(file.Data, &strict) != nil || strict[mcp.Source.Top] == nil) {
		noteOnServers(p, `should be plain UTF-8 JSON, without comments, with its servers under "mcpServers"`)
	}
}

// ServerFlaw names what agentrig forgives in a server and the agents that read .mcp.json do not.
func ServerFlaw(server mcp.Server, entry mcp.Entry) string {
	switch {
	case entry["command"] == nil && entry["url"] == nil:
		return `is skipped until it has "command" or "url", in lower case`
	case server.Transport != agent.Stdio && entry["type"] == nil:
		return `is skipped until it has "type": "http" or "sse"`
	case len(server.Nulls) > 0:
		return "is skipped until " + server.Nulls[0] +
			" has a value other than null; the other agents get the server without it"
	case strings.Contains(string(entry.Canonical()), "${env:"):
		return "is given ${env:NAME} as it stands; write ${NAME}"
	case server.Disabled:
		return "is started although it is marked as disabled; remove it to turn it off"
	}
	return ""
}

func noteOnServers(p *plan.Plan, message string) {
	p.Note(plan.Note{Path: ServersFile, Agent: "claude-code", Message: message})
}
