package descriptor

import "errors"

// Dimension declares something that an experiment can vary.
type Dimension struct {
	Header
	DimensionSpec `json:"dimension" check:"required" doc:"Something that an experiment can vary."`
}

// DimensionSpec is the body of a dimension descriptor.
type DimensionSpec struct {
	Type         string   `json:"type" check:"required" choices:"boolean,categorical,integer,float,string,agent_reference,model_reference,runtime_reference,plugin_configuration,runtime_configuration" doc:"The type of its values."`
	Source       string   `json:"source,omitempty" doc:"What a value sets: experiment.agent.id, experiment.execution.runtime.id, agent.configuration.NAME, plugin.ID.enabled or plugin.ID.env."`
	Values       []any    `json:"values,omitempty" doc:"The values that an experiment may choose from."`
	Minimum      *float64 `json:"minimum,omitempty" doc:"The lowest number that an experiment may choose."`
	Maximum      *float64 `json:"maximum,omitempty" doc:"The highest number that an experiment may choose."`
	Default      any      `json:"default,omitempty" doc:"The value at which it is pinned, unless the experiment's baseline gives one."`
	Controllable bool     `json:"controllable" doc:"Whether an experiment may use it as a factor."`
	Observed     bool     `json:"observed" default:"true" doc:"Whether its value can be read back. For readers only."`
	ConfigureVia string   `json:"configure_via,omitempty" doc:"How a value is set. For readers only."`
	VerifyVia    string   `json:"verify_via,omitempty" doc:"How to tell that a value took effect. For readers only."`
	DependsOn    []string `json:"depends_on,omitempty" doc:"The dimensions that it depends on. For readers only."`
	Notes        string   `json:"notes,omitempty" doc:"Free text for readers."`
}

// Validate gives a boolean its two values, and checks that a controllable
// dimension has something to choose from. References need no list: the
// registry and the provider decide which agents and models exist.
func (s *DimensionSpec) Validate() error {
	if s.Minimum != nil && s.Maximum != nil && *s.Minimum > *s.Maximum {
		return errors.New("minimum is greater than maximum")
	}
	if len(s.Values) > 0 {
		return nil
	}
	switch s.Type {
	case "boolean":
		s.Values = []any{false, true}
	case "integer", "float", "agent_reference", "model_reference", "runtime_reference":
	default:
		if s.Controllable {
			return errors.New("a controllable dimension of this type needs values")
		}
	}
	return nil
}
