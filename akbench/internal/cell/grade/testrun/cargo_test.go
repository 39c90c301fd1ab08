package testrun

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

const cargoOutput = `     Running unittests src/lib.rs (target/debug/deps/calc-1f)
test a::panics - should panic ... ok
test a::slow ... ignored, too slow
test result: ok. 1 passed
     Running tests/sum.rs (target/debug/deps/sum-2e)
test adds ... FAILED

failures:

---- adds stdout ----
test printed ... ok
test result: FAILED. 0 passed
   Doc-tests calc
test src/lib.rs - sum (line 12) ... ok
`

func TestCargoOutputNamesTestsByTheirFile(t *testing.T) {
	var run Result
	readCargo(cargoOutput, &run)
	if diff := cmp.Diff(map[string]record.TestStatus{
		"src/lib.rs::a::panics": record.TestPassed, "src/lib.rs::a::slow": record.TestSkipped,
		"tests/sum.rs::adds": record.TestFailed, "Doc-tests calc::src/lib.rs - sum": record.TestPassed,
	}, run.Statuses()); diff != "" {
		t.Error(diff)
	}
}

func FuzzCargoOutput(f *testing.F) {
	f.Add(cargoOutput)
	f.Fuzz(func(t *testing.T, printed string) {
		var run Result
		readCargo(printed, &run)
		for _, test := range run.Tests {
			if test.Status == "" {
				t.Errorf("%q has no status", test.Name)
			}
		}
	})
}
