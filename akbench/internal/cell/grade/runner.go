package grade

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A runner runs tests and reads their report.
type runner interface {
	// command is how the runner is started, as far as that is the same each time.
	command() []string
	// run runs the tests among files, which are paths from the working folder.
	run(ctx context.Context, t *trial, files []string, into *TestRun) error
}

// A TestRun is what one run of a task's tests reported.
type TestRun struct {
	Tests []record.TestOutcome
	// LoadErrors explains each package or file whose tests could not start.
	LoadErrors []string
	// Ended is how the test command ended.
	Ended sandbox.Result
	Log   []byte

	report []byte
	byName map[string]int // into Tests
	seen   map[string]int // how often each name was reported
	named  int            // bytes in the names of Tests
}

// add records a test. Namesakes are numbered, so that one cannot stand for another.
func (r *TestRun) add(test record.TestOutcome) {
	if r.isFull() {
		return
	}
	if r.byName == nil {
		r.byName, r.seen = map[string]int{}, map[string]int{}
	}
	if r.seen[test.Name]++; r.seen[test.Name] > 1 {
		test.Name += " #" + strconv.Itoa(r.seen[test.Name])
	}
	r.byName[test.Name] = len(r.Tests)
	r.Tests = append(r.Tests, test)
	if r.named += len(test.Name); r.isFull() {
		r.LoadErrors = append(r.LoadErrors, "the names of the tests pass the limit of "+textfile.Size(maxReport))
	}
}

// isFull bounds a report in which every test repeats the long name of its suite.
func (r *TestRun) isFull() bool { return r.named > maxReport }

// Outcome returns what was reported of a test, which may be that it is missing.
func (r *TestRun) Outcome(name string) record.TestOutcome {
	if i, ok := r.byName[name]; ok {
		return r.Tests[i]
	}
	return record.TestOutcome{Name: name, Status: record.TestMissing}
}

// Passed reports whether the test was reported as passing.
func (r *TestRun) Passed(name string) bool { return r.Outcome(name).Status == record.TestPassed }

func (r *TestRun) reported(name string) bool {
	_, ok := r.byName[name]
	return ok
}

// Names returns the tests that ended with the given status.
func (r *TestRun) Names(status record.TestStatus) (names []string) {
	for _, test := range r.Tests {
		if test.Status == status {
			names = append(names, test.Name)
		}
	}
	return names
}

// Trouble says why the run as a whole went wrong, or is empty.
func (r *TestRun) Trouble() string {
	switch {
	case r.Ended.Exceeded != "":
		return "the tests " + r.Ended.String()
	case len(r.LoadErrors) > 0:
		return "the tests do not compile or load: " + r.LoadErrors[0]
	case len(r.Tests) == 0:
		return strings.TrimSuffix("no test was reported, and the command "+r.Ended.String()+": "+lastWords(r.Log), ": ")
	}
	return ""
}

// statuses returns the status of every reported test.
func (r *TestRun) statuses() map[string]record.TestStatus {
	statuses := make(map[string]record.TestStatus, len(r.Tests))
	for _, test := range r.Tests {
		statuses[test.Name] = test.Status
	}
	return statuses
}

// runTests runs the tests in a fresh copy with the changes applied. A limit
// above 0 shortens the evaluator's.
func (e *evaluator) runTests(
	ctx context.Context, r runner, limit time.Duration, changes ...workspace.Diff,
) (*TestRun, error) {
	run := new(TestRun)
	return run, e.inCopy(changes, func(t *trial) error {
		if limit > 0 {
			t.spec.Limits.Time = min(t.spec.Limits.Time, limit)
		}
		err := r.run(ctx, t, e.filesAfter(changes), run)
		run.Log = t.log.bytes()
		return err
	})
}

// filesAfter lists the files in the working folder once the changes are applied.
func (e *evaluator) filesAfter(changes []workspace.Diff) (files []string) {
	present := map[string]bool{}
	for _, name := range e.start.Paths() {
		present[name] = true
	}
	for _, c := range slices.Concat(changes...) {
		present[c.Path] = c.New != nil
	}
	for name, there := range present {
		if name, inside := fromWorkDir(e.start, name); there && inside {
			files = append(files, path.Clean(name))
		}
	}
	slices.Sort(files)
	return files
}
