package judge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Rubric is the content of axes.json.
type Rubric struct {
	Tiers         []float64       `json:"tiers"`
	PassThreshold float64         `json:"passThreshold"`
	Types         map[string]Type `json:"types"`
}

// A Type is a kind of work, such as a review, with its axes by category and name.
type Type struct {
	Label      string                     `json:"label"`
	Categories map[string]map[string]Axis `json:"categories"`
}

// An Axis is one thing that is scored.
type Axis struct {
	Name        string `json:"-"`
	Category    string `json:"-"`
	Description string `json:"description,omitempty"`
	// Codes name what can be wrong. A failed check gets the first.
	Codes  []string `json:"codes"`
	Weight float64  `json:"weight"`
	Veto   bool     `json:"veto"`
}

// UnmarshalJSON also accepts the bare list of codes of the format's first version.
func (a *Axis) UnmarshalJSON(data []byte) error {
	type fields Axis
	a.Weight = 1
	var into any = (*fields)(a)
	if bytes.HasPrefix(data, []byte("[")) {
		into = &a.Codes
	}
	if json.Unmarshal(data, into) != nil {
		return fmt.Errorf(
			"an axis has a list of codes, a number as its weight and true or false as its veto, unlike %s",
			bytes.Join(bytes.Fields(data), []byte(" ")))
	}
	return nil
}

// NewRubric returns the defaults over which axes.json is decoded.
func NewRubric() *Rubric { return &Rubric{Tiers: []float64{0, 0.5, 1}, PassThreshold: 0.8} }

// Validate sorts the tiers, and rejects a rubric that could grade nothing.
func (r *Rubric) Validate() error {
	slices.Sort(r.Tiers)
	switch {
	case len(r.Types) == 0:
		return errors.New("it has no types")
	case len(r.Tiers) < 2 || r.Tiers[0] != 0 || r.Tiers[len(r.Tiers)-1] != 1:
		return errors.New("tiers must run from 0 to 1")
	case r.PassThreshold < 0 || r.PassThreshold > 1:
		return errors.New("passThreshold must be between 0 and 1")
	}
	for _, name := range r.TypeNames() {
		for _, a := range r.Types[name].Axes() {
			if a.Weight < 0 {
				return fmt.Errorf("axis %s of type %s has a negative weight", a.Name, name)
			}
		}
	}
	return nil
}

// TypeNames returns the names of the types, sorted.
func (r *Rubric) TypeNames() []string { return slices.Sorted(maps.Keys(r.Types)) }

// TypeName returns a type's name as the rubric spells it, whatever its letter case.
func (r *Rubric) TypeName(name string) string { return spelledAs(r.TypeNames(), name) }

// AxisName is TypeName for an axis of a type.
func (r *Rubric) AxisName(typeName, name string) string {
	return spelledAs(r.Types[typeName].AxisNames(), name)
}

func spelledAs(names []string, name string) string {
	i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
	if i < 0 || slices.Contains(names, name) {
		return name
	}
	return names[i]
}

// Axes returns the named axes of a type.
func (r *Rubric) Axes(typeName string, names []string) ([]Axis, error) {
	t, ok := r.Types[typeName]
	if !ok {
		return nil, exitcode.Unknown("type", typeName, r.TypeNames())
	}
	var axes []Axis
	for _, name := range names {
		a, ok := t.axis(r.AxisName(typeName, name))
		if !ok {
			return nil, exitcode.Unknown("axis", name, t.AxisNames())
		}
		axes = append(axes, a)
	}
	return axes, nil
}

// Axes returns the type's axes, sorted by category and name.
func (t Type) Axes() []Axis {
	var axes []Axis
	for category, byName := range t.Categories {
		for name, a := range byName {
			a.Name, a.Category = name, category
			axes = append(axes, a)
		}
	}
	slices.SortFunc(axes, func(a, b Axis) int {
		return cmp.Or(cmp.Compare(a.Category, b.Category), cmp.Compare(a.Name, b.Name))
	})
	return axes
}

// AxisNames returns the names of the type's axes.
func (t Type) AxisNames() []string {
	var names []string
	for _, a := range t.Axes() {
		names = append(names, a.Name)
	}
	return names
}

// axis looks an axis up. A check may score one that the rubric lacks, so a
// plain axis of that name comes back either way.
func (t Type) axis(name string) (Axis, bool) {
	for _, a := range t.Axes() {
		if a.Name == name {
			return a, true
		}
	}
	return Axis{Name: name, Category: "custom", Weight: 1}, false
}

// Tier returns the highest tier that score reaches.
func (r *Rubric) Tier(score float64) float64 {
	tier := 0.0
	for _, t := range r.Tiers {
		if score >= t {
			tier = t
		}
	}
	return tier
}
