package testrun

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

type jestReport struct {
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []struct {
			Title, Status                   string
			AncestorTitles, FailureMessages []string
		}
	}
}

// readJest reads the output of "jest --json", since Jest needs a plugin to write JUnit XML.
func readJest(data []byte, into *Result) {
	var report jestReport
	if json.Unmarshal(data, &report) != nil {
		return
	}
	for _, file := range report.TestResults {
		if file.Status == "failed" && len(file.AssertionResults) == 0 {
			into.LoadErrors = append(into.LoadErrors, file.Name+": "+Excerpt(file.Message))
		}
		for _, a := range file.AssertionResults {
			if into.isFull() {
				return
			}
			name := strings.Join(slices.Concat([]string{file.Name}, a.AncestorTitles, []string{a.Title}), "::")
			test := record.TestOutcome{Name: name, Status: record.TestSkipped}
			switch a.Status {
			case "passed":
				test.Status = record.TestPassed
			case "failed":
				test.Status, test.Message = record.TestFailed, Excerpt(strings.Join(a.FailureMessages, "\n"))
			}
			into.add(test)
		}
	}
}
