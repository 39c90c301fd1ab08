package driver

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

type copilot struct{}

func (copilot) access(getenv func(string) string, _ string) (Access, error) {
	p := pick(getenv, "api.github.com", "*.githubcopilot.com")
	p.settings("COPILOT_MODEL")
	if p.baseURL("COPILOT_PROVIDER_BASE_URL") {
		p.credential("COPILOT_PROVIDER_BEARER_TOKEN", "COPILOT_PROVIDER_API_KEY")
		p.settings("COPILOT_PROVIDER_TYPE", "COPILOT_PROVIDER_WIRE_API", "COPILOT_PROVIDER_AZURE_API_VERSION",
			"COPILOT_PROVIDER_MODEL_ID", "COPILOT_PROVIDER_WIRE_MODEL",
			"COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS")
		p.Env["COPILOT_OFFLINE"] = "true"
		return p.Access, nil
	}
	p.settings("COPILOT_GH_HOST", "GH_HOST")
	if tenant, ok := gheTenant(cmp.Or(getenv("COPILOT_GH_HOST"), getenv("GH_HOST"))); ok {
		p.Hosts = []string{tenant, "*." + tenant, "*.githubcopilot.com"}
	}
	// Copilot would also take GH_TOKEN or GITHUB_TOKEN, but those are rarely meant for it and can often push.
	if p.credential("COPILOT_GITHUB_TOKEN") == "" {
		return Access{}, noCredential(agent.Copilot,
			`set COPILOT_GITHUB_TOKEN to a fine-grained GitHub token that has only the "Copilot Requests" permission`)
	}
	return p.Access, nil
}

// gheTenant returns the domain of an enterprise with data residency, which serves both the login and the models.
func gheTenant(host string) (string, bool) {
	host = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(host)), "https://"), "/")
	return host, strings.HasSuffix(host, ".ghe.com")
}

// cache returns the folder into which Copilot unpacks its 235 MB. It is filled
// once, by the version check, and runs can only read it.
func (copilot) cache() (string, error) {
	if dir := os.Getenv("COPILOT_PKG_CACHE_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "rigkit", "copilot"), err
}

func (c copilot) unpack(spec *sandbox.Spec) error {
	dir, err := c.cache()
	if err != nil {
		return err
	}
	spec.Writable, spec.Env = []string{dir}, []string{"COPILOT_PKG_CACHE_HOME=" + dir, "COPILOT_AUTO_UPDATE=false"}
	return os.MkdirAll(dir, 0o700)
}

func (c copilot) start(r *run) (*transcript.Parser, error) {
	cache, err := c.cache()
	if err != nil {
		return nil, err
	}
	r.Sandbox.ReadOnly = append([]string{cache}, r.Sandbox.ReadOnly...)
	r.args("--output-format", "json", "--excluded-tools=web_search,web_fetch", "--disable-builtin-mcps",
		"--allow-all", "--no-ask-user", "--usage-output-file", filepath.Join(r.Sandbox.Home, transcript.CopilotUsageFile))
	r.option("--model", r.Model)
	r.option("--reasoning-effort", r.Effort)
	r.env("COPILOT_ALLOW_ALL=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PKG_CACHE_HOME="+cache)
	if e := r.Endpoint; e != nil {
		r.env("COPILOT_OFFLINE=true", "COPILOT_PROVIDER_API_KEY="+placeholderKey,
			"COPILOT_MODEL="+cmp.Or(r.Model, unnamedModel))
		switch e.Protocol {
		case Messages:
			r.env("COPILOT_PROVIDER_BASE_URL="+e.URL, "COPILOT_PROVIDER_TYPE=anthropic")
		case Responses:
			r.env("COPILOT_PROVIDER_BASE_URL="+versioned(e.URL), "COPILOT_PROVIDER_WIRE_API=responses")
		default:
			r.env("COPILOT_PROVIDER_BASE_URL=" + versioned(e.URL))
		}
		if e.ContextWindow > 0 {
			r.env(fmt.Sprint("COPILOT_PROVIDER_MAX_PROMPT_TOKENS=", e.ContextWindow-outputRoom(e.ContextWindow)))
		}
	}
	return transcript.Copilot(), nil
}

func (copilot) resume(r *run, session string) ([]string, error) {
	// If this turn ends before it writes its counts, those of the last must not pass for the whole.
	err := os.RemoveAll(filepath.Join(r.Sandbox.Home, transcript.CopilotUsageFile))
	return []string{"--resume=" + session}, err
}
