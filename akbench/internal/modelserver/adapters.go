package modelserver

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
)

// The settings that mean the same for every adapter.
const (
	modelSetting   = "model"
	contextSetting = "context_window"
	toolsSetting   = "tool_calling"
)

// loadTimeout allows for reading a large model from a slow disk.
const loadTimeout = 10 * time.Minute

// settings is a configuration, requested or effective.
type settings = map[string]any

// An adapter holds what differs between kinds of server.
type adapter struct {
	baseURL                             string
	keyHeader                           string // by default, a bearer token
	healthPath, modelsPath, metricsPath string
	healthy                             func(reply) bool
	protocols                           []driver.Protocol // nil if the server has to be asked
	preferred                           driver.Protocol

	// hasAliases marks a server that rightly takes names that it does not list.
	hasAliases  bool
	cutsPrompts bool
	// read adds what the server says of itself, and of model unless that is empty.
	read func(ctx context.Context, s *Server, model string, effective settings) error
	// contextHint tells a user how to get a larger context window.
	contextHint string
}

func adapterOf(name string) adapter {
	const models = "/v1/models"
	switch name {
	case "ollama":
		return adapter{
			healthPath: "/api/version", modelsPath: models, cutsPrompts: true, read: readOllama,
			contextHint: "start Ollama with OLLAMA_CONTEXT_LENGTH=65536, or use the runtime ollama-managed",
		}
	case "llama_cpp":
		return adapter{
			healthPath: "/health", modelsPath: models, metricsPath: "/metrics", read: readLlamaCpp,
			contextHint: "start llama-server with a larger --ctx-size; --parallel divides it among the slots",
		}
	case "anthropic":
		return adapter{
			baseURL: "https://api.anthropic.com", keyHeader: "X-Api-Key", modelsPath: models + "?limit=1000",
			protocols: []driver.Protocol{driver.Messages}, hasAliases: true,
		}
	case "openai":
		return adapter{
			baseURL: "https://api.openai.com", modelsPath: models,
			protocols: []driver.Protocol{driver.ChatCompletions, driver.Responses}, hasAliases: true,
			preferred: driver.Responses, // its newer models refuse much of what clients send to chat completions
		}
	case "gemini":
		return adapter{
			baseURL: "https://generativelanguage.googleapis.com", keyHeader: "X-Goog-Api-Key",
			modelsPath: "/v1beta/models?pageSize=1000",
			protocols:  []driver.Protocol{driver.GenerateContent}, hasAliases: true,
		}
	case descriptor.RouterAdapter:
		return adapter{
			healthPath: "/health", modelsPath: models, metricsPath: "/metrics", healthy: routerHealthy, hasAliases: true,
		}
	default:
		return adapter{modelsPath: models, metricsPath: "/metrics"}
	}
}

func routerHealthy(r reply) bool {
	if gjson.ValidBytes(r.body) {
		return r.get("status").Type == gjson.True || r.get("body").Str == "healthy"
	}
	return bytes.Contains(r.body, []byte("healthy")) && !bytes.Contains(r.body, []byte("unhealthy"))
}

// note copies a value that the server gave, and leaves out one that it did not.
func note(effective settings, name string, value gjson.Result) {
	if value.Type != gjson.Null && value.String() != "" {
		effective[name] = value.Value()
	}
}

func includes(list gjson.Result, item string) bool {
	return slices.ContainsFunc(list.Array(), func(r gjson.Result) bool { return r.Str == item })
}

// readListing takes what a list of models says of one. vLLM, OpenRouter,
// Anthropic and Gemini each have their own name for the context window.
func readListing(entry gjson.Result, effective settings) {
	for _, key := range []string{"max_model_len", "context_length", "max_input_tokens", "inputTokenLimit"} {
		if window := entry.Get(key); window.Int() > 0 {
			note(effective, contextSetting, window)
		}
	}
	if parameters := entry.Get("supported_parameters"); parameters.IsArray() {
		effective[toolsSetting] = includes(parameters, "tools")
	}
}

// need is ask for an answer that must be a success.
func (s *Server) need(ctx context.Context, path string, body any, timeout time.Duration) (reply, error) {
	r, err := s.ask(ctx, path, body, timeout)
	if err == nil && !r.ok() {
		err = fmt.Errorf("%s: %s", path, r)
	}
	return r, err
}

func readOllama(ctx context.Context, s *Server, model string, effective settings) error {
	version, err := s.need(ctx, "/api/version", nil, requestTimeout)
	note(effective, "server_version", version.get("version"))
	if err != nil || model == "" {
		return err
	}
	show, err := s.need(ctx, "/api/show", settings{"model": model}, requestTimeout)
	if err != nil {
		return err
	}
	if capabilities := show.get("capabilities"); capabilities.IsArray() {
		effective[toolsSetting] = includes(capabilities, "tools")
	}
	note(effective, "quantization", show.get("details.quantization_level"))
	note(effective, "trained_context_window", show.get(`model_info.*\.context_length`))

	tags, err := s.need(ctx, "/api/tags", nil, requestTimeout)
	if err != nil {
		return err
	}
	for _, entry := range tags.get("models").Array() {
		if entry.Get("name").Str == model {
			note(effective, "model_digest", entry.Get("digest"))
		}
	}
	window, err := ollamaWindow(ctx, s, model, weightsOf(show))
	note(effective, contextSetting, window)
	return err
}

// ollamaWindow loads the model, since only then does Ollama tell the context
// window that it really uses, which is often a fraction of the trained one.
// Models with the same weights share a runner, listed under the first one's name.
func ollamaWindow(ctx context.Context, s *Server, model, weights string) (gjson.Result, error) {
	if _, err := s.need(ctx, "/api/generate", settings{"model": model}, loadTimeout); err != nil {
		return gjson.Result{}, err
	}
	loaded, err := s.need(ctx, "/api/ps", nil, requestTimeout)
	for _, runner := range loaded.get("models").Array() {
		show, err := s.need(ctx, "/api/show", settings{"model": runner.Get("name").Str}, requestTimeout)
		if runner.Get("name").Str == model || err == nil && weights != "" && weightsOf(show) == weights {
			return runner.Get("context_length"), nil
		}
	}
	return gjson.Result{}, err
}

func weightsOf(show reply) string {
	_, rest, _ := strings.Cut(show.get("modelfile").Str, "\nFROM ")
	path, _, _ := strings.Cut(rest, "\n")
	return path
}

func readLlamaCpp(ctx context.Context, s *Server, model string, effective settings) error {
	// The name matters only to a server that routes among several models.
	props, err := s.need(ctx, "/props?model="+url.QueryEscape(model), nil, loadTimeout)
	if window := props.get("default_generation_settings.n_ctx"); window.Int() > 0 {
		note(effective, contextSetting, window) // of one slot
	}
	note(effective, toolsSetting, props.get("chat_template_caps.supports_tools"))
	note(effective, "parallel_slots", props.get("total_slots"))
	note(effective, "server_version", props.get("build_info"))
	if effective[modelSetting] == nil { // it would answer for any name with this model
		note(effective, modelSetting, props.get("model_alias"))
	}
	return err
}
