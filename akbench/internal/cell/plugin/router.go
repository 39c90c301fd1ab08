package plugin

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// pipelineVariable lists, with commas, the plugins that a router loads at its start.
const pipelineVariable = "LLM_ROUTER_UTILS_PLUGINS_PIPELINE"

// RouterState is what is known of a router's plugin.
type RouterState struct {
	InPipeline bool                    `json:"in_pipeline"`
	Enabled    bool                    `json:"enabled"`
	Status     descriptor.Verification `json:"verification_status"`
	Note       string                  `json:"note"`
	Variables  []Variable              `json:"variables"`

	toggleSet bool
}

// Variable is one setting of a router's plugin. A sensitive one shows no value.
type Variable struct {
	Name  string `json:"name"`
	IsSet bool   `json:"is_set"`
	// Requested is what the environment asks for, Configured is that or the
	// default, and Effective is what the router's own configuration says.
	Requested  any                     `json:"requested_value"`
	Configured any                     `json:"configured_value"`
	Effective  any                     `json:"effective_value"`
	Source     string                  `json:"value_source"`
	Status     descriptor.Verification `json:"verification_status"`
	Note       string                  `json:"note,omitempty"`
}

// ReadEffective reads a router's effective configuration: a flat JSON or YAML
// mapping of variable to value.
func ReadEffective(path string) (map[string]string, error) {
	var values map[string]yamlfile.List
	if err := yamlfile.Load(path, &values); err != nil {
		return nil, err
	}
	effective := map[string]string{}
	for name, value := range values {
		effective[name] = strings.Join(value, ",")
	}
	return effective, nil
}

// Observe compares the environment that a router is given with its effective
// configuration, which is nil if that is unknown. It reads only the variables
// that the descriptor marks as observed.
func Observe(d *descriptor.Plugin, getenv func(string) string, effective map[string]string) RouterState {
	state := RouterState{InPipeline: slices.Contains(splitList(getenv(pipelineVariable)), d.ID)}
	for _, declared := range d.Benchmark.ObservedEnv {
		if !declared.Observed {
			continue
		}
		v := observe(declared, getenv(declared.Name), effective)
		state.Variables = append(state.Variables, v)
		if v.Name == d.Benchmark.EnabledWhen {
			state.toggleSet = v.IsSet
			state.Enabled = v.Effective == true || v.Effective == nil && v.Requested == true
		}
	}
	having := func(status descriptor.Verification) (names []string) {
		for _, v := range state.Variables {
			if v.Status == status {
				names = append(names, v.Name)
			}
		}
		return names
	}
	switch {
	case having(descriptor.RuntimeError) != nil:
		state.Status, state.Note = descriptor.RuntimeError, "cannot read "+list(having(descriptor.RuntimeError))
	case having(descriptor.Mismatch) != nil:
		state.Status, state.Note = descriptor.Mismatch, "the router has another value for "+
			list(having(descriptor.Mismatch))
	case effective == nil:
		state.Status, state.Note = descriptor.Unsupported, "only the router's effective configuration can "+
			"confirm a setting"
	case having(descriptor.Unverified) != nil:
		state.Status, state.Note = descriptor.Unverified, "the effective configuration lacks "+
			list(having(descriptor.Unverified))
	case having(descriptor.Verified) == nil:
		state.Status, state.Note = descriptor.Unverified, "the effective configuration has none of the plugin's variables"
	default:
		state.Status, state.Note = descriptor.Verified, "the effective configuration agrees with all that is requested"
	}
	return state
}

func observe(declared descriptor.ObservedVar, requested string, effective map[string]string) Variable {
	v := Variable{
		Name: declared.Name, IsSet: requested != "", Configured: declared.Default, Source: "default",
		Status: descriptor.NotConfigured,
	}
	if declared.Sensitive {
		v.Configured, v.Source, v.Status = nil, "unknown", descriptor.Unsupported
		return v
	}
	var err error
	if v.IsSet {
		v.Requested, err = parseVariable(declared.Type, requested)
		v.Configured, v.Source, v.Status = v.Requested, "environment", descriptor.Unverified
	}
	if text, ok := effective[v.Name]; ok && err == nil {
		v.Effective, err = parseVariable(declared.Type, text)
		v.Source, v.Status = "config_file", descriptor.Verified
		if v.IsSet && !reflect.DeepEqual(v.Requested, v.Effective) {
			v.Status = descriptor.Mismatch
		}
	}
	if err != nil {
		v.Status, v.Note = descriptor.RuntimeError, err.Error()
	}
	return v
}

func parseVariable(kind, text string) (any, error) {
	var value any
	switch kind {
	case "boolean":
		value = new(bool)
	case "integer":
		value = new(int64)
	case "float":
		value = new(float64)
	case "list":
		return splitList(text), nil
	default:
		return text, nil
	}
	if yamlfile.Text(kind, strings.TrimSpace(text)).Decode(value) != nil {
		return nil, fmt.Errorf("%q is no %s", text, kind)
	}
	return reflect.ValueOf(value).Elem().Interface(), nil
}

func splitList(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

// RouterDefaults returns the variables with which a router loads a plugin and switches it on.
func RouterDefaults(d *descriptor.Plugin) map[string]string {
	env := map[string]string{pipelineVariable: d.ID}
	if toggle := d.Benchmark.EnabledWhen; toggle != "" {
		env[toggle] = "true"
	}
	return env
}

// RouterEvidence returns the evidence for the router's plugins that a run's
// environment lists or switches. Only if akbench launched the router with that
// environment does it show what the router loaded.
func RouterEvidence(
	plugins []*descriptor.Plugin, getenv func(string) string, launched bool,
) (all []record.PluginEvidence) {
	for _, d := range plugins {
		state := Observe(d, getenv, nil)
		if !d.InRouter() || !state.InPipeline && !state.toggleSet {
			continue
		}
		// A plugin with no toggle is on wherever it is listed.
		on := state.Enabled || d.Benchmark.EnabledWhen == ""
		e := record.PluginEvidence{
			ID: d.ID, Version: d.Version, Type: d.Type, Enabled: on, Used: unknown("it works inside the router"),
		}
		switch {
		case !launched:
			e.Installed = unknown("akbench did not start the router")
			e.Loaded = e.Installed
		case !state.InPipeline:
			e.Installed = no("it is not in " + pipelineVariable)
			e.Loaded = e.Installed
		case on:
			e.Installed, e.Loaded = yes("it is in %s",
				pipelineVariable), yes("the router was started with it switched on")
		default:
			e.Installed, e.Loaded = yes("it is in %s",
				pipelineVariable), no("the router was started with it switched off")
		}
		all = append(all, e)
	}
	return all
}
