package descriptor

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Plugin declares something that is added to an agent or to its router.
type Plugin struct {
	Header
	PluginSpec `json:"plugin" check:"required" doc:"Something added to an agent or its router."`
	Benchmark  Benchmark `json:"benchmark" doc:"Whether experiments may use the plugin, and how a router's plugin is observed."`
}

// CanRemember reports whether the plugin has a store that a knowledge experiment can use.
func (p *Plugin) CanRemember() bool {
	if p.InRouter() {
		return p.Type == "knowledge"
	}
	return p.Memory != nil && p.Memory.Folder != "" || p.Type == MemoryPlugin || p.Type == MCPPlugin ||
		p.Type == AgentrigPlugin
}

// The types of plugin that akbench installs in an agent. Any other runs in a router.
const (
	InstructionsPlugin = "instructions"
	SkillsPlugin       = "skills"
	MCPPlugin          = "mcp"
	AgentrigPlugin     = "agentrig"
	RigmodePlugin      = "rigmode"
	MemoryPlugin       = "memory"
)

// AgentPluginTypes lists the types of plugin that akbench installs in an agent.
func AgentPluginTypes() []string {
	return []string{InstructionsPlugin, SkillsPlugin, MCPPlugin, AgentrigPlugin, RigmodePlugin, MemoryPlugin}
}

// PluginSpec says what a plugin is.
type PluginSpec struct {
	Type    string               `json:"type" check:"required" doc:"instructions, skills, mcp, agentrig, rigmode or memory; with a provider, the kind of a router's plugin."`
	Path    string               `json:"path,omitempty" doc:"The plugin's file or folder, from the project's root. Without it, the plugin is what the task's repository ships."`
	Ref     string               `json:"ref,omitempty" doc:"A git revision. The plugin is then path as it is there, and not as it is on disk."`
	Parts   []string             `json:"parts,omitempty" doc:"Only these sections, files, rules, skills, servers or modes of path, by name."`
	Safety  bool                 `json:"safety,omitempty" doc:"The parts guard against a harm that success does not measure, so an ablation never advises removing them."`
	Servers map[string]MCPServer `json:"servers,omitempty" doc:"For mcp: the servers by name, if path holds no .mcp.json."`
	Hosts   []string             `json:"hosts,omitempty" doc:"Hosts that the plugin must reach, besides the agent's own."`
	Memory  *Memory              `json:"memory,omitempty" doc:"Where the plugin remembers, for a knowledge experiment."`

	Provider     string   `json:"provider,omitempty" doc:"The router that runs the plugin."`
	Capabilities []string `json:"capabilities,omitempty" doc:"What it does. For readers only."`
	Dependencies []string `json:"dependencies,omitempty" doc:"What it needs. For readers only."`
}

// InRouter reports whether the plugin runs inside a router, and not in the agent.
func (s *PluginSpec) InRouter() bool {
	return s.Provider == "llm-router" || !slices.Contains(AgentPluginTypes(), s.Type)
}

// Validate checks that the keys suit the type.
func (s *PluginSpec) Validate() error {
	switch {
	case s.InRouter() && s.Provider == "":
		return exitcode.Unknown("plugin type", s.Type, AgentPluginTypes())
	case s.InRouter() && (s.Path != "" || len(s.Hosts) > 0):
		return errors.New("a router's plugin takes no path or hosts")
	case s.Ref != "" && s.Path == "":
		return errors.New("ref needs a path in the repository")
	case len(s.Parts) > 0 && s.Path == "":
		return errors.New("parts needs a path")
	case s.Type != MCPPlugin && len(s.Servers) > 0:
		return errors.New("only an mcp plugin takes servers")
	}
	return nil
}

// MCPServer is an entry of .mcp.json. Its texts may hold ${PLUGIN_DIR},
// ${PLUGIN_DATA}, and variables of the user's as ${NAME} or ${NAME:-default}.
type MCPServer struct {
	Type    string            `json:"type,omitempty" choices:"stdio,local,http,sse" doc:"The transport; local is stdio."`
	Command string            `json:"command,omitempty" doc:"The program of a local server."`
	Args    []string          `json:"args,omitempty" doc:"The program's arguments."`
	Env     map[string]string `json:"env,omitempty" doc:"Variables for the program."`
	URL     string            `json:"url,omitempty" doc:"The address of a remote server."`
	Headers map[string]string `json:"headers,omitempty" doc:"HTTP headers for a remote server."`
}

// Validate checks that the server is either local or remote.
func (s *MCPServer) Validate() error {
	if (s.Command == "") == (s.URL == "") {
		return errors.New("give either a command or a url")
	}
	return nil
}

// Memory says where a plugin keeps what it has learned, and how to tell that
// this can be recalled.
type Memory struct {
	Folder       string           `json:"folder,omitempty" doc:"A folder of the workspace, or of the agent's home as ~/NAME. By default: ${PLUGIN_DATA} for mcp, .agents/wiki for agentrig, and the agent's own memory folder for memory."`
	Probe        yamlfile.Command `json:"probe,omitempty" doc:"Succeeds once the store is ready. It runs in a copy of the store."`
	ProbeTimeout float64          `json:"probe_timeout" default:"60" check:"min=0" doc:"For how many seconds to repeat the probe."`
}

// Validate keeps the folder inside the workspace or the home.
func (m *Memory) Validate() error {
	if folder := path.Clean(strings.TrimPrefix(m.Folder, "~/")); m.Folder != "" &&
		(!fs.ValidPath(folder) || folder == "." || folder == "~") {
		return fmt.Errorf("folder %q must lie below the workspace, or below ~/", m.Folder)
	}
	return nil
}

// Benchmark says how a router's plugin is switched on and observed.
type Benchmark struct {
	Enabled    bool `json:"enabled" default:"true" doc:"Whether experiments may use the plugin."`
	Activation struct {
		Method string `json:"method" default:"none" choices:"none,router_configuration,environment,api,config_file" doc:"The means. For readers only."`
		Detail string `json:"detail,omitempty" doc:"The steps. For readers only."`
	} `json:"activation" doc:"How the plugin is switched on. For readers only."`
	Verification struct {
		Required bool     `json:"required" default:"true" doc:"For readers only: false waives no check."`
		Methods  []string `json:"methods,omitempty" doc:"The ways to tell. For readers only."`
		Note     string   `json:"note,omitempty" doc:"Free text for readers."`
	} `json:"verification" doc:"How to tell that the plugin is active. For readers only."`
	EnabledWhen string        `json:"enabled_when,omitempty" doc:"The observed variable that switches the plugin on."`
	ObservedEnv []ObservedVar `json:"observed_env,omitempty" doc:"The only variables that akbench reads."`
	Metrics     []string      `json:"metrics,omitempty" doc:"The metrics that bear on the plugin. For readers only."`
	Notes       string        `json:"notes,omitempty" doc:"Free text for readers."`
}

// Validate checks the list of variables and the toggle's place in it.
func (b *Benchmark) Validate() error {
	seen := map[string]bool{}
	for _, v := range b.ObservedEnv {
		if seen[v.Name] {
			return fmt.Errorf("observed_env lists %s twice", v.Name)
		}
		seen[v.Name] = true
	}
	if b.EnabledWhen != "" && !seen[b.EnabledWhen] {
		return fmt.Errorf("enabled_when names %s, which observed_env does not list", b.EnabledWhen)
	}
	return nil
}

// ObservedVar is one environment variable of a router's plugin.
type ObservedVar struct {
	Name         string `json:"name" check:"required" doc:"The name of the router's variable."`
	Type         string `json:"type" default:"string" choices:"string,boolean,integer,float,list" doc:"The type as which its values are read and compared."`
	Role         string `json:"role" default:"infrastructure" choices:"infrastructure,feature_toggle,threshold,identifier,secret" doc:"What it is for. secret makes it sensitive; the others are for readers."`
	Observed     bool   `json:"observed" doc:"Whether akbench reads it."`
	Dimension    bool   `json:"dimension" doc:"Marks it as worth varying. It must then be controllable, and not sensitive."`
	Controllable bool   `json:"controllable" doc:"Marks it as one that can be set, which dimension requires."`
	Sensitive    bool   `json:"sensitive" doc:"Only whether it is set is ever shown."`
	Default      any    `json:"default,omitempty" doc:"Its value where it is not set."`
	Note         string `json:"note,omitempty" doc:"Free text for readers."`
}

// Validate makes every secret sensitive, and checks what may be a dimension.
func (v *ObservedVar) Validate() error {
	v.Sensitive = v.Sensitive || v.Role == "secret"
	switch {
	case v.Dimension && v.Sensitive:
		return errors.New("a sensitive variable cannot be a dimension")
	case v.Dimension && !v.Controllable:
		return errors.New("a dimension must be controllable")
	}
	return nil
}
