package lint

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// servers checks every agent's MCP file.
func (p *prober) servers() {
	dialects := []*mcp.Dialect{mcp.Source}
	for _, agent := range target.All {
		if agent.Servers != nil {
			dialects = append(dialects, agent.Servers)
		}
	}
	for _, dialect := range dialects {
		if file := target.ServerFile(p.plan, dialect); p.plan.Exists(file) {
			p.serverFile(dialect, file)
		}
	}
	// No agent reads this one, and compile reports its other faults.
	if text, err := p.plan.Text(source.TargetedServersFile); err == nil && p.isShared(source.TargetedServersFile) {
		p.secrets(source.TargetedServersFile, text)
	}
}

func (p *prober) serverFile(dialect *mcp.Dialect, file string) {
	text, err := p.plan.Text(file)
	if err != nil {
		p.findings = append(p.findings, Unreadable(file, err))
		return
	}
	if p.isShared(file) {
		p.secrets(file, text)
	}
	doc, err := dialect.Parse(file, text)
	if err != nil {
		f := Unreadable(file, err)
		f.Code = InvalidMCP
		p.findings = append(p.findings, f)
		return
	}
	if dialect == mcp.Source && !json.Valid([]byte(text)) {
		p.add(InvalidMCP, file, 1, "remove comments and trailing commas", "Claude Code reads only plain JSON here")
	}
	for _, name := range doc.Names() {
		if flaw, fix := flawOf(dialect, doc, name); flaw != "" {
			p.add(InvalidMCP, file, max(lineOf(text, `"`+name+`"`), lineOf(text, "."+name+"]")), fix,
				"server %q %s", name, flaw)
		}
	}
}

func flawOf(dialect *mcp.Dialect, doc *mcp.Document, name string) (flaw, fix string) {
	entry, err := doc.Entry(name)
	if err == nil && len(entry.Definition()) == 0 && dialect != mcp.Source && len(entry) > 0 {
		return "", "" // settings for a server that is defined elsewhere
	}
	var server mcp.Server
	if err == nil {
		server, err = dialect.Decode(name, entry)
	}
	if err != nil {
		return "is invalid: " + err.Error(), "give it a command with a list of args, or a url"
	}
	if dialect.Name(name) != name {
		return "is never started, because of its name", "use only letters, digits and hyphens"
	}
	if u, err := url.Parse(server.URL); server.URL != "" && !strings.Contains(server.URL, "${") &&
		(err != nil || u.Host == "") {
		return "has no valid url", "write it as https://HOST/PATH"
	}
	if dialect == mcp.Source {
		return source.ServerFlaw(server, entry), "correct the entry"
	}
	return "", ""
}

// lineOf returns the first line of text that holds part, or 1.
func lineOf(text, part string) int {
	return 1 + strings.Count(text[:max(0, strings.Index(text, part))], "\n")
}
