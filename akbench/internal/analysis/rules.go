package analysis

import (
	"context"
	"fmt"
	"maps"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// rulesUsed says which versions of the grading rules decided an arm's results.
// A timeout or a crash is a failure under all of them.
type rulesUsed struct {
	// graded counts results by the version.
	graded map[int]int
	// failedEarlier lists the runs that failed ungraded, under earlier rules.
	failedEarlier []history.Summary
	// refused counts those of them whose work was finished, but was not taken.
	refused int
}

func (r *rulesUsed) add(run history.Summary) {
	switch {
	case run.State == record.Completed:
		r.graded[run.GradingRules]++
	case run.State == record.Failed && run.GradingRules < record.GradingRules:
		r.failedEarlier = append(r.failedEarlier, run)
	}
}

// readUngraded finds the failures that earlier rules decided without grading.
func (d *data) readUngraded(ctx context.Context, store *history.Store) error {
	for _, a := range d.arms {
		for _, summary := range a.rules.failedEarlier {
			run, err := store.Runs.Get(ctx, summary.UID)
			if err != nil {
				return err
			}
			if run.AgentStatus == transcript.Completed {
				a.rules.graded[summary.GradingRules]++
				a.rules.refused++
			}
		}
	}
	return nil
}

// mixedRules is a doubt about a comparison of results that were not decided alike.
func mixedRules(a, b *arm) string {
	versions := maps.Clone(a.rules.graded)
	maps.Copy(versions, b.rules.graded)
	if len(versions) > 1 {
		return "the runs were graded by different versions of the grading rules"
	}
	return ""
}

func (d *data) rulesWarnings() (warnings []string) {
	var earlier, current, refused, crashed int
	for _, a := range d.arms {
		for version, runs := range a.rules.graded {
			if version < record.GradingRules {
				earlier += runs
			} else {
				current += runs
			}
		}
		refused, crashed = refused+a.rules.refused, crashed+len(a.rules.failedEarlier)-a.rules.refused
	}
	warn := func(runs int, format string, args ...any) {
		if runs > 0 {
			warnings = append(warnings,
				"Earlier grading rules "+fmt.Sprintf(format, append([]any{output.Count(runs, "run")}, args...)...))
		}
	}
	if d.experiment.Type == history.Standalone {
		warn(earlier, "decided %s. Standalone runs cannot be regraded, so file new ones under another name.")
		return warnings
	}
	warn(earlier-refused,
		`decided %s. "akbench experiment regrade %s" applies the present ones, or says why it cannot.`, d.experiment.UID)
	warn(refused,
		"failed %s without keeping the work, which so cannot be regraded. Raise the experiment's version to "+
			"start afresh.")
	if current > 0 {
		warn(crashed, "counted %s as crashed, and took some faults of a provider for crashes.")
	}
	return warnings
}
