package descriptor

import (
	"errors"
	"fmt"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
)

// AgentAdapter says what drives an agent: the id of a client in the catalogue, or one of the constants.
type AgentAdapter string

// codexAlias is another name for Codex's adapter.
const codexAlias = "codex_cli"

// Choices lists the adapters.
func (AgentAdapter) Choices() (names []string) {
	for _, client := range agent.Clients() {
		if names = append(names, client.ID); client == agent.Codex {
			names = append(names, codexAlias)
		}
	}
	return append(names,
		string(CommandAdapter), string(HTTPAdapter), string(FakeAdapter), string(ReferenceAdapter), "noop")
}

// The adapters besides the clients that package agent names.
const (
	CommandAdapter   AgentAdapter = "command"
	HTTPAdapter      AgentAdapter = "http"
	FakeAdapter      AgentAdapter = "fake"
	ReferenceAdapter AgentAdapter = "reference"
)

// Agent declares a coding agent.
type Agent struct {
	Header
	AgentSpec `json:"agent" check:"required" doc:"How to start the agent, and what it can do."`
}

// AgentSpec is the body of an agent descriptor.
type AgentSpec struct {
	Adapter       AgentAdapter     `json:"adapter" check:"required" doc:"What drives the agent."`
	Command       yamlfile.Command `json:"command,omitempty" doc:"The program and its arguments. With the command adapter, it gets the prompt on stdin and the workspace as its folder."`
	ExecutionType string           `json:"execution_type" default:"process" choices:"process,http,service,router_mediated" doc:"How the agent runs. For readers only: the adapter decides."`

	Env     yamlfile.List `json:"env,omitempty" doc:"Variables for the agent: NAME passes yours on, and NAME=value sets one."`
	Files   yamlfile.List `json:"files,omitempty" doc:"Files and folders that the agent may read, such as its own code."`
	Hosts   yamlfile.List `json:"hosts,omitempty" doc:"The hosts that the agent may reach in direct mode: a name or *.domain, with a port unless it is 443."`
	Network string        `json:"network,omitempty" choices:"hosts,open" doc:"open lets the agent reach any host in direct mode."`

	Capabilities  map[string]Capability `json:"capabilities,omitempty" doc:"What the agent can do, by name. An experiment's required_capabilities are checked against it."`
	Parameters    map[string]Parameter  `json:"configuration_schema,omitempty" doc:"The parameters that a run may set."`
	Observability Observability         `json:"observability,omitzero" doc:"What the agent reports about its own run."`

	RequiredTools    []string `json:"required_tools,omitempty" doc:"Programs that must be on the PATH."`
	VersionDetection []string `json:"version_detection,omitempty" doc:"The first command prints the agent's version."`
	Notes            string   `json:"notes,omitempty" doc:"Free text for readers."`
}

// ClientName returns the catalogue's id of the client that the adapter drives, or "".
func (s *AgentSpec) ClientName() string {
	if s.Adapter == codexAlias {
		return agent.Codex.ID
	}
	if found := agent.Find(string(s.Adapter)); found != nil && found.Client != nil {
		return found.ID
	}
	return ""
}

// Validate checks the keys against the adapter, and declares the parameter
// "model" for a program that has not.
func (s *AgentSpec) Validate() error {
	if s.Adapter != CommandAdapter && s.ClientName() == "" {
		if len(s.Command)+len(s.Env)+len(s.Files)+len(s.Hosts)+len(s.Network) > 0 {
			return fmt.Errorf("the %s adapter starts no program, so it takes no command, env, files, hosts or network",
				s.Adapter)
		}
		return nil
	}
	if s.Adapter == CommandAdapter && len(s.Command) == 0 {
		return errors.New("the command adapter needs a command, such as command: [my-agent, --yes]")
	}
	for _, host := range s.Hosts {
		if err := egress.CheckHost(host); err != nil {
			return err
		}
	}
	if _, declared := s.Parameters["model"]; !declared {
		if s.Parameters == nil {
			s.Parameters = map[string]Parameter{}
		}
		s.Parameters["model"] = Parameter{Type: "string", Controllable: true}
	}
	return nil
}

// Parameter declares one setting of an agent.
type Parameter struct {
	Type         string `json:"type" default:"string" choices:"string,boolean,integer,float,number" doc:"The type of its values."`
	Controllable bool   `json:"controllable" doc:"Whether a run may set it."`
	Default      any    `json:"default,omitempty" doc:"Its value where a run sets none."`
	Allowed      []any  `json:"allowed,omitempty" doc:"The values that a run may set. Default: any."`
	AppliesVia   string `json:"applies_via,omitempty" doc:"How the value reaches the agent. For readers only."`
	Verification string `json:"verification,omitempty" doc:"How to tell that the value took effect. For readers only."`
}

// Observability says what an agent's output shows.
type Observability struct {
	SessionID       Support `json:"session_id,omitempty" doc:"Whether it reports its session's id. For readers only."`
	TokenUsage      Support `json:"token_usage,omitempty" doc:"Whether it reports its tokens. An experiment's checks go by it."`
	Cost            Support `json:"cost,omitempty" doc:"Whether it reports its cost. An experiment's checks go by it."`
	ToolCalls       Support `json:"tool_calls,omitempty" doc:"Whether it reports its tool calls. For readers only."`
	ModelSelection  Support `json:"model_selection,omitempty" doc:"Whether it reports which model it used. For readers only."`
	StreamingOutput Support `json:"streaming_output,omitempty" doc:"Whether it prints as it works. For readers only."`
	SessionExport   Support `json:"session_export,omitempty" doc:"Whether its session can be exported. For readers only."`
}
