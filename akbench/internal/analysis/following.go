package analysis

import (
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Following is how often one behaviour check was followed with its part and without, where it applied.
type Following struct {
	Check        string      `json:"check"`
	ModelWritten bool        `json:"model_written,omitempty"`
	With         *stats.Rate `json:"with"`
	Without      *stats.Rate `json:"without"`
	// Verdict is about having the part, from the tasks where the check applied on both sides.
	Verdict stats.Verdict `json:"verdict"`

	// unneeded says that the check is followed as often without the part, within the margin.
	unneeded bool
}

// following judges the checks that are named for each factor, as one family.
func (j judge) following(contrasts []contrast, modelWritten map[string]bool) map[string][]Following {
	var removals []contrast
	var checks []string
	for _, c := range contrasts {
		names := maps.Clone(c.variant.checks)
		maps.Copy(names, c.baseline.checks)
		for _, check := range slices.Sorted(maps.Keys(names)) {
			if (history.Part{Factor: c.factor}).Owns(check) {
				removal := armPair{c.baseline.byCheck(check), c.variant.byCheck(check), c.wanted}
				removals, checks = append(removals, contrast{c.factor, removal}), append(checks, check)
			}
		}
	}
	j.variants = len(removals)
	all := map[string][]Following{}
	for i, removal := range j.successEffects(armPairsOf(removals)) {
		c := removals[i]
		f := Following{
			Check: checks[i], With: c.baseline.Success, Without: c.variant.Success, Verdict: stats.Inconclusive,
			unneeded: removal.Margin != nil && removal.Margin.Shown, ModelWritten: modelWritten[checks[i]],
		}
		if removal.Verdict == stats.Better || removal.Verdict == stats.Worse {
			f.Verdict = stats.Decide(-removal.gain, *removal.P)
		}
		all[c.factor] = append(all[c.factor], f)
	}
	return all
}

// byCheck returns an arm in which a run passes by following the check.
func (a *arm) byCheck(check string) *arm {
	view := &arm{Arm: &Arm{}, tasks: map[string]*cell{}}
	var tallies []stats.Tally
	for _, task := range slices.Sorted(maps.Keys(a.checks[check])) {
		view.cell(task).Tally = a.checks[check][task]
		tallies = append(tallies, a.checks[check][task])
	}
	view.Success = known(stats.PassRate(tallies))
	return view
}

func (t checkTallies) merge(other checkTallies) {
	for check, tasks := range other {
		if t[check] == nil {
			t[check] = map[string]stats.Tally{}
		}
		for task, more := range tasks {
			sum := t[check][task]
			t[check][task] = stats.Tally{Passed: sum.Passed + more.Passed, Scored: sum.Scored + more.Scored}
		}
	}
}
