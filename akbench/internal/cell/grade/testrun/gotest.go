package testrun

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// GoTest runs "go test". A test's name is its package, a dot, and its name there.
type GoTest struct{ Given []string }

// Command implements Runner.
func (g GoTest) Command() []string {
	command := FirstCommand(g.Given, []string{"go", "test", "./..."})
	if len(command) < 2 || command[0] != "go" || command[1] != "test" {
		return command // It must print what "go test -json" prints.
	}
	// The sandbox keeps the time, and what vet dislikes is no failed test.
	return slices.Concat(command[:2], []string{"-json", "-count=1", "-vet=off", "-timeout=0"}, command[2:])
}

// HiddenFolder implements Runner.
func (GoTest) HiddenFolder() string { return "" }

// NameParts implements Runner.
func (GoTest) NameParts(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '/' })
}

// Run implements Runner.
func (g GoTest) Run(ctx context.Context, t *Shell, _ []string, into *Result) (err error) {
	var events bytes.Buffer
	t.Spec.Limits.Output = maxReport
	into.Ended, err = t.Run(ctx, g.Command(), &events)
	readGoEvents(events.Bytes(), into, &t.Log)
	return err
}

type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

// readGoEvents reads the output of "go test -json", and writes it to log as text.
func readGoEvents(events []byte, into *Result, log io.Writer) {
	output := map[string][]byte{} // of each test that is running, and each build
	var running []string
	for line := range bytes.Lines(events) {
		var e goEvent
		if json.Unmarshal(line, &e) != nil {
			e.Output = string(line)
		}
		_, _ = io.WriteString(log, e.Output) // The log is in memory.
		name := e.Package + "." + e.Test
		switch {
		case e.Action == "build-output":
			output[e.ImportPath] = appendOutput(output[e.ImportPath], e.Output)
		case e.Test == "" && e.FailedBuild != "":
			into.LoadErrors = append(into.LoadErrors, Excerpt(string(output[e.FailedBuild])))
		case e.Test == "" && isOldBuildFailure(e.Output):
			into.LoadErrors = append(into.LoadErrors, Excerpt(e.Output))
		case e.Test == "":
		case e.Action == "run":
			running, output[name] = append(running, name), []byte{}
		case e.Action == "output" && output[name] != nil:
			output[name] = appendOutput(output[name], e.Output)
		case goStatuses[e.Action] != "":
			test := record.TestOutcome{Name: name, Status: goStatuses[e.Action]}
			if test.Status != record.TestPassed {
				test.Message = Excerpt(string(output[name]))
			}
			into.add(test)
			delete(output, name)
		}
	}
	for _, name := range running {
		if text, unfinished := output[name]; unfinished {
			into.add(record.TestOutcome{
				Name: name, Status: record.TestMissing, Message: Excerpt("it did not finish\n" + string(text)),
			})
		}
	}
	slices.SortStableFunc(into.LoadErrors, func(a, b string) int { return len(b) - len(a) }) // The fullest is shown.
}

var goStatuses = map[string]record.TestStatus{
	"pass": record.TestPassed, "fail": record.TestFailed, "skip": record.TestSkipped,
}

// isOldBuildFailure recognises how Go before 1.24 reports one.
func isOldBuildFailure(line string) bool {
	return strings.HasSuffix(line, "[build failed]\n") || strings.HasSuffix(line, "[setup failed]\n")
}

// appendOutput keeps the start of a test's output, without the runner's own lines.
func appendOutput(kept []byte, line string) []byte {
	if text := strings.TrimSpace(line); len(kept) > 1024 || strings.HasPrefix(text, "=== ") ||
		strings.HasPrefix(text, "--- ") {
		return kept
	}
	return append(kept, line...)
}
