package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// LoadAgainst compares each variant of an experiment with itself in an earlier
// round or version, on the tasks that are the same in both.
func LoadAgainst(
	ctx context.Context, store *history.Store, e, earlier *history.Experiment, options Options,
) (*Result, error) {
	shared := sameTasks(e, earlier)
	if err := checkComparable(e, earlier, len(shared)); err != nil {
		return nil, err
	}
	now, err := read(ctx, store, e, Options{})
	if err != nil {
		return nil, err
	}
	then, err := read(ctx, store, earlier, Options{})
	if err != nil {
		return nil, err
	}
	k := cmp.Or(options.K, min(defaultK(e), defaultK(earlier)))
	r, before := now.conclude(k), then.conclude(k)
	// A run that was stopped, by a rule or by hand, was stopped for its results.
	look := onlyLook
	if now.stop != nil || then.stop != nil || now.look(r).unplanned || then.look(before).unplanned {
		look = unplannedLook
	}
	warnings := []string{"The two ran at different times, so whatever else changed in between is part of the difference."}
	if len(shared) < max(len(e.Tasks), len(earlier.Tasks)) {
		warnings = append(warnings,
			fmt.Sprintf("The verdicts use the %s that both have unchanged, and the rates all tasks.",
				output.Count(len(shared), "task")))
	}
	for _, warning := range before.Warnings {
		warnings = append(warnings, earlier.UID+": "+warning)
	}

	var armPairs []armPair
	r.Arms = nil
	for _, a := range now.arms {
		was := then.counterpart(a, len(now.arms))
		if was == nil {
			warnings = append(warnings, fmt.Sprintf("%s has no variant %s.", earlier.UID, a.Label))
			continue
		}
		if !slices.Equal(was.AgentVersions, a.AgentVersions) && len(was.AgentVersions) > 0 && len(a.AgentVersions) > 0 {
			warnings = append(warnings, fmt.Sprintf("The agent of %s went from version %s to %s.", a.Label,
				and(was.AgentVersions), and(a.AgentVersions)))
		}
		r.Arms = append(r.Arms, was.Arm, a.Arm)
		armPairs = append(armPairs, armPair{a, was, func(task string) bool { return shared[task] }})
	}
	if len(armPairs) == 0 {
		return nil, exitcode.New("nothing_to_compare", "%s and %s have no variant of the same label", e.UID, earlier.UID).
			WithHint("compare rounds or versions of one experiment")
	}
	for _, c := range armPairs {
		c.baseline.UID, c.baseline.Label = earlier.UID+"/"+c.baseline.UID, c.baseline.Label+" in "+earlier.UID
		c.baseline.Baseline, c.variant.Baseline = true, false
	}
	r.Against, r.Stop, r.Lifts, r.Warnings = earlier.UID, nil, nil, append(warnings, r.Warnings...)
	r.Effects, r.Parts = []MainEffect{}, nil
	r.Comparisons = judge{look, options.Margins, len(armPairs)}.compare(armPairs)
	r.Answer = r.answer()
	return r, nil
}

// counterpart returns the arm with a's label. Where each experiment has only one, its label may have changed.
func (d *data) counterpart(a *arm, among int) *arm {
	for _, other := range d.arms {
		if other.Label == a.Label || among == 1 && len(d.arms) == 1 {
			return other
		}
	}
	return nil
}

// sameTasks returns the uids of the tasks that have the same content and code in both experiments.
func sameTasks(a, b *history.Experiment) map[string]bool {
	digests, same := map[string]string{}, map[string]bool{}
	for _, t := range a.Tasks {
		digests[t.UID] = t.Digest + t.SourceDigest
	}
	for _, t := range b.Tasks {
		if digests[t.UID] == t.Digest+t.SourceDigest {
			same[t.UID] = true
		}
	}
	return same
}

func checkComparable(e, earlier *history.Experiment, sharedTasks int) error {
	chose := func(by, of *history.Experiment) bool {
		return of.Chosen != nil && slices.Contains(of.Chosen.By, by.UID)
	}
	switch {
	case e.UID == earlier.UID:
		return exitcode.Usage("%s cannot be compared with itself", e.UID).
			WithHint(`name a round or version from "akbench history experiments", or give --against previous`)
	case e.Type == history.Standalone || earlier.Type == history.Standalone:
		return exitcode.New("experiment_standalone", "standalone runs have no rounds").
			WithHint("name two planned experiments")
	case chose(earlier, e) || chose(e, earlier):
		return exitcode.New("tasks_chosen",
			"the runs of one of %s and %s chose the other's tasks, so they are no fair data",
			e.UID, earlier.UID).WithHint(`start a round to compare with, with "akbench experiment run --again"`)
	case sharedTasks == 0:
		return exitcode.New("nothing_to_compare", "no task is the same in %s and %s", e.UID, earlier.UID).
			WithHint("compare rounds or versions of one experiment")
	}
	return nil
}
