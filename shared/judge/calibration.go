package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/shared/stats"
)

const (
	// MinAgreement is the agreement that a judge needs.
	MinAgreement = 0.8
	// MinLabels is the fewest labels on which a judge can pass.
	MinLabels = 10
	// CalibrationVersion is that of a stored CalibrationResult.
	CalibrationVersion = 1
)

// A CalibrationResult is one judge's scores for one instance.
type CalibrationResult struct {
	SchemaVersion int          `json:"schemaVersion"`
	InstanceID    string       `json:"instanceId"`
	JudgeModel    string       `json:"judgeModel"`
	Timestamp     string       `json:"timestamp"`
	Compared      int          `json:"compared"`
	Matches       int          `json:"matches"`
	Agreement     float64      `json:"agreement"`
	Bias          float64      `json:"bias"`
	Axes          []AxisResult `json:"axes"`
	Error         string       `json:"error,omitempty"`
}

// An AxisResult sets the judge's score beside the label. Nil means unobserved.
type AxisResult struct {
	Axis   string   `json:"axis"`
	Truth  *float64 `json:"truth"`
	Judge  *float64 `json:"judge"`
	Diff   *float64 `json:"diff"`
	Within bool     `json:"within"`
}

// agrees demands the same tier. Older files allowed half a point, which a
// judge that always says 0.5 meets, so Within is never trusted.
func (a AxisResult) agrees() bool {
	if a.Truth == nil || a.Judge == nil {
		return a.Truth == a.Judge
	}
	return math.Abs(*a.Truth-*a.Judge) < 0.01
}

// Calibrate has j score every instance, jobs at a time, and tells progress how many are done.
// An unusable verdict disagrees on every axis; a judge that cannot be reached ends the run.
func (j Judge) Calibrate(
	ctx context.Context, set []CalibrationTrial, jobs int, progress func(done int),
) ([]CalibrationResult, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	all := make([]CalibrationResult, len(set))
	var done atomic.Int64
	progress(0)
	for i, in := range set {
		group.Go(func() (err error) {
			if all[i], err = j.calibrateOn(ctx, in); err == nil {
				progress(int(done.Add(1)))
			}
			return err
		})
	}
	return all, group.Wait()
}

func (j Judge) calibrateOn(ctx context.Context, in CalibrationTrial) (CalibrationResult, error) {
	c, err := in.asCase()
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return CalibrationResult{}, err
	}
	scores, err := j.Score(ctx, c)
	result := compare(in, scores)
	result.JudgeModel = j.Name
	if errors.Is(err, ErrVerdict) {
		result.Error = err.Error()
	} else if err != nil {
		return result, fmt.Errorf("judging %s: %w", in.ID, err)
	}
	return result, nil
}

func compare(in CalibrationTrial, scores []Score) CalibrationResult {
	r := CalibrationResult{SchemaVersion: CalibrationVersion, InstanceID: in.ID, Compared: len(in.GroundTruth)}
	for i, label := range in.GroundTruth {
		a := AxisResult{Axis: label.Axis}
		if label.Confidence > 0 {
			a.Truth = &label.Score
		}
		if scores != nil && scores[i].Observed() {
			a.Judge = &scores[i].Score
		}
		if a.Truth != nil && a.Judge != nil {
			a.Diff = new(*a.Judge - *a.Truth)
		}
		if a.Within = a.agrees(); a.Within {
			r.Matches++
		}
		r.Axes = append(r.Axes, a)
	}
	r.Agreement, r.Bias = Round(float64(r.Matches)/float64(r.Compared)), bias(r.Axes)
	return r
}

func bias(axes []AxisResult) float64 {
	var differences []float64
	for _, a := range axes {
		if a.Truth != nil && a.Judge != nil {
			differences = append(differences, *a.Judge-*a.Truth)
		}
	}
	return Round(stats.Mean(differences))
}

// CalibrationStatus is how every judge that was tested stands.
type CalibrationStatus struct {
	Threshold float64            `json:"threshold"`
	Judges    []CalibrationScore `json:"judges"`
	OK        bool               `json:"ok"`
	Skipped   []string           `json:"skipped"`
}

// A CalibrationScore is how one judge did in its latest run.
type CalibrationScore struct {
	Judge  string `json:"judge"`
	N      int    `json:"n"` // instances
	Labels int    `json:"labels"`
	// Agreement gives each true score the same weight, however rare it is, so
	// a judge that always gives one score cannot get past a half.
	Agreement float64 `json:"agreement"`
	Bias      float64 `json:"bias"`
	OK        bool    `json:"ok"`
}

// Summarise gives each judge's score. Of two results for one instance, the later counts.
func Summarise(results []CalibrationResult) CalibrationStatus {
	lastRun := map[string]string{}
	for _, r := range results {
		lastRun[r.JudgeModel] = max(lastRun[r.JudgeModel], r.Timestamp)
	}
	status := CalibrationStatus{Threshold: MinAgreement, OK: true}
	for _, name := range slices.Sorted(maps.Keys(lastRun)) {
		byInstance := map[string][]AxisResult{}
		for _, r := range results {
			if r.JudgeModel == name && r.Timestamp == lastRun[name] {
				byInstance[r.InstanceID] = r.Axes
			}
		}
		axes := slices.Concat(slices.Collect(maps.Values(byInstance))...)
		s := CalibrationScore{
			Judge: name, N: len(byInstance), Labels: len(axes), Agreement: balancedAgreement(axes), Bias: bias(axes),
		}
		s.OK = s.Agreement >= MinAgreement && s.Labels >= MinLabels
		status.Judges, status.OK = append(status.Judges, s), status.OK && s.OK
	}
	return status
}

func balancedAgreement(axes []AxisResult) float64 {
	const unobserved = -1.0
	byTruth := map[float64]stats.Tally{}
	for _, a := range axes {
		truth := *cmp.Or(a.Truth, new(unobserved))
		tally := byTruth[truth]
		tally.Add(a.agrees())
		byTruth[truth] = tally
	}
	var sum float64
	for _, tally := range byTruth {
		sum += tally.Rate()
	}
	// Labels that are all alike cannot show that the judge tells scores apart.
	return Round(sum / float64(max(2, len(byTruth))))
}
