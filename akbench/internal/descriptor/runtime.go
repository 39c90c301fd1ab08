package descriptor

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// RouterAdapter is the adapter of the one runtime that has plugins of its own.
const RouterAdapter = "llm_router"

// Runtime declares a model server.
type Runtime struct {
	Header
	RuntimeSpec `json:"runtime" check:"required" doc:"A model server."`
}

// RuntimeSpec is the body of a runtime descriptor.
type RuntimeSpec struct {
	Adapter         string        `json:"adapter" check:"required" choices:"ollama,llama_cpp,openai_compatible,anthropic,openai,gemini,llm_router" doc:"The kind of server."`
	ExecutionModes  []Mode        `json:"execution_modes" default:"[runtime, router]" doc:"The modes in which it may be used. runtime and router run alike."`
	Lifecycles      []Lifecycle   `json:"supported_lifecycles" default:"[managed]" doc:"external: akbench only uses the server. managed: it starts and stops it."`
	BaseURL         string        `json:"base_url,omitempty" doc:"The server's address, with or without /v1."`
	HealthcheckPath string        `json:"healthcheck_path,omitempty" doc:"The path that answers when the server is up. Default: the adapter's."`
	MetricsPath     string        `json:"metrics_path,omitempty" doc:"The path of the server's metrics. Default: the adapter's."`
	RequiredEnv     yamlfile.List `json:"required_env,omitempty" doc:"Variables that must be set. The first holds the API key."`

	Protocols     []driver.Protocol `json:"protocols,omitempty" doc:"The model APIs that the server speaks. By default it is asked."`
	Configuration map[string]any    `json:"configuration,omitempty" doc:"What the server must be set to, such as context_window. A managed one gets each value in place of {name}."`

	Capabilities         RuntimeCapabilities `json:"capabilities,omitzero" doc:"What the server offers."`
	Managed              *Managed            `json:"managed,omitempty" doc:"How akbench starts the server."`
	ConfigurationSources []string            `json:"configuration_sources,omitempty" doc:"Where the server takes its settings from. For readers only."`
	Notes                string              `json:"notes,omitempty" doc:"Free text for readers."`
}

// Validate checks the URL, and that the managed block goes with its lifecycle.
func (s *RuntimeSpec) Validate() error {
	if s.Managed != nil && !slices.Contains(s.Lifecycles, ManagedLifecycle) {
		return errors.New("a managed block needs managed among the supported_lifecycles")
	}
	if u, err := url.Parse(s.BaseURL); s.BaseURL != "" &&
		(err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil) {
		return errors.New(
			"base_url must be like http://HOST:PORT or https://HOST/PATH, with no password: name a key under " +
				"required_env")
	}
	if s.Managed != nil && s.Managed.LogFile != nil && !filepath.IsLocal(filepath.Base(*s.Managed.LogFile)) {
		return errors.New("log_file must be a file's name, or null")
	}
	return nil
}

// RuntimeCapabilities says what a server lets akbench see and control.
type RuntimeCapabilities struct {
	Healthcheck                Capability `json:"healthcheck,omitempty" doc:"Whether it has a health check. For readers only."`
	ModelInventory             Capability `json:"model_inventory,omitempty" doc:"Whether it lists its models. For readers only."`
	EffectiveConfigurationRead Capability `json:"effective_configuration_read,omitempty" doc:"Whether it tells its settings. For readers only."`
	ConfigurationWrite         Capability `json:"configuration_write,omitempty" doc:"Whether its settings can be changed. For readers only."`
	PerRunPluginControl        Capability `json:"per_run_plugin_control,omitempty" doc:"Whether its plugins can be switched for each run. For readers only."`
	PluginActivitySignals      Capability `json:"plugin_activity_signals,omitempty" doc:"Whether it tells what its plugins did. For readers only."`
	ModelIdentification        Capability `json:"model_identification,omitempty" doc:"Whether it tells which model answered. For readers only."`
	Logs                       Capability `json:"logs,omitempty" doc:"Whether its logs can be read. For readers only."`
}

// Managed says how to start and stop a server.
type Managed struct {
	Command      yamlfile.Command  `json:"command" check:"required" doc:"{port} becomes a free port and {model} the run's model, here and in env."`
	Cwd          string            `json:"cwd,omitempty" doc:"The folder in which it starts, from the project's root."`
	Env          map[string]string `json:"env,omitempty" doc:"Variables for the server, besides your own."`
	FactorEnv    map[string]string `json:"factor_env,omitempty" doc:"Maps a factor's id to the variable that receives its value."`
	ConfigFile   string            `json:"config_file,omitempty" doc:"A JSON file with its effective settings, from the project's root."`
	ReadyTimeout float64           `json:"ready_timeout" default:"180" check:"min=0" doc:"Seconds."`
	StopGrace    float64           `json:"stop_grace" default:"20" check:"min=0" doc:"Seconds between SIGTERM and SIGKILL."`
	MaxInstances int               `json:"max_instances" default:"4" check:"min=1" doc:"How many configurations may be served at once."`
	LogFile      *string           `json:"log_file" default:"router.log" doc:"null discards the server's output."`
}

// Mode says how an agent reaches its model.
type Mode string

// The modes. ViaRuntime and ViaRouter execute alike.
const (
	Direct     Mode = "direct"
	ViaRuntime Mode = "runtime"
	ViaRouter  Mode = "router"
)

// Choices lists the modes.
func (Mode) Choices() []string { return []string{"direct", "runtime", "router"} }

// Lifecycle says who starts a runtime.
type Lifecycle string

// The lifecycles.
const (
	ManagedLifecycle  Lifecycle = "managed"
	ExternalLifecycle Lifecycle = "external"
)

// Choices lists the lifecycles.
func (Lifecycle) Choices() []string { return []string{"managed", "external"} }
