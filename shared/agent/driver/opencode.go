package driver

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

type openCode struct{}

const openCodeConfig = "OPENCODE_CONFIG_CONTENT"

var openCodeVendors = []struct{ provider, host string }{
	{"anthropic", "api.anthropic.com"},
	{"openai", "api.openai.com"},
	{"google", "generativelanguage.googleapis.com"},
	{"openrouter", "openrouter.ai"},
	{"opencode", "opencode.ai"},
}

// access passes on the key of the one provider that the model, written
// provider/name, belongs to.
func (o openCode) access(getenv func(string) string, model string) (Access, error) {
	p := pick(getenv)
	config, err := safefile.ParseJSON([]byte(getenv(openCodeConfig)))
	if err != nil {
		return Access{}, exitcode.New("agent_configuration", "%s: %w", openCodeConfig, err).
			WithHint("correct or unset the variable")
	}
	text := func(path ...string) (value string) {
		_, _ = config.Get(path, &value) // any other type counts as absent
		return value
	}
	provider, _, _ := strings.Cut(cmp.Or(model, text("model")), "/")
	for _, vendor := range openCodeVendors {
		if provider == "" && pick(getenv).credential(o.keyVariables(vendor.provider)...) != "" {
			provider = vendor.provider
		}
		if provider == vendor.provider {
			p.Hosts = []string{vendor.host}
		}
	}
	hasKey := p.credential(o.keyVariables(provider)...) != ""
	p.rename("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
	if key := text("provider", provider, "options", "apiKey"); key != "" {
		p.Secrets[openCodeConfig], hasKey = key, true
	}
	url := text("provider", provider, "options", "baseURL")
	if url == "" {
		if url = o.baseURL(getenv, provider); url != "" {
			if err := config.Set(safefile.Path{"provider", provider, "options", "baseURL"}, url); err != nil {
				return Access{}, fmt.Errorf("%s: %w", openCodeConfig, err)
			}
		}
	}
	if url != "" {
		p.BaseURLs = []string{url}
	} else if !hasKey {
		return Access{}, noCredential(agent.OpenCode,
			"name the model as provider/model and set that provider's key, such as "+
				o.keyVariables(cmp.Or(provider, "anthropic"))[0])
	}
	p.Env[openCodeConfig] = string(config.Bytes())
	return p.Access, nil
}

func (openCode) keyVariables(provider string) []string {
	if provider == "google" {
		return []string{"GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"}
	}
	return []string{strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_API_KEY"}
}

// baseURL returns the server in the vendor's own variable, in the form that OpenCode wants.
func (openCode) baseURL(getenv func(string) string, provider string) string {
	switch {
	case provider == "openai":
		return getenv("OPENAI_BASE_URL")
	case provider == "anthropic" && getenv("ANTHROPIC_BASE_URL") != "":
		return versioned(getenv("ANTHROPIC_BASE_URL"))
	case provider == "google" && getenv("GOOGLE_GEMINI_BASE_URL") != "":
		return strings.TrimSuffix(getenv("GOOGLE_GEMINI_BASE_URL"), "/") + "/v1beta"
	}
	return ""
}

func (o openCode) start(r *run) (*transcript.Parser, error) {
	// Given a title, it does not spend a model call on finding one.
	r.args("run", "--format", "json", "--auto", "--thinking", "--title", "run", "--print-logs")
	r.option("--variant", r.Effort)
	r.env("OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_SHARE=1", "npm_config_fetch_retries=0",
		`OPENCODE_PERMISSION={"webfetch":"deny","websearch":"deny","codesearch":"deny"}`)
	if r.Sandbox.Network != sandbox.OpenNetwork {
		r.env("npm_config_offline=true")
	}
	model := r.Model
	if r.Endpoint != nil {
		name := cmp.Or(r.Model, unnamedModel)
		model = "rigkit/" + name
		r.env(openCodeConfig + "=" + o.endpointConfig(r.Endpoint, name, r.Effort))
	}
	r.option("--model", model)
	r.cleanUp = o.cleanUp(r.Sandbox.Dir)
	if r.Endpoint == nil { // which sees every call itself
		r.recount = o.countSubagents(r.command.Args[0])
		plugins := filepath.Join(r.Sandbox.Home, ".config", "opencode", "plugins")
		if err := safefile.Write(filepath.Join(plugins, "served-model.js"), servedModelPlugin, 0o644); err != nil {
			return nil, err
		}
	}
	return transcript.OpenCode(), nil
}

//go:embed opencode_served.js
var servedModelPlugin []byte

// countSubagents has the client look up its subagents' calls in its database.
func (openCode) countSubagents(
	program string,
) func(context.Context, sandbox.Environment, transcript.Result) transcript.Result {
	return func(ctx context.Context, env sandbox.Environment, result transcript.Result) transcript.Result {
		// A call is reported only when it ends, so a run that was cut short may have had one unseen.
		if result.Usage == nil || result.ToolCalls["task"] == 0 && result.Status != transcript.Timeout {
			return result
		}
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		var rows strings.Builder
		_, _ = env.Run(ctx, sandbox.Command{ // a failure shows in the rows
			Args: []string{program, "db", transcript.OpenCodeSubagents, "--format", "tsv", "--pure"}, Stdout: &rows,
		})
		return result.WithOpenCodeSubagents(rows.String())
	}
}

func (openCode) resume(_ *run, session string) ([]string, error) {
	return []string{"--session", session}, nil
}

// An openCodeVariant sets the reasoning effort, under the name that the protocol gives it.
type openCodeVariant struct {
	ReasoningEffort string `json:"reasoningEffort,omitempty"`
	Effort          string `json:"effort,omitempty"`
	Thinking        struct {
		Level string `json:"thinkingLevel"`
	} `json:"thinkingConfig,omitzero"`
}

type openCodeModel struct {
	Limit    map[string]int             `json:"limit,omitempty"`
	Variants map[string]openCodeVariant `json:"variants,omitempty"`
}

func (openCode) endpointConfig(e *Endpoint, model, effort string) string {
	sdk, url := "openai-compatible", versioned(e.URL)
	var variant openCodeVariant
	switch e.Protocol {
	case Messages:
		sdk, variant.Effort = "anthropic", effort
	case Responses:
		sdk, variant.ReasoningEffort = "openai", effort
	case GenerateContent:
		sdk, url, variant.Thinking.Level = "google", e.URL+"/v1beta", effort
	default:
		variant.ReasoningEffort = effort
	}
	var settings openCodeModel
	if e.ContextWindow > 0 {
		settings.Limit = map[string]int{"context": e.ContextWindow, "output": outputRoom(e.ContextWindow)}
	}
	if effort != "" { // it has variants of its own only for the models that it knows
		settings.Variants = map[string]openCodeVariant{effort: variant}
	}
	models, _ := json.Marshal(map[string]openCodeModel{model: settings}) // strings and numbers always encode
	return fmt.Sprintf(`{"enabled_providers":["rigkit"],"provider":{"rigkit":`+
		`{"npm":"@ai-sdk/%s","options":{"baseURL":%q,"apiKey":%q},"models":%s}}}`, sdk, url, placeholderKey, models)
}

// cleanUp returns a function that undoes what OpenCode does to a workspace by
// merely starting, so that it does not pass for the agent's work.
func (openCode) cleanUp(dir string) func() {
	const ignoreFile, configFile = ".opencode/.gitignore", "opencode.json"
	const maxConfig = 16 << 20
	schema := []byte("\n  \"$schema\": \"https://opencode.ai/config.json\",")
	inspect := func(do func(root *os.Root, config []byte)) {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return
		}
		defer root.Close()
		var config []byte
		// The agent could have put anything there, such as a pipe.
		if info, err := root.Stat(configFile); err == nil && info.Mode().IsRegular() && info.Size() <= maxConfig {
			config, _ = root.ReadFile(configFile)
		}
		do(root, config)
	}
	var hadIgnoreFile, hadSchema bool
	inspect(func(root *os.Root, config []byte) {
		_, err := root.Lstat(ignoreFile)
		hadIgnoreFile, hadSchema = !errors.Is(err, os.ErrNotExist), bytes.Contains(config, []byte(`"$schema"`))
	})
	return func() { // a failure only leaves a line in the diff
		inspect(func(root *os.Root, config []byte) {
			if !hadIgnoreFile {
				_ = root.Remove(ignoreFile)
			}
			if !hadSchema && bytes.Contains(config, schema) {
				_ = root.WriteFile(configFile, bytes.Replace(config, schema, nil, 1), 0o644)
			}
		})
	}
}
