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
		toolchain.Jest:   {"jest", "--ci", "--json", "--outputFile=" + ReportPlaceholder},
		toolchain.NodeTest: {
			"node", "--test", "--test-reporter=junit", "--test-reporter-destination=" + ReportPlaceholder,
		},
		toolchain.Mocha:     {"mocha", "--reporter=xunit", "--reporter-options=output=" + ReportPlaceholder},
		toolchain.BunTest:   {"bun", "test", "--reporter=junit", "--reporter-outfile=" + ReportPlaceholder},
		toolchain.CargoTest: {"cargo", "test", "--no-fail-fast"},
		toolchain.Surefire: {
			"mvn", "--batch-mode", "--quiet", "--offline", "test", "-Dmaven.test.failure.ignore=true",
			"-Dsurefire.failIfNoSpecifiedTests=false",
		},
	}[runner]
}

// SuiteCommand is [ReportingCommand] with the variables and options that the suite's own script has.
func SuiteCommand(suite toolchain.Suite) []string {
	command := ReportingCommand(suite.Runner)
	if command == nil {
		return nil
	}
	if len(suite.Env) > 0 {
		command = slices.Concat([]string{"env"}, suite.Env, command)
	}
	// On two cores Jest would run all files in its own process, where a test sees Jest's arguments, and one that
	// exits takes the whole report with it.
	if suite.Runner == toolchain.Jest && !slices.Contains(suite.Options, "--runInBand") && !slices.Contains(suite.Options, "-i") {
		command = append(command, "--maxWorkers=2")
	}
	return append(command, suite.Options...)
}
