package agents

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// ErrParameterValue is a value that a parameter of the agent cannot take.
const ErrParameterValue exitcode.Kind = "agent_parameter_value"

// Parameters are an agent's settings, by name.
type Parameters map[string]any

// text returns a value as it is written on a command line, or "" if it is not set.
func (p Parameters) text(name string) string {
	if p[name] == nil {
		return ""
	}
	return fmt.Sprint(p[name])
}

func resolveParameters(d *descriptor.Agent, given map[string]any) (Parameters, error) {
	values := Parameters{}
	for name, declared := range d.Parameters {
		if declared.Default != nil {
			values[name] = declared.Default
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, err := checkParameter(d, name, given[name])
		if err != nil {
			return nil, err
		}
		values[name] = value
	}
	return values, nil
}

func checkParameter(d *descriptor.Agent, name string, value any) (any, error) {
	declared, ok := d.Parameters[name]
	if !ok {
		return nil, exitcode.New("agent_parameter_unknown", "agent %s has no parameter %q", d.ID, name).
			WithHint("%s", exitcode.Unknown("parameter", name, slices.Sorted(maps.Keys(d.Parameters))).Hint)
	}
	typed, fits := convert(value, declared.Type)
	equal := func(other any) bool {
		other, _ = convert(other, declared.Type)
		return other == typed
	}
	switch {
	case !fits:
		return nil, ErrParameterValue.New("parameter %s of agent %s must be of type %s, not %v", name,
			d.ID, declared.Type, value).
			WithHint(`see its parameters with "akbench agent inspect %s"`, d.ID)
	case !declared.Controllable && !equal(declared.Default):
		return nil, exitcode.New("agent_parameter_uncontrollable", "parameter %s of agent %s cannot be set", name, d.ID).
			WithHint("leave it out, or mark it controllable in %s", d.File)
	case len(declared.Allowed) > 0 && !slices.ContainsFunc(declared.Allowed, equal):
		return nil, ErrParameterValue.New("parameter %s of agent %s cannot be %v", name, d.ID, value).
			WithHint("choose one of %v", declared.Allowed)
	}
	return typed, nil
}

// convert gives a value its declared type, whether it came from YAML, a flag or stored JSON.
func convert(value any, kind string) (any, bool) {
	var number float64
	v := reflect.ValueOf(value)
	isNumber := v.IsValid() && v.CanConvert(reflect.TypeFor[float64]())
	if isNumber {
		number = v.Convert(reflect.TypeFor[float64]()).Float()
	}
	switch {
	case kind == "boolean" && v.Kind() == reflect.Bool, kind == "string" && v.Kind() == reflect.String:
		return value, true
	case !isNumber || kind == "boolean" || math.IsNaN(number) || math.IsInf(number, 0):
		return nil, false
	case kind == "string":
		return fmt.Sprint(value), true
	case kind == "integer":
		return int64(number), number == math.Trunc(number)
	default:
		return number, true
	}
}
