package verifier

import (
	"encoding/json"
	"maps"
	"path"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// maxTests bounds what one verifier adds to a record.
const maxTests = 10_000

// Tests returns the tests in the verifier's CTRF reports. They explain a reward and never decide it, so a report that
// cannot be read is passed over.
func Tests(files map[string][]byte) (tests []record.TestOutcome) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		var report struct {
			Results struct {
				Tests []struct{ Name, Status, Message string }
			}
		}
		if isReport, _ := path.Match("*ctrf*.json", name); !isReport || json.Unmarshal(files[name], &report) != nil {
			continue
		}
		for _, test := range report.Results.Tests {
			outcome := record.TestOutcome{Name: output.Clip(test.Name, 500), Status: record.TestSkipped}
			switch test.Status {
			case "passed":
				outcome.Status = record.TestPassed
			case "failed":
				outcome.Status, outcome.Message = record.TestFailed, output.Clip(test.Message, 500)
			}
			tests = append(tests, outcome)
		}
	}
	return tests[:min(len(tests), maxTests)]
}
