package testrun

import (
	"slices"

	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// ReportingCommand returns the command with which a runner reports. Test files may follow it. It is nil
// for a runner that is not recognised, and for Go's, which [GoTest] starts.
func ReportingCommand(runner toolchain.TestRunner) []string {
	return map[toolchain.TestRunner][]string{
		toolchain.Pytest: slices.Concat([]string{"python3", "-m", "pytest"}, PytestOptions),
		toolchain.Vitest: {"vitest", "run", "--reporter=junit", "--outputFile=" + ReportPlaceholder},
		toolchain.Jest:   {"jest", "--ci", "--runInBand", "--json", "--outputFile=" + ReportPlaceholder},
		toolchain.NodeTest: {
			"node", "--test", "--test-reporter=junit", "--test-reporter-destination=" + ReportPlaceholder,
		},
	}[runner]
}
