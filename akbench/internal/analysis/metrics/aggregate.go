package metrics

import (
	"math"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// maxTexts bounds an aggregate's labels and reasons: every run has its own session id.
const maxTexts = 20

// Aggregate is one metric over many runs. Its figures skip the runs that lack it.
type Aggregate struct {
	Metric   string `json:"metric"`
	Unit     string `json:"unit"`
	Runs     int    `json:"runs"`
	Measured int    `json:"measured"`
	// Availability is Measured over Runs.
	Availability float64  `json:"availability"`
	Mean         *float64 `json:"mean"`
	Min          *float64 `json:"min"`
	Max          *float64 `json:"max"`
	Deviation    *float64 `json:"deviation"`
	Labels       []string `json:"values"`
	Reasons      []string `json:"reasons"`
}

// Totals adds up runs in constant memory.
type Totals struct {
	set  Set
	sums []sum
}

// sum keeps Welford's running mean and squared deviations.
type sum struct {
	runs, measured, numbers  int
	mean, squares, low, high float64
	labels, reasons          []string
}

// Totals returns empty totals of the set's metrics.
func (s Set) Totals() *Totals { return &Totals{s, make([]sum, len(s))} }

// Add counts one run.
func (t *Totals) Add(run *record.Run) {
	for i := range t.set {
		t.sums[i].add(t.set[i].Of(run))
	}
}

func (s *sum) add(v Value) {
	s.runs++
	if v.Status == Unavailable {
		s.reasons = withText(s.reasons, v.Reason)
		return
	}
	s.measured++
	if v.Number == nil {
		s.labels = withText(s.labels, v.Label)
		return
	}
	x := *v.Number
	if s.numbers++; s.numbers == 1 {
		s.low, s.high = x, x
	}
	step := x - s.mean
	s.mean += step / float64(s.numbers)
	s.squares += step * (x - s.mean)
	s.low, s.high = min(s.low, x), max(s.high, x)
}

func withText(texts []string, text string) []string {
	if len(texts) == maxTexts || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// Aggregates returns the totals so far, in the set's order.
func (t *Totals) Aggregates() []Aggregate {
	aggregates := make([]Aggregate, len(t.set))
	for i, s := range t.sums {
		a := Aggregate{
			Metric: t.set[i].ID, Unit: t.set[i].Unit, Runs: s.runs, Measured: s.measured,
			Availability: float64(s.measured) / float64(max(1, s.runs)), Labels: s.labels, Reasons: s.reasons,
		}
		if s.numbers > 0 {
			a.Mean, a.Min, a.Max = &s.mean, &s.low, &s.high
		}
		if s.numbers > 1 {
			a.Deviation = new(math.Sqrt(s.squares / float64(s.numbers-1)))
		}
		aggregates[i] = a
	}
	return aggregates
}

// Delta is a plain difference of means. It comes with no test.
type Delta struct {
	Metric string `json:"metric"`
	Unit   string `json:"unit"`
	// Name is delta_success, speedup, token_saving or difference.
	Name     string   `json:"name"`
	Baseline *float64 `json:"baseline"`
	Variant  *float64 `json:"variant"`
	Value    *float64 `json:"value"`
}

// Deltas sets the quality and efficiency metrics against a baseline's totals of the same set.
func (t *Totals) Deltas(baseline *Totals) []Delta {
	var deltas []Delta
	ours, theirs := t.Aggregates(), baseline.Aggregates()
	for i, m := range t.set {
		if m.Group == "quality" || m.Group == "efficiency" {
			deltas = append(deltas, delta(m, ours[i].Mean, theirs[i].Mean))
		}
	}
	return deltas
}

func delta(m Metric, variant, baseline *float64) Delta {
	d := Delta{Metric: m.ID, Unit: m.Unit, Name: "difference", Baseline: baseline, Variant: variant}
	if variant == nil || baseline == nil {
		return d
	}
	d.Value = new(*variant - *baseline)
	switch {
	case m.ID == Success:
		d.Name = "delta_success"
	case m.ID == Time && *variant > 0:
		d.Name, d.Value = "speedup", new(*baseline / *variant)
	case m.ID == Tokens && *baseline > 0:
		d.Name, d.Value = "token_saving", new(1 - *variant / *baseline)
	}
	return d
}
