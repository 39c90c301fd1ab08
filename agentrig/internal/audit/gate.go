package audit

import (
	"fmt"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// A Gate is what a report has to reach. A nil minimum demands nothing.
type Gate struct {
	MinCompleteness, MinQuality *float64
	// Strict allows no findings.
	Strict bool
}

// Check returns the first demand that the report does not meet.
func (g Gate) Check(r *Report) error {
	below := func(score, least *float64) bool { return least != nil && (score == nil || *score < *least) }
	switch {
	case r.ChecksErr != nil && (g.MinCompleteness != nil || g.MinQuality != nil):
		return r.ChecksErr // other checks' scores must not open the gate
	case below(r.HarnessScore, g.MinCompleteness):
		return exitcode.New("below_minimum", "Install Completeness is %s, below %g%%",
			percent(r.HarnessScore), *g.MinCompleteness).
			WithHint(`"agentrig init" adds missing files, and "agentrig compile" refreshes old ones`)
	case below(r.QualityScore, g.MinQuality):
		return exitcode.New("below_minimum", "Quality Probes is %s, below %g%%",
			percent(r.QualityScore), *g.MinQuality).
			WithHint("fix the findings and the failed checks")
	case g.Strict && len(r.Findings) > 0:
		return exitcode.New("findings", "%s", output.Count(len(r.Findings), "finding")).
			WithHint("fix each, or list it under silence in .agentrig/config.yml")
	}
	return nil
}

func percent(score *float64) string {
	if score == nil {
		return "not measured"
	}
	return fmt.Sprintf("%g%%", *score)
}
