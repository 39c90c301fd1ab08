package testrun

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Forgiving returns the result as it would be if the named tests had passed.
func (r *Result) Forgiving(names []string) *Result {
	if len(names) == 0 {
		return r
	}
	forgiven := &Result{LoadErrors: r.LoadErrors, Ended: r.Ended, Log: r.Log, JUnit: r.JUnit}
	for _, test := range r.Tests {
		if !slices.Contains(names, test.Name) {
			forgiven.add(test)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		forgiven.add(record.TestOutcome{Name: name, Status: record.TestPassed})
	}
	return forgiven
}
