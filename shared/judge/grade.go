package judge

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const evidenceLength = 200 // characters

// A Score is what a check or a judge observed on one axis.
type Score struct {
	Axis  string  `json:"name"`
	Score float64 `json:"score"`
	// Confidence is 0 when the axis could not be observed.
	Confidence float64 `json:"confidence"`
	Code       string  `json:"code,omitempty"`
	Evidence   string  `json:"evidence,omitempty"`
	FromCheck  bool    `json:"-"`
}

// Observed reports whether the score says anything.
func (s Score) Observed() bool { return s.Confidence > 0 }

// A Grade is the judgement of one trial.
type Grade struct {
	// Aggregate is the weighted mean of the observed axes, if there are any.
	Aggregate      *float64           `json:"aggregate"`
	Pass           bool               `json:"pass"`
	FailReason     *string            `json:"failReason"`
	CategoryScores map[string]float64 `json:"categoryScores"`
	Axes           []GradedAxis       `json:"axes"`
}

// A GradedAxis is the outcome on one axis.
type GradedAxis struct {
	Name       string   `json:"name"`
	Category   string   `json:"category"`
	Weight     float64  `json:"weight,omitempty"`
	Veto       bool     `json:"veto,omitempty"`
	Score      *float64 `json:"score"`
	Issue      *string  `json:"issue"`
	Evidence   string   `json:"evidence"`
	Confidence float64  `json:"confidence"`
}

// Observed reports whether the axis has a score.
func (a GradedAxis) Observed() bool { return a.Confidence > 0 && a.Score != nil }

// Grade judges a trial of the given type. An axis that was scored more than
// once takes its lowest observed score.
func (r *Rubric) Grade(typeName string, scores []Score) Grade {
	g := Grade{CategoryScores: map[string]float64{}}
	byCategory := map[string][]GradedAxis{}
	for _, s := range lowest(scores) {
		axis, _ := r.Types[typeName].axis(s.Axis)
		graded := axis.grade(s)
		g.Axes = append(g.Axes, graded)
		byCategory[axis.Category] = append(byCategory[axis.Category], graded)
	}
	for category, axes := range byCategory {
		if mean := weightedMean(axes); mean != nil {
			g.CategoryScores[category] = *mean
		}
	}
	g.Aggregate = weightedMean(g.Axes)
	if reason := r.failure(g); reason != "" {
		g.FailReason = &reason
	}
	g.Pass = g.FailReason == nil
	return g
}

func lowest(scores []Score) []Score {
	var kept []Score
	for _, s := range scores {
		switch i := slices.IndexFunc(kept, func(k Score) bool { return k.Axis == s.Axis }); {
		case i < 0:
			kept = append(kept, s)
		case s.Observed() && (!kept[i].Observed() || s.Score < kept[i].Score):
			kept[i] = s
		}
	}
	return kept
}

func (a Axis) grade(s Score) GradedAxis {
	evidence := []rune(s.Evidence)
	g := GradedAxis{Name: a.Name, Category: a.Category, Evidence: string(evidence[:min(len(evidence), evidenceLength)])}
	if !s.Observed() {
		return g
	}
	g.Weight, g.Veto, g.Score, g.Confidence = a.Weight, a.Veto, &s.Score, s.Confidence
	// A code that the rubric lacks is dropped; the score still stands.
	switch code := strings.ToUpper(s.Code); {
	case s.Score == 1:
	case slices.Contains(a.Codes, code):
		g.Issue = &code
	case s.FromCheck && len(a.Codes) > 0:
		g.Issue = &a.Codes[0]
	}
	return g
}

func weightedMean(axes []GradedAxis) *float64 {
	var sum, weight float64
	for _, a := range axes {
		if a.Observed() {
			sum += a.Weight * *a.Score
			weight += a.Weight
		}
	}
	if weight == 0 {
		return nil
	}
	return new(Round(sum / weight))
}

// Round keeps the four decimals with which scores are stored.
func Round(score float64) float64 { return math.Round(score*1e4) / 1e4 }

func (r *Rubric) failure(g Grade) string {
	if g.Aggregate == nil {
		return "no axis was observed"
	}
	for _, a := range g.Axes {
		switch {
		case !a.Observed():
		case a.Veto && *a.Score < 1:
			return fmt.Sprintf("veto axis %s scored %g", a.Name, *a.Score)
		case *a.Score == 0:
			return fmt.Sprintf("axis %s scored 0", a.Name)
		}
	}
	if *g.Aggregate < r.PassThreshold {
		return fmt.Sprintf("aggregate %g is below %g", *g.Aggregate, r.PassThreshold)
	}
	return ""
}
