package results

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// A Report sums up the latest run of each scenario and variant.
type Report struct {
	// Overall is the mean aggregate with the harness, so without the baseline.
	Overall *float64   `json:"overall"`
	Results []Row      `json:"results"`
	Axes    []AxisMean `json:"axes"`
	// Runs has every run of every variant, oldest first.
	Runs []Run `json:"runs"`
}

// A Summary counts a group of trials.
type Summary struct {
	stats.Tally
	Errors    int      `json:"errors"`
	Aggregate *float64 `json:"aggregate"`
	Tokens    *float64 `json:"meanTokens"`
}

// A Row is all the trials of one scenario and variant in one run.
type Row struct {
	Type     string `json:"type"`
	Scenario string `json:"scenario"`
	Variant  Name   `json:"variant"`
	Judge    Name   `json:"judge"`
	Pass     bool   `json:"pass"` // every trial passed
	Summary
}

// An AxisMean is the mean of one axis where it was observed.
type AxisMean struct {
	Name string  `json:"name"`
	Mean float64 `json:"mean"`
}

// A Run is all the trials of one variant in one run.
type Run struct {
	Run       Name   `json:"run"`
	Variant   Name   `json:"variant"`
	Timestamp string `json:"timestamp"`
	Summary
}

// trials is a group of records, oldest first.
type trials []Record

// NewReport sums up records, which are oldest first.
func NewReport(records []Record) Report {
	var report Report
	var withHarness trials
	for _, t := range latest(records) {
		r, s := t[0], t.summary()
		report.Results = append(report.Results, Row{r.Type, r.Scenario, r.Variant, r.Judge, s.Passed == len(t), s})
		if r.Variant != Baseline {
			withHarness = append(withHarness, t...)
		}
	}
	report.Overall = withHarness.summary().Aggregate
	means := withHarness.axisMeans()
	for _, name := range slices.Sorted(maps.Keys(means)) {
		report.Axes = append(report.Axes, AxisMean{name, means[name]})
	}
	for _, t := range groupBy(records, func(r Record) [2]Name { return [2]Name{r.Run, r.Variant} }) {
		report.Runs = append(report.Runs, Run{t[0].Run, t[0].Variant, t[0].Timestamp, t.summary()})
	}
	return report
}

// groupBy splits records by key, in the order in which the keys first appear.
func groupBy[K comparable](records []Record, key func(Record) K) []trials {
	var groups []trials
	index := map[K]int{}
	for _, r := range records {
		i, ok := index[key(r)]
		if !ok {
			i, index[key(r)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

// latest returns, for each scenario and variant, the trials of its last run.
func latest(records []Record) []trials {
	groups := groupBy(records, func(r Record) [3]string { return [3]string{r.Type, r.Scenario, string(r.Variant)} })
	for i, t := range groups {
		last := t[len(t)-1]
		groups[i] = slices.DeleteFunc(t, func(r Record) bool { return r.Run != last.Run || r.Setup != last.Setup })
	}
	slices.SortFunc(groups, func(a, b trials) int {
		return cmp.Or(cmp.Compare(a[0].Scenario, b[0].Scenario), cmp.Compare(a[0].Variant, b[0].Variant))
	})
	return groups
}

func (t trials) summary() Summary {
	var s Summary
	var tokens []float64
	for _, r := range t {
		if !r.Scored() {
			s.Errors++
			continue
		}
		s.Add(r.Pass)
		if r.Tokens != nil {
			tokens = append(tokens, float64(*r.Tokens))
		}
	}
	s.Aggregate, s.Tokens = mean(t.aggregates()), mean(tokens)
	return s
}

func (t trials) aggregates() []float64 {
	var values []float64
	for _, r := range t {
		if r.Scored() {
			values = append(values, *r.Aggregate)
		}
	}
	return values
}

func (t trials) axisMeans() map[string]float64 {
	scores := map[string][]float64{}
	for _, r := range t {
		for _, a := range r.Axes {
			if r.Scored() && a.Observed() {
				scores[a.Name] = append(scores[a.Name], *a.Score)
			}
		}
	}
	means := map[string]float64{}
	for name, values := range scores {
		means[name] = *mean(values)
	}
	return means
}

// mean is nil for no values: unknown is not zero.
func mean(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	return new(judge.Round(stats.Mean(values)))
}
