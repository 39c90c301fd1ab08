package driver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

type claude struct{}

func (claude) access(getenv func(string) string, _ string) (Access, error) {
	const viaVendor = "set ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN for a gateway or, with a subscription, " +
		`CLAUDE_CODE_OAUTH_TOKEN from "claude setup-token"`
	if access, chosen, err := cloudAccess(agent.ClaudeCode, getenv, viaVendor, claudeClouds); chosen {
		return access, err
	}
	p := pick(getenv, "api.anthropic.com")
	p.baseURL("ANTHROPIC_BASE_URL")
	if p.credential("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN") == "" {
		return Access{}, noCredential(agent.ClaudeCode, ways(viaVendor, claudeClouds))
	}
	return p.Access, nil
}

func (c claude) start(r *run) (*transcript.Parser, error) {
	r.args("-p", "--output-format", "stream-json", "--verbose", "--disallowedTools", "WebSearch,WebFetch",
		"--dangerously-skip-permissions")
	r.option("--model", r.Model)
	r.option("--effort", r.Effort)
	r.env("IS_SANDBOX=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	if e := r.Endpoint; e != nil {
		r.env("ANTHROPIC_BASE_URL="+e.URL, "ANTHROPIC_API_KEY="+placeholderKey)
		if e.ContextWindow > 0 {
			r.env(fmt.Sprint("CLAUDE_CODE_MAX_CONTEXT_TOKENS=", e.ContextWindow))
		}
		c.useModelAt(e, r)
	}
	return transcript.ClaudeCode(), nil
}

// useModelAt undoes what Claude Code assumes about any server but Anthropic's own address.
func (claude) useModelAt(e *Endpoint, r *run) {
	alias := !e.ListsModel && slices.Contains(claudeAliases, bareName(r.Model))
	// Some versions would turn tool search off, and put all MCP tools into each request.
	if alias || strings.Contains(r.Model, "claude") {
		r.env("ENABLE_TOOL_SEARCH=true")
	}
	// Subagents and side jobs would ask for models that the server does not have.
	if !alias && !strings.HasPrefix(r.Model, "claude-") {
		for _, tier := range claudeTiers {
			r.env("ANTHROPIC_DEFAULT_" + tier + "_MODEL=" + r.Model)
		}
	}
}

func (claude) resume(_ *run, session string) ([]string, error) {
	return []string{"--resume", session}, nil
}
