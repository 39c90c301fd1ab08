package calibration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/judge"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/rubric"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

const (
	// Threshold is the agreement that a judge needs.
	Threshold = 0.8
	// minLabels is the fewest labels on which a judge can pass.
	minLabels = 10

	schemaVersion = 1
)

// A Result is one judge's scores for one instance.
type Result struct {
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

// Run has j score every instance, jobs at a time, and tells progress how many are done.
// An unusable verdict disagrees on every axis; a judge that cannot be reached ends the run.
func Run(ctx context.Context, j judge.Judge, set []Instance, jobs int, progress func(done int)) ([]Result, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	all := make([]Result, len(set))
	var done atomic.Int64
	progress(0)
	for i, in := range set {
		group.Go(func() (err error) {
			if all[i], err = score(ctx, j, in); err == nil {
				progress(int(done.Add(1)))
			}
			return err
		})
	}
	return all, group.Wait()
}

func score(ctx context.Context, j judge.Judge, in Instance) (Result, error) {
	c, err := in.asCase()
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return Result{}, err
	}
	j.Agent = j.Agent.At(in.ID)
	scores, err := j.Score(ctx, c)
	result := compare(in, scores)
	result.JudgeModel = j.Agent.Label()
	if errors.Is(err, judge.ErrVerdict) {
		result.Error = err.Error()
	} else if err != nil {
		return result, fmt.Errorf("judging %s: %w", in.ID, err)
	}
	return result, nil
}

func compare(in Instance, scores []rubric.Score) Result {
	r := Result{SchemaVersion: schemaVersion, InstanceID: in.ID, Compared: len(in.GroundTruth)}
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
	r.Agreement, r.Bias = rubric.Round(float64(r.Matches)/float64(r.Compared)), bias(r.Axes)
	return r
}

func bias(axes []AxisResult) float64 {
	var differences []float64
	for _, a := range axes {
		if a.Truth != nil && a.Judge != nil {
			differences = append(differences, *a.Judge-*a.Truth)
		}
	}
	return rubric.Round(stats.Mean(differences))
}

// Save stores the results of one run.
func Save(root string, results []Result, now time.Time) error {
	for _, r := range results {
		r.Timestamp = state.Timestamp(now)
		if _, err := evaldir.Store(root, evaldir.CalibrationResults, evaldir.Name(r.JudgeModel, r.InstanceID), now,
			r); err != nil {
			return err
		}
	}
	return nil
}

// Status is how every judge that was tested stands.
type Status struct {
	Threshold float64    `json:"threshold"`
	Judges    []Standing `json:"judges"`
	OK        bool       `json:"ok"`
	Skipped   []string   `json:"skipped"`
}

// A Standing is how one judge did in its latest run.
type Standing struct {
	Judge  string `json:"judge"`
	N      int    `json:"n"` // instances
	Labels int    `json:"labels"`
	// Agreement gives each true score the same weight, however rare it is, so
	// a judge that always gives one score cannot get past a half.
	Agreement float64 `json:"agreement"`
	Bias      float64 `json:"bias"`
	OK        bool    `json:"ok"`
}

// Err returns an error if any judge falls short.
func (s Status) Err() error {
	for _, j := range s.Judges {
		if !j.OK {
			return exitcode.New("judge_not_calibrated",
				"the judge %s agrees with %.1f%% of %d labels; it needs %.0f%% of %d or more",
				j.Judge, 100*j.Agreement, j.Labels, 100*Threshold, minLabels).
				WithHint(`correct wrong labels and run "agentrig eval --calibrate", or use another judge and delete this one's files in %s`, evaldir.CalibrationResults)
		}
	}
	return nil
}

// LoadStatus sums up the saved results of the repository at root.
func LoadStatus(root string) (Status, error) {
	all, skipped, err := evaldir.ReadAll(root, evaldir.CalibrationResults, func(r *Result) error {
		if r.SchemaVersion > schemaVersion {
			return fmt.Errorf("version %d %w", r.SchemaVersion, evaldir.ErrNewer)
		}
		return nil
	})
	status := Summarise(all)
	status.Skipped = skipped
	return status, err
}

// Summarise gives each judge's standing. Of two results for one instance, the later counts.
func Summarise(results []Result) Status {
	lastRun := map[string]string{}
	for _, r := range results {
		lastRun[r.JudgeModel] = max(lastRun[r.JudgeModel], r.Timestamp)
	}
	status := Status{Threshold: Threshold, OK: true}
	for _, name := range slices.Sorted(maps.Keys(lastRun)) {
		byInstance := map[string][]AxisResult{}
		for _, r := range results {
			if r.JudgeModel == name && r.Timestamp == lastRun[name] {
				byInstance[r.InstanceID] = r.Axes
			}
		}
		axes := slices.Concat(slices.Collect(maps.Values(byInstance))...)
		s := Standing{
			Judge: name, N: len(byInstance), Labels: len(axes), Agreement: balancedAgreement(axes), Bias: bias(axes),
		}
		s.OK = s.Agreement >= Threshold && s.Labels >= minLabels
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
	return rubric.Round(sum / float64(max(2, len(byTruth))))
}
