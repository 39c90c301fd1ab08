package source

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// ServerOrigin is the file that defines a server, and the agents that it is for.
type ServerOrigin struct {
	Path    string
	Targets Targets
}

// IsApart reports whether the server is defined where no agent reads it directly.
func (o ServerOrigin) IsApart() bool { return o.Path == TargetedServersFile }

func (s *Set) loadServers(p *plan.Plan) {
	s.ServerOrigins = map[string]ServerOrigin{}
	s.loadServersIn(p, TargetedServersFile) // first, since .mcp.json may hold what was compiled from it
	targeted := len(s.Servers)
	s.loadServersIn(p, ServersFile)
	var strict map[string]json.RawMessage
	if file, _ := p.Read(ServersFile); len(s.Servers) > targeted &&
		(json.Unmarshal(file.Data, &strict) != nil || strict[mcp.Source.Top] == nil) {
		noteOnServers(p, `should be plain UTF-8 JSON, without comments, with its servers under "mcpServers"`)
	}
}

func (s *Set) loadServersIn(p *plan.Plan, file string) {
	text, err := p.Source(file)
	if s.report(file, err) {
		return
	}
	doc, err := mcp.Source.Parse(file, text)
	if s.report(file, err) {
		return
	}
	for _, name := range doc.Names() {
		if s.ServerOrigins[name].IsApart() {
			continue
		}
		entry, err := doc.Entry(name)
		var server mcp.Server
		if err == nil {
			server, err = mcp.Source.Decode(name, entry)
		}
		if err != nil {
			s.report(file, exitcode.New("bad_mcp_file", "%s: server %q: %w", file, name, err).
				WithHint("correct that server and run the command again"))
			continue
		}
		targets, err := takeTargets(fmt.Sprintf("%s: server %q", file, name), &server, entry)
		if s.report(file, err) {
			continue
		}
		s.Servers, s.ServerOrigins[name] = append(s.Servers, server), ServerOrigin{file, targets}
		if flaw := ServerFlaw(server, entry); flaw != "" && file == ServersFile {
			noteOnServers(p, fmt.Sprintf("server %q %s", name, flaw))
		}
	}
}

// takeTargets returns the targets of a server, and takes their key from those that only some agent understands.
func takeTargets(place string, server *mcp.Server, entry mcp.Entry) (Targets, error) {
	for i, key := range server.Other {
		if strings.EqualFold(key, TargetsKey) {
			server.Other = slices.Delete(server.Other, i, i+1)
			items, isList := entry[key].([]any)
			if !isList {
				items = []any{entry[key]}
			}
			names := make([]string, len(items))
			for i, item := range items {
				names[i] = fmt.Sprint(item)
			}
			return ReadTargets(place, names)
		}
		if _, near := exitcode.Misspelled(key, []string{TargetsKey}); near {
			return nil, exitcode.New("unknown_key", "%s: unknown key %q; did you mean %q?", place, key, TargetsKey).
				WithHint("correct that key")
		}
	}
	return nil, nil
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
