package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Effect is what a factor's value does.
type Effect int

// The effects.
const (
	PicksAgent Effect = iota + 1
	PicksRuntime
	SetsParameter
	TogglesPlugin
	PicksPlugin
	SetsRuntimeVariable
)

// Factor is something that an experiment varies.
type Factor struct {
	ID     string `json:"id"`
	Values []any  `json:"values"`
	// Pinned is the value wherever a strategy holds the factor still.
	Pinned any `json:"pinned"`

	Effect Effect `json:"-"`
	Target string `json:"-"` // the parameter or the plugin

	dimension descriptor.DimensionSpec
}

// String lists the factor's values.
func (f *Factor) String() string {
	values := make([]string, len(f.Values))
	for i, value := range f.Values {
		values[i] = Label(value)
	}
	return f.ID + ": " + strings.Join(values, ", ")
}

// RuntimeEnvKey is the one key of a custom_matrix row that is no factor.
const RuntimeEnvKey = "runtime_env"

// AtDimensions is where findings about the factors point.
const AtDimensions Key = "factors.dimensions"

func (d *Design) resolveFactors(find DimensionFinder) {
	for _, ref := range d.File.Factors.Dimensions {
		if d.factor(ref.ID) != nil {
			d.Fail(AtDimensions, "factor_unusable", "list all its values in one entry",
				"the factor %s is listed twice", ref.ID)
			continue
		}
		factor, err := d.newFactor(ref, find)
		if !d.Failed(AtDimensions, "factor_unusable", err) {
			d.Factors = append(d.Factors, factor)
			d.pinFactor(factor)
		}
	}
	if !d.Findings.Valid() {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(d.File.Factors.Baseline)) {
		if d.factor(id) == nil {
			d.Failed("factors.baseline", "baseline_value_invalid", d.errUnknownFactor(id))
		}
	}
}

func (d *Design) factor(id string) *Factor {
	if i := slices.IndexFunc(d.Factors, func(f *Factor) bool { return f.ID == id }); i >= 0 {
		return d.Factors[i]
	}
	return nil
}

func (d *Design) errUnknownFactor(id string) error {
	var ids []string
	for _, f := range d.Factors {
		ids = append(ids, f.ID)
	}
	if len(ids) == 0 {
		return exitcode.New("unknown_factor", "unknown factor %q", id).WithHint("list it under factors.dimensions")
	}
	return exitcode.Unknown("factor", id, ids)
}

func (d *Design) newFactor(ref FactorRef, find DimensionFinder) (*Factor, error) {
	unusable := func(hint, why string) error {
		return exitcode.New("factor_unusable", "%s cannot be a factor: %s", ref.ID, why).WithHint("%s", hint)
	}
	if ref.ID == "repetition" || ref.ID == RuntimeEnvKey {
		return nil, unusable("set execution_policy.repetitions, or runtime_env in a row of combinations",
			"the name is reserved")
	}
	if len(ref.Plugins) > 0 {
		f := &Factor{ID: ref.ID, Effect: PicksPlugin}
		for _, id := range Distinct(ref.Plugins) {
			f.Values = append(f.Values, id)
		}
		f.dimension.Values = f.Values
		return f, nil
	}
	dimension, err := find(ref.ID)
	if err != nil {
		return nil, err
	}
	f := &Factor{ID: ref.ID, Values: ref.Values, dimension: dimension.DimensionSpec}
	if f.Effect, f.Target = parseSource(dimension.Source); f.Effect == 0 || !dimension.Controllable {
		return nil, unusable("a factor's dimension must be controllable, with a source that sets something",
			"it is only observed")
	}
	if len(f.Values) == 0 {
		f.Values = dimension.Values
	}
	if len(f.Values) == 0 {
		for _, row := range d.File.Factors.Combinations {
			if value, ok := row[f.ID]; ok {
				f.Values = append(f.Values, value)
			}
		}
	}
	if f.Values = Distinct(f.Values); len(f.Values) == 0 {
		return nil, unusable("list them, as in values: [a, b]", "it has no values")
	}
	for _, value := range f.Values {
		if why := f.rejects(value); why != "" {
			hint := "choose another value"
			if dimension.File != "" {
				hint += ", or allow this one in " + dimension.File
			}
			return nil, unusable(hint, fmt.Sprintf("its value %s %s", Spell(value), why))
		}
	}
	return f, nil
}

func parseSource(source string) (Effect, string) {
	if source == "experiment.agent.id" {
		return PicksAgent, ""
	}
	if source == "experiment.execution.runtime.id" {
		return PicksRuntime, ""
	}
	if parameter, ok := strings.CutPrefix(source, "agent.configuration."); ok {
		return SetsParameter, parameter
	}
	if rest, ok := strings.CutPrefix(source, "plugin."); ok {
		if id, ok := strings.CutSuffix(rest, ".enabled"); ok {
			return TogglesPlugin, id
		}
		if id, ok := strings.CutSuffix(rest, ".env"); ok {
			return SetsRuntimeVariable, id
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
	case value == nil && f.Effect == SetsParameter:
		return ""
	case len(d.Values) > 0 && !contains(d.Values, value):
		return "is not one of " + Spell(d.Values)
	case d.Type == "integer" && !isWhole, d.Type == "float" && !isNumber, f.Effect == PicksAgent && !isText,
		f.Effect == TogglesPlugin && !isBool:
		return "is not of type " + d.Type
	case !isText && !isBool && !isNumber:
		return "is not a text, a number or a boolean"
	case isNumber && (d.Minimum != nil && number < *d.Minimum || d.Maximum != nil && number > *d.Maximum):
		return "is out of bounds"
	}
	return ""
}

// pinFactor holds a factor at the baseline's value, else at its default, else at its first.
func (d *Design) pinFactor(f *Factor) {
	f.Pinned = f.Values[0]
	if f.dimension.Default != nil {
		f.Pinned = f.dimension.Default
	} else if f.Effect == TogglesPlugin && contains(f.Values, false) {
		f.Pinned = false
	}
	value, declared := d.File.Factors.Baseline[f.ID]
	if declared && contains(f.Values, value) {
		f.Pinned = value
	} else if declared {
		d.Fail("factors.baseline", "baseline_value_invalid", "choose one of "+Spell(f.Values),
			"the baseline's %s is %s, which is not among the factor's values", f.ID, Spell(value))
	}
}
