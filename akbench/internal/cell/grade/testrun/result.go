package testrun

import (
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A Result is what one run of a task's tests reported.
type Result struct {
	Tests []record.TestOutcome
	// LoadErrors explains each package or file whose tests could not start.
	LoadErrors []string
	// Ended is how the test command ended.
	Ended sandbox.Result
	Log   []byte
	// JUnit is the first report, if that was XML.
	JUnit []byte

	byName map[string]int // into Tests
	seen   map[string]int // how often each name was reported
	named  int            // bytes in the names of Tests
}

// add records a test. Namesakes are numbered, so that one cannot stand for another.
func (r *Result) add(test record.TestOutcome) {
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
func (r *Result) isFull() bool { return r.named > maxReport }

// Outcome returns what was reported of a test, which may be that it is missing.
func (r *Result) Outcome(name string) record.TestOutcome {
	if i, ok := r.byName[name]; ok {
		return r.Tests[i]
	}
	return record.TestOutcome{Name: name, Status: record.TestMissing}
}

// Passed reports whether the test was reported as passing.
func (r *Result) Passed(name string) bool { return r.Outcome(name).Status == record.TestPassed }

// Reported reports whether the run names the test at all.
func (r *Result) Reported(name string) bool {
	_, ok := r.byName[name]
	return ok
}

// Names returns the tests that ended with the given status.
func (r *Result) Names(status record.TestStatus) (names []string) {
	for _, test := range r.Tests {
		if test.Status == status {
			names = append(names, test.Name)
		}
	}
	return names
}

// Problem says why the run as a whole went wrong, or is empty.
func (r *Result) Problem() string {
	switch {
	case r.Ended.Exceeded != "":
		return "the tests " + r.Ended.String()
	case len(r.LoadErrors) > 0:
		return record.LoadFailure + r.LoadErrors[0]
	case len(r.Tests) == 0:
		return strings.TrimSuffix("no test was reported, and the command "+r.Ended.String()+": "+LastLines(r.Log), ": ")
	}
	return ""
}

// Statuses returns the status of every reported test.
func (r *Result) Statuses() map[string]record.TestStatus {
	statuses := make(map[string]record.TestStatus, len(r.Tests))
	for _, test := range r.Tests {
		statuses[test.Name] = test.Status
	}
	return statuses
}
