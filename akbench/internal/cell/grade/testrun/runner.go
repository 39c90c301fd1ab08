// Package testrun starts test runners in a copy of a task, and reads what they report. It judges nothing.
package testrun

import "context"

// A Runner runs tests and reads their report.
type Runner interface {
	// Command is how the runner is started, as far as that is the same each time.
	Command() []string
	// HiddenFolder is where the hidden tests go, from the working folder, or "" if they lie among the others.
	HiddenFolder() string
	// NameParts splits a reported name into pieces, of which one is as the test was declared.
	NameParts(name string) []string
	// Run runs the tests among files, which are paths from the working folder.
	Run(ctx context.Context, t *Shell, files []string, into *Result) error
}

// FirstCommand returns the first that is not empty.
func FirstCommand(commands ...[]string) []string {
	for _, command := range commands {
		if len(command) > 0 {
			return command
		}
	}
	return nil
}
