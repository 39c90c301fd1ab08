package report

import (
	"cmp"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// maxListed bounds the failed runs that are listed of each kind in each arm, so that every filter finds some.
const maxListed = 200

// failedRuns is the runs that did not pass, also those without a result.
type failedRuns struct {
	Listed []failedRun
	Total  int

	counts map[failureKey]int
}

type failureKey struct {
	variant string
	kind    record.FailureKind
}

type failedRun struct {
	mark
	Why string
}

func (f *failedRuns) add(m mark, run history.Run) {
	if run.Passed() {
		return
	}
	if f.counts == nil {
		f.counts = map[failureKey]int{}
	}
	key := failureKey{m.Arm.UID, m.Outcome.Kind}
	f.Total++
	if f.counts[key]++; f.counts[key] <= maxListed {
		f.Listed = append(f.Listed, failedRun{m, output.Clean(output.Clip(reason(run), 200))})
	}
}

// Count returns the failures of a kind in an arm or, for "", in all.
func (f failedRuns) Count(variantUID string, kind record.FailureKind) (total int) {
	for key, n := range f.counts {
		if key.kind == kind && (variantUID == "" || key.variant == variantUID) {
			total += n
		}
	}
	return total
}

// differingTask is a task at which some arm did better than another.
type differingTask struct {
	Task history.Task
	Arms []armRuns
	// Href opens a failure beside a pass.
	Href string

	gap float64
}

func newDifferingTask(g *runGroup, first mark) differingTask {
	arms := g.ByArm()
	for i := range arms {
		arms[i].Runs = nil // which would keep every run in memory
	}
	return differingTask{g.Task, arms, first.Href() + "-pair", g.Pair().gap}
}

func largestFirst(tasks []differingTask) []differingTask {
	slices.SortStableFunc(tasks, func(a, b differingTask) int { return cmp.Compare(b.gap, a.gap) })
	return tasks
}
