// Package review finds the tasks that stored runs make suspect: those that may be unfair, and those that tell
// no agent from another.
package review

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// Reason says why a task is suspect.
type Reason string

// The reasons, the gravest first.
const (
	SameTestFails Reason = "same_test_fails"
	NeverBuilds   Reason = "never_builds"
	AllPass       Reason = "all_pass"
)

var reasons = []Reason{SameTestFails, NeverBuilds, AllPass}

// A Suspect is a task that is worth reading again.
type Suspect struct {
	UID    string `json:"task_uid"`
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
	// Runs counts those that show it, and Agents names theirs.
	Runs   int      `json:"runs"`
	Agents []string `json:"agents"`
	// Test is the one that no run passes.
	Test string `json:"test,omitempty"`
	// Example is one of the runs, and Message what the test or the build said in it.
	Example string `json:"example_run_uid"`
	Message string `json:"message,omitempty"`
}

// A Report covers some of the project's tasks.
type Report struct {
	// Reviewed counts the tasks that have enough runs, and TooFewRuns the others.
	Reviewed   int       `json:"reviewed"`
	TooFewRuns int       `json:"too_few_runs"`
	Suspects   []Suspect `json:"suspects"`
}

// Tasks reviews tasks by the runs of every experiment, with their latest grading. Controls do not count, nor do
// runs that a fault ended, or that were made before the task last changed.
func Tasks(ctx context.Context, store *history.Store, tasks []*task.Task) (*Report, error) {
	byTask := map[string][]run{}
	for _, t := range tasks {
		byTask[t.UID()] = nil
	}
	for s, err := range store.Runs.Summaries(ctx, history.Filter{}) {
		if err != nil {
			return nil, err
		}
		if runs, wanted := byTask[s.TaskUID]; wanted && !s.Control && s.State.Scored() {
			byTask[s.TaskUID] = append(runs, run{
				uid: s.UID, digest: s.TaskDigest, agent: s.AgentID, variant: s.VariantUID, passed: s.Passed(),
				attempted: s.State == record.Completed && s.Failure != record.NoChange,
				built:     s.Failure != record.DoesNotBuild,
			})
		}
	}
	report := &Report{}
	for _, t := range tasks {
		runs, err := current(t, byTask[t.UID()])
		if err != nil {
			return nil, err
		}
		if !enough(runs) {
			report.TooFewRuns++
			continue
		}
		report.Reviewed++
		suspect, err := judge(ctx, store, runs)
		if err != nil {
			return nil, err
		}
		if suspect.Reason != "" {
			suspect.UID, suspect.Path = t.UID(), t.Dir
			report.Suspects = append(report.Suspects, suspect)
		}
	}
	slices.SortStableFunc(report.Suspects, func(a, b Suspect) int {
		return slices.Index(reasons, a.Reason) - slices.Index(reasons, b.Reason)
	})
	return report, nil
}

type run struct {
	uid, digest, agent, variant string
	// attempted is false if the agent crashed, ran out of time or changed nothing, which says nothing about the tests.
	passed, attempted, built bool
}

// current keeps the runs of the task as it now is.
func current(t *task.Task, runs []run) ([]run, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	digest, err := t.Digest()
	return slices.DeleteFunc(runs, func(r run) bool { return r.digest != digest }), err
}

// enough reports whether runs that agree say something: it takes two variants, or three runs of one.
func enough(runs []run) bool {
	return len(runs) >= 3 || len(runs) == 2 && runs[0].variant != runs[1].variant
}

func suspectFor(reason Reason, runs []run) Suspect {
	agents := map[string]bool{}
	for _, r := range runs {
		agents[r.agent] = true
	}
	return Suspect{Reason: reason, Runs: len(runs), Agents: slices.Sorted(maps.Keys(agents)), Example: runs[0].uid}
}

// judge gives no reason for a task that is not suspect. It reads whole records only for one that nobody solved.
func judge(ctx context.Context, store *history.Store, runs []run) (Suspect, error) {
	if !slices.ContainsFunc(runs, func(r run) bool { return !r.passed }) {
		return suspectFor(AllPass, runs), nil
	}
	attempts := slices.DeleteFunc(runs, func(r run) bool { return !r.attempted })
	if slices.ContainsFunc(attempts, func(r run) bool { return r.passed }) || !enough(attempts) {
		return Suspect{}, nil
	}
	if slices.ContainsFunc(attempts, func(r run) bool { return r.built }) {
		return sameTest(ctx, store, attempts)
	}
	suspect := suspectFor(NeverBuilds, attempts)
	example, err := store.Runs.Get(ctx, suspect.Example)
	if err == nil && example.Evaluation != nil {
		_, suspect.Message, _ = strings.Cut(example.Evaluation.Details, record.LoadFailure)
	}
	return suspect, err
}

// sameTest looks for a test that no run passes, and that alone keeps enough of them from passing.
func sameTest(ctx context.Context, store *history.Store, attempts []run) (Suspect, error) {
	passed, onlyFailure, messages := map[string]bool{}, map[string][]run{}, map[string]string{}
	for _, r := range attempts {
		stored, err := store.Runs.Get(ctx, r.uid)
		if err != nil {
			return Suspect{}, err
		}
		if stored.Evaluation == nil {
			continue
		}
		var failed []record.TestOutcome
		for _, test := range stored.Evaluation.Tests {
			if test.Status == record.TestPassed {
				passed[test.Name] = true
			} else {
				failed = append(failed, test)
			}
		}
		if test, ok := single(failed); ok && r.built {
			onlyFailure[test.Name], messages[r.uid] = append(onlyFailure[test.Name], r), test.Message
		}
	}
	for _, name := range slices.Sorted(maps.Keys(onlyFailure)) {
		if runs := onlyFailure[name]; !passed[name] && enough(runs) {
			suspect := suspectFor(SameTestFails, runs)
			suspect.Test, suspect.Message = name, messages[suspect.Example]
			return suspect, nil
		}
	}
	return Suspect{}, nil
}

// single returns the one test that failed. A Go test that fails along with its subtest is not a second one.
func single(failed []record.TestOutcome) (record.TestOutcome, bool) {
	if len(failed) == 0 {
		return record.TestOutcome{}, false
	}
	innermost := slices.MaxFunc(failed, func(a, b record.TestOutcome) int { return len(a.Name) - len(b.Name) })
	return innermost, !slices.ContainsFunc(failed, func(test record.TestOutcome) bool {
		return !strings.HasPrefix(innermost.Name+"/", test.Name+"/")
	})
}
