package driver

import (
	"fmt"
	"strconv"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

type codex struct{}

func (codex) access(getenv func(string) string, _ string) (Access, error) {
	const hint = "set OPENAI_API_KEY, CODEX_API_KEY or, with a ChatGPT workspace's access token, CODEX_ACCESS_TOKEN; " +
		viaAzure
	p := pick(getenv, "api.openai.com")
	p.baseURL("OPENAI_BASE_URL")
	if p.credential("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_ACCESS_TOKEN") == "" {
		// Codex has no variable that chooses Azure, so that comes last.
		if getenv(azureEndpoint) == "" {
			return Access{}, noCredential(agent.Codex, hint)
		}
		p = pick(getenv)
		if p.azure(); len(p.lacks) > 0 {
			return Access{}, p.incomplete(agent.Codex, azureEndpoint, hint)
		}
	}
	if p.Env["CODEX_ACCESS_TOKEN"] != "" {
		p.Hosts = []string{"chatgpt.com", "auth.openai.com"}
	}
	p.rename("OPENAI_API_KEY", "CODEX_API_KEY")
	return p.Access, nil
}

// start uses flags alone, which leaves config.toml in the home to the caller.
func (codex) start(r *run) (*transcript.Parser, error) {
	r.args("exec", "--json", "--color", "never", "--skip-git-repo-check", "--trust", "--dangerously-bypass-hook-trust")
	r.option("--model", r.Model)
	set := func(settings ...string) {
		for _, setting := range settings {
			r.args("-c", setting)
		}
	}
	set(`sandbox_mode="danger-full-access"`, `approval_policy="never"`, `web_search="disabled"`,
		"allow_login_shell=false", // a login shell resets PATH, and so loses the task's toolchain
		"analytics.enabled=false", "check_for_update_on_startup=false",
		"features.plugins=false", "features.apps=false", "features.unbounded_connection_retries=false")
	if r.Effort != "" {
		set("model_reasoning_effort=" + strconv.Quote(r.Effort))
	}
	url := r.Access.Env["OPENAI_BASE_URL"]
	if e := r.Endpoint; e != nil {
		url = versioned(e.URL)
		r.env("CODEX_API_KEY=" + placeholderKey)
		if e.ContextWindow > 0 {
			set(fmt.Sprint("model_context_window=", e.ContextWindow))
		}
	}
	if azure := r.Access.Env[azureEndpoint]; azure != "" { // by this name Codex knows to adapt its requests
		set(`model_provider="azure"`,
			fmt.Sprintf(`model_providers.azure={name="Azure",env_key="AZURE_OPENAI_API_KEY",base_url=%q}`, azure))
	} else if url != "" {
		set(`model_provider="rigkit"`,
			fmt.Sprintf(`model_providers.rigkit={name="rigkit",env_key="CODEX_API_KEY",base_url=%q}`, url))
	}
	return transcript.Codex(), nil
}

func (codex) resume(_ *run, session string) ([]string, error) {
	return []string{"resume", session, "-"}, nil
}
