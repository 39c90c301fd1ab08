package report

import (
	"math"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
)

// partView is a part with its effect on success placed on a track, whose middle is no difference.
type partView struct {
	analysis.Part
	At, From, To float64
}

func partViews(parts []analysis.Part) (views []partView) {
	reach := 0.1
	for _, p := range parts {
		if interval := p.Success.Interval; interval != nil {
			reach = max(reach, math.Abs(interval.Low), math.Abs(interval.High))
		}
	}
	place := func(difference float64) float64 { return 0.5 + 0.45*difference/reach }
	for _, p := range parts {
		view := partView{Part: p}
		if interval := p.Success.Interval; interval != nil {
			view.At, view.From, view.To = place(*p.Success.Difference), place(interval.Low), place(interval.High)
		}
		views = append(views, view)
	}
	return views
}

// Tone is the colour of the advice.
func (p partView) Tone() string {
	return map[analysis.Advice]string{analysis.Keep: "good", analysis.Remove: "bad"}[p.Advice]
}
