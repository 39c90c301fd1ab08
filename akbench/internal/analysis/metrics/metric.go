// Package metrics says what can be measured of a run, and adds runs up.
//
// A figure that was not measured is nil, with the reason; it is never zero.
package metrics

import (
	"cmp"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// The ids of the metrics that get verdicts.
const (
	Success = "task_success_rate"
	Cost    = "total_cost"
	Tokens  = "total_tokens"
	Time    = "execution_time"
)

// Direction says which way is better.
type Direction string

// The directions.
const (
	Higher  Direction = "higher_is_better"
	Lower   Direction = "lower_is_better"
	Neither Direction = "none"
)

// Status says where a value came from.
type Status string

// The statuses.
const (
	Measured    Status = "measured"
	Derived     Status = "derived" // from the run's state or verdict
	Unavailable Status = "unavailable"
)

// Metric is one entry of the catalog.
type Metric struct {
	ID           string    `json:"id"`
	Group        string    `json:"group"`
	Unit         string    `json:"unit"`
	Direction    Direction `json:"direction"`
	Description  string    `json:"description"`
	Availability Status    `json:"availability"`
	// Unavailable is set when no run can give the metric, and says why.
	Unavailable string `json:"unavailable_reason,omitempty"`

	measure func(*record.Run) Value
}

// Value is one metric of one run: a number, a label, or the reason for neither.
type Value struct {
	Metric string   `json:"metric"`
	Status Status   `json:"status"`
	Number *float64 `json:"value"`
	Label  string   `json:"label,omitempty"`
	Reason string   `json:"reason,omitempty"`
}

// Of measures a run.
func (m *Metric) Of(run *record.Run) Value {
	v := Value{Reason: m.Unavailable}
	if m.measure != nil {
		v = m.measure(run)
	}
	v.Metric, v.Status = m.ID, m.Availability
	if v.Reason != "" {
		v.Status = Unavailable
	}
	return v
}

// Set is a list of metrics.
type Set []Metric

// Find returns the built-in metric with that id.
func Find(id string) (Metric, error) { return Catalog().Find(id) }

// Find returns the metric with that id.
func (s Set) Find(id string) (Metric, error) {
	ids := make([]string, len(s))
	for i, m := range s {
		if m.ID == id {
			return m, nil
		}
		ids[i] = m.ID
	}
	return Metric{}, exitcode.Unknown("metric", id, ids)
}

// Group returns the metrics of one group.
func (s Set) Group(name string) (Set, error) {
	var members Set
	var groups []string
	for _, m := range s {
		if m.Group == name {
			members = append(members, m)
		}
		groups = append(groups, m.Group)
	}
	if members == nil {
		return nil, exitcode.Unknown("group", name, slices.Compact(groups))
	}
	return members, nil
}

// Of measures a run by every metric.
func (s Set) Of(run *record.Run) []Value {
	values := make([]Value, len(s))
	for i := range s {
		values[i] = s[i].Of(run)
	}
	return values
}

// WithDeclared adds the metrics that only a project's descriptors know.
func (s Set) WithDeclared(declared []*descriptor.Metric) Set {
	s = slices.Clone(s)
	for _, d := range declared {
		if !slices.ContainsFunc(s, func(m Metric) bool { return m.ID == d.ID }) {
			s = append(s, Metric{
				ID: d.ID, Group: d.Group, Unit: d.Unit, Direction: Direction(d.Direction),
				Description:  cmp.Or(d.Title, d.Description),
				Availability: Unavailable,
				Unavailable:  cmp.Or(d.UnavailableReason, "the project declares it, but akbench cannot measure it"),
			})
		}
	}
	return s
}
