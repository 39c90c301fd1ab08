package testrun

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// isCargoTest recognises "cargo test", which writes no report on a stable toolchain.
func isCargoTest(command []string) bool {
	return len(command) > 1 && command[0] == "cargo" && command[1] == "test"
}

func runCargo(ctx context.Context, t *Shell, command []string, into *Result) (err error) {
	var printed bytes.Buffer
	t.Spec.Limits.Output, t.Spec.Tools = maxReport, append(t.Spec.Tools, "cargo", "rustc")
	// Cargo names each test file on stderr, and its tests report on stdout.
	merged := slices.Concat([]string{"sh", "-c", `exec "$@" 2>&1`, "sh"}, command)
	into.Ended, err = t.Run(ctx, merged, io.MultiWriter(&printed, &t.Log))
	readCargo(printed.String(), into)
	return err
}

var cargoLines = sync.OnceValue(func() (lines struct{ target, test, lineNumber *regexp.Regexp }) {
	lines.target = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(\S+) \(.*\)|(Doc-tests \S+))$`)
	lines.test = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)`)
	lines.lineNumber = regexp.MustCompile(` ?\(line \d+\)$`)
	return lines
})

var cargoStatuses = map[string]record.TestStatus{
	"ok": record.TestPassed, "FAILED": record.TestFailed, "ignored": record.TestSkipped,
}

// readCargo reads what "cargo test" prints. A test's name is its file, and its name there.
func readCargo(printed string, into *Result) {
	lines := cargoLines()
	target, firstError, inFailures := "", "", false
	for line := range strings.Lines(printed) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case into.isFull():
			return
		case line == "failures:": // What the failed tests printed follows, and is not to be believed.
			inFailures = true
		case strings.HasPrefix(line, "test result: "):
			inFailures = false
		case inFailures:
		case strings.HasPrefix(line, "error: could not compile"):
			into.LoadErrors = append(into.LoadErrors, Excerpt(firstError+"\n"+line))
		case strings.HasPrefix(line, "error") && firstError == "":
			firstError = line
		case strings.HasPrefix(line, " "):
			if match := lines.target.FindStringSubmatch(line); match != nil {
				target = match[1] + match[2]
			}
		default:
			if match := lines.test.FindStringSubmatch(line); match != nil {
				// A doc test's line moves with any edit above it.
				name := target + "::" + lines.lineNumber.ReplaceAllString(match[1], "")
				into.add(record.TestOutcome{Name: name, Status: cargoStatuses[match[2]]})
			}
		}
	}
}
