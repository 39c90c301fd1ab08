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

// taskResult is how each arm did at a task.
type taskResult struct {
	Task history.Task
	Arms []armRuns
	// Href opens a failure beside a pass.
	Href string

	gap float64
}

// taskResults sums up each task's groups, which come together.
type taskResults []*taskResult

func (all *taskResults) add(g *runGroup, marks []mark) {
	arms := g.ByArm()
	if n := len(*all); n == 0 || (*all)[n-1].Task.UID != g.Task.UID {
		*all = append(*all, &taskResult{Task: g.Task, Arms: make([]armRuns, len(arms)), Href: marks[0].Href()})
	}
	task := (*all)[len(*all)-1]
	for i, arm := range arms {
		sum := &task.Arms[i] // without the runs, which would then all stay in memory
		sum.armView = arm.armView
		sum.Tally.Passed, sum.Tally.Scored = sum.Tally.Passed+arm.Tally.Passed, sum.Tally.Scored+arm.Tally.Scored
	}
	if pair := g.Pair(); pair != nil {
		task.Href = marks[pair.First].Href() + "-pair"
	}
	_, _, task.gap = extremes(task.Arms)
}

// differing returns the tasks on which the arms differ, the largest gap first.
func (all *taskResults) differing() []*taskResult {
	tasks := slices.DeleteFunc(*all, func(t *taskResult) bool { return t.gap == 0 })
	slices.SortStableFunc(tasks, func(a, b *taskResult) int { return cmp.Compare(b.gap, a.gap) })
	return tasks
}
