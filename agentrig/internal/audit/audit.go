// Package audit scores a repository's harness without a model, by the checks
// in checks.json: Install Completeness, and Quality Probes. It also examines the machine, and says where guards hold.
package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// A Layer is one of the two scores.
type Layer string

// The layers.
const (
	Completeness Layer = "completeness"
	Quality      Layer = "quality"
)

// The scores of a check.
const (
	Fail = 0.0
	Part = 0.5
	Pass = 1.0
)

// A Report is the outcome of an audit. Its scores are percentages, and its
// aggregates the same from 0 to 1; both are nil for a layer with no checks.
type Report struct {
	HarnessScore     *float64         `json:"harnessScore"`
	Aggregate        *float64         `json:"aggregate"`
	QualityScore     *float64         `json:"qualityScore"`
	QualityAggregate *float64         `json:"qualityAggregate"`
	Results          []Result         `json:"results"`
	ByPrinciple      []PrincipleScore `json:"byPrinciple"`
	// Source is "repo", or "canonical" when the bundled checks were used.
	Source string `json:"source"`
	*lint.Report
	// ChecksErr is why the repository's own checks were not used, if they are broken.
	ChecksErr error `json:"-"`
	// StateMachine returns the repository's own, or the built-in one.
	StateMachine func() (*source.StateMachine, error) `json:"-"`
}

// A Result is the outcome of one check.
type Result struct {
	ID        string  `json:"id"`
	Principle int     `json:"principle"`
	Title     string  `json:"title"`
	Score     float64 `json:"score"`
	Evidence  string  `json:"evidence"`
	Layer     Layer   `json:"layer"`
	// Fix is the remedy of a check that was not passed.
	Fix string `json:"fix,omitempty"`

	weight float64
	// explained is set if a finding says why it was not passed.
	explained bool
}

// A PrincipleScore is the mean of one principle's checks.
type PrincipleScore struct {
	Principle int     `json:"principle"`
	Score     float64 `json:"score"`
}

// Run audits the repository at root.
func Run(ctx context.Context, root string) (*Report, error) {
	p, err := plan.Open(root)
	if err != nil {
		return nil, err
	}
	found, err := lint.Run(ctx, p)
	if err != nil {
		return nil, err
	}
	r := &Report{Report: found}
	checks, err := r.loadChecks(p.Root())
	if err != nil {
		return nil, err
	}
	r.StateMachine = sync.OnceValues(func() (*source.StateMachine, error) {
		return source.LoadStateMachine(p, source.StateMachineFile)
	})
	a := auditor{Plan: p, found: found, leftOut: install.Complete(p), usualMachine: r.StateMachine}
	compiledOnly := !found.Installed && p.Exists(state.Path)
	for _, c := range checks {
		if c.Target != "" && !slices.Contains(found.Targets, c.Target) || compiledOnly && c.needsHarness() {
			continue
		}
		result := Result{
			ID: c.ID, Principle: c.Principle, Title: c.Title, Layer: c.layer(), weight: *cmp.Or(c.Weight, new(1.0)),
		}
		if result.Score, result.Evidence = a.check(c); result.Score < Pass {
			result.Fix = a.remedy(c)
			_, result.explained = a.cause(c)
		}
		r.Results = append(r.Results, result)
	}
	r.HarnessScore, r.Aggregate = r.score(Completeness)
	r.QualityScore, r.QualityAggregate = r.score(Quality)
	r.ByPrinciple = byPrinciple(r.Results)
	return r, nil
}

// loadChecks falls back on the bundled checks, with a finding, if the repository's are broken.
func (r *Report) loadChecks(root string) ([]Check, error) {
	var file checksFile
	own, err := evaldir.Checks.Load(root, &file)
	if err == nil {
		err = file.validate()
	}
	switch {
	case errors.Is(err, evaldir.ErrNewer):
		return nil, err
	case err != nil:
		r.Add(lint.Unreadable(evaldir.Checks.Path, err))
		own, file, r.ChecksErr = false, checksFile{}, err
		err = evaldir.Checks.LoadBundled(&file)
	}
	if r.Source = "canonical"; own {
		r.Source = "repo"
	}
	return file.Checks, err
}

func (r *Report) score(layer Layer) (percent, aggregate *float64) {
	var sum, weight float64
	for _, result := range r.Results {
		if result.Layer == layer {
			sum, weight = sum+result.weight*result.Score, weight+result.weight
		}
	}
	if weight == 0 {
		return nil, nil
	}
	return new(math.Round(1000*sum/weight) / 10), new(judge.Round(sum / weight))
}

func byPrinciple(results []Result) []PrincipleScore {
	scores := map[int][]float64{}
	for _, r := range results {
		scores[r.Principle] = append(scores[r.Principle], r.Score)
	}
	var means []PrincipleScore
	for _, principle := range slices.Sorted(maps.Keys(scores)) {
		means = append(means, PrincipleScore{principle, judge.Round(stats.Mean(scores[principle]))})
	}
	return means
}

// A Band says how good a percentage is.
type Band string

// The bands.
const (
	Good Band = "good"
	Fair Band = "warn"
	Poor Band = "bad"
)

// BandOf returns the band of a percentage.
func BandOf(percent float64) Band {
	switch {
	case percent >= 80:
		return Good
	case percent >= 50:
		return Fair
	}
	return Poor
}
