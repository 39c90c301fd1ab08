package experiment

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// effect is what a factor's value does.
type effect int

const (
	picksAgent effect = iota + 1
	picksRuntime
	setsParameter
	togglesPlugin
	setsRuntimeVariable
)

// Factor is something that an experiment varies.
type Factor struct {
	ID     string `json:"id"`
	Values []any  `json:"values"`
	// Pinned is the value wherever a strategy holds the factor still.
	Pinned any `json:"pinned"`

	effect    effect
	target    string // the parameter or the plugin
	dimension descriptor.DimensionSpec
}

// String lists the factor's values.
func (f *Factor) String() string {
	values := make([]string, len(f.Values))
	for i, value := range f.Values {
		values[i] = labelValue(value)
	}
	return f.ID + ": " + strings.Join(values, ", ")
}

// runtimeEnvKey is the one key of a custom_matrix row that is no factor.
const runtimeEnvKey = "runtime_env"

const atDimensions key = "factors.dimensions"

func (p *Plan) resolveFactors() {
	for _, ref := range p.File.Factors.Dimensions {
		if p.factor(ref.ID) != nil {
			p.fail(atDimensions, "factor_unusable", "list all its values in one entry",
				"the factor %s is listed twice", ref.ID)
			continue
		}
		factor, err := p.newFactor(ref)
		if !p.failed(atDimensions, "factor_unusable", err) {
			p.Factors = append(p.Factors, factor)
			p.pinFactor(factor)
		}
	}
	if !p.Findings.Valid() {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(p.File.Factors.Baseline)) {
		if p.factor(id) == nil {
			p.failed("factors.baseline", "baseline_value_invalid", p.errUnknownFactor(id))
		}
	}
}

func (p *Plan) factor(id string) *Factor {
	if i := slices.IndexFunc(p.Factors, func(f *Factor) bool { return f.ID == id }); i >= 0 {
		return p.Factors[i]
	}
	return nil
}

func (p *Plan) errUnknownFactor(id string) error {
	var ids []string
	for _, f := range p.Factors {
		ids = append(ids, f.ID)
	}
	if len(ids) == 0 {
		return exitcode.New("unknown_factor", "unknown factor %q", id).WithHint("list it under factors.dimensions")
	}
	return exitcode.Unknown("factor", id, ids)
}

func (p *Plan) newFactor(ref FactorRef) (*Factor, error) {
	unusable := func(hint, why string) error {
		return exitcode.New("factor_unusable", "%s cannot be a factor: %s", ref.ID, why).WithHint("%s", hint)
	}
	if ref.ID == "repetition" || ref.ID == runtimeEnvKey {
		return nil, unusable("set execution_policy.repetitions, or runtime_env in a row of combinations",
			"the name is reserved")
	}
	dimension, err := p.dimension(ref.ID)
	if err != nil {
		return nil, err
	}
	f := &Factor{ID: ref.ID, Values: ref.Values, dimension: dimension}
	if f.effect, f.target = parseSource(dimension.Source); f.effect == 0 || !dimension.Controllable {
		return nil, unusable("a factor's dimension must be controllable, with a source that sets something",
			"it is only observed")
	}
	if len(f.Values) == 0 {
		f.Values = dimension.Values
	}
	if len(f.Values) == 0 {
		for _, row := range p.File.Factors.Combinations {
			if value, ok := row[f.ID]; ok {
				f.Values = append(f.Values, value)
			}
		}
	}
	if f.Values = distinct(f.Values); len(f.Values) == 0 {
		return nil, unusable("list them, as in values: [a, b]", "it has no values")
	}
	for _, value := range f.Values {
		if why := f.rejects(value); why != "" {
			hint := "choose another value"
			if declared, err := p.registry.Dimensions.Find(f.ID); err == nil {
				hint += ", or allow this one in " + declared.File
			}
			return nil, unusable(hint, fmt.Sprintf("its value %s %s", spell(value), why))
		}
	}
	return f, nil
}

// dimension finds a factor's descriptor. A plugin or an agent's parameter needs none.
func (p *Plan) dimension(id string) (descriptor.DimensionSpec, error) {
	declared, err := p.registry.Dimensions.Find(id)
	if err == nil {
		p.pin(descriptor.KindDimension, declared)
		return declared.DimensionSpec, nil
	}
	var known []string
	for _, d := range p.registry.Dimensions.All() {
		known = append(known, d.ID)
	}
	for _, d := range p.registry.Plugins.All() {
		if d.InRouter() {
			continue
		}
		if known = append(known, d.ID); d.ID == id {
			return descriptor.DimensionSpec{Type: "boolean", Source: "plugin." + id + ".enabled", Values: []any{
				false, true,
			}, Controllable: true}, nil
		}
	}
	if agent, err := p.registry.Agents.Find(p.File.Agent.String()); err == nil {
		if parameter, ok := agent.Parameters[id]; ok {
			return descriptor.DimensionSpec{
				Source: "agent.configuration." + id, Values: parameter.Allowed, Controllable: true,
			}, nil
		}
		known = slices.AppendSeq(known, maps.Keys(agent.Parameters))
	}
	return descriptor.DimensionSpec{}, exitcode.Unknown("factor", id, slices.Compact(slices.Sorted(slices.Values(known))))
}

func parseSource(source string) (effect, string) {
	if source == "experiment.agent.id" {
		return picksAgent, ""
	}
	if source == "experiment.execution.runtime.id" {
		return picksRuntime, ""
	}
	if parameter, ok := strings.CutPrefix(source, "agent.configuration."); ok {
		return setsParameter, parameter
	}
	if rest, ok := strings.CutPrefix(source, "plugin."); ok {
		if id, ok := strings.CutSuffix(rest, ".enabled"); ok {
			return togglesPlugin, id
		}
		if id, ok := strings.CutSuffix(rest, ".env"); ok {
			return setsRuntimeVariable, id
		}
	}
	return 0, ""
}

// rejects says why the factor's dimension does not allow a value, or returns "".
func (f *Factor) rejects(value any) string {
	d := f.dimension
	number, isNumber := value.(float64)
	whole, isWhole := value.(int64)
	if isWhole {
		number, isNumber = float64(whole), true
	}
	_, isText := value.(string)
	_, isBool := value.(bool)
	switch {
	case value == nil && f.effect == setsParameter:
		return ""
	case len(d.Values) > 0 && !contains(d.Values, value):
		return "is not one of " + spell(d.Values)
	case d.Type == "integer" && !isWhole, d.Type == "float" && !isNumber, f.effect == picksAgent && !isText,
		f.effect == togglesPlugin && !isBool:
		return "is not of type " + d.Type
	case !isText && !isBool && !isNumber:
		return "is not a text, a number or a boolean"
	case isNumber && (d.Minimum != nil && number < *d.Minimum || d.Maximum != nil && number > *d.Maximum):
		return "is out of bounds"
	}
	return ""
}

// pinFactor holds a factor at the baseline's value, else at its default, else at its first.
func (p *Plan) pinFactor(f *Factor) {
	f.Pinned = f.Values[0]
	if f.dimension.Default != nil {
		f.Pinned = f.dimension.Default
	} else if f.effect == togglesPlugin && contains(f.Values, false) {
		f.Pinned = false
	}
	value, declared := p.File.Factors.Baseline[f.ID]
	if declared && contains(f.Values, value) {
		f.Pinned = value
	} else if declared {
		p.fail("factors.baseline", "baseline_value_invalid", "choose one of "+spell(f.Values),
			"the baseline's %s is %s, which is not among the factor's values", f.ID, spell(value))
	}
}

// identity tells values apart by type too, so that 1, 1.0, "1" and true all differ.
func identity(value any) string { return fmt.Sprintf("%T %#v", value, value) }

func contains(values []any, value any) bool {
	return slices.ContainsFunc(values, func(v any) bool { return identity(v) == identity(value) })
}

// distinct drops repeated items, and keeps the order of the rest.
func distinct[T any](items []T) (kept []T) {
	seen := map[string]bool{}
	for _, item := range items {
		if id := identity(item); !seen[id] {
			seen[id], kept = true, append(kept, item)
		}
	}
	return kept
}

// spell writes a value for a message.
func spell(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}
