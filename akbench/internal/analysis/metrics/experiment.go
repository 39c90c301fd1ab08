package metrics

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// allVariants is the uid under which an experiment's runs are pooled.
const allVariants = "*"

// VariantMetrics is the aggregates of one arm.
type VariantMetrics struct {
	UID     string      `json:"variant_uid"`
	Label   string      `json:"label"`
	Control bool        `json:"control"`
	Metrics []Aggregate `json:"metrics"`
}

// ByVariant adds up an experiment's runs for each arm, and for all together.
type ByVariant struct {
	variants []history.Variant
	totals   map[string]*Totals
}

// ByVariant returns empty totals for e.
func (s Set) ByVariant(e *history.Experiment) *ByVariant {
	b := &ByVariant{
		variants: append(slices.Clone(e.Variants), history.Variant{UID: allVariants, Label: "all"}),
		totals:   map[string]*Totals{},
	}
	for _, v := range b.variants {
		b.totals[v.UID] = s.Totals()
	}
	return b
}

// Add counts one run.
func (b *ByVariant) Add(run *record.Run) {
	if totals := b.totals[run.VariantUID]; totals != nil {
		totals.Add(run)
		b.totals[allVariants].Add(run)
	}
}

// Variants returns the aggregates of each arm, then of all.
func (b *ByVariant) Variants() []VariantMetrics {
	all := make([]VariantMetrics, len(b.variants))
	for i, v := range b.variants {
		all[i] = VariantMetrics{v.UID, v.Label, v.Control, b.totals[v.UID].Aggregates()}
	}
	return all
}

// OfExperiment adds up the latest run of each of e's cells.
func (s Set) OfExperiment(ctx context.Context, store *history.Store, e *history.Experiment) ([]VariantMetrics, error) {
	totals := s.ByVariant(e)
	for run, err := range store.Runs.Records(ctx, history.Filter{Experiment: e.UID}) {
		if err != nil {
			return nil, err
		}
		totals.Add(run.Run)
	}
	return totals.Variants(), nil
}

// AskedBy returns the metrics that e's file names, or all if it names none.
func (s Set) AskedBy(e *history.Experiment) Set {
	if len(e.Metrics) == 0 {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), func(m Metric) bool { return !slices.Contains(e.Metrics, m.ID) })
}
