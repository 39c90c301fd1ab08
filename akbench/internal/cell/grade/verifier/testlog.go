package verifier

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// A Log holds the tests that a runner printed, under the names that SWE-bench gives them.
type Log struct {
	statuses map[string]record.TestStatus
	// Complete is set if the script got to the end of its tests, and ExitCode is then the runner's.
	Complete bool
	ExitCode int
}

var colour = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[\d;]*m|\r`) })

// ReadLog reads the tests between the marks of an evaluation script.
func ReadLog(format task.LogFormat, printed []byte) Log {
	log := Log{statuses: map[string]record.TestStatus{}}
	_, text, started := strings.Cut(colour().ReplaceAllString(string(printed), ""), task.LogStart+"\n")
	// The last mark counts, since the code under test prints before it.
	end := strings.LastIndex(text, task.LogEnd)
	if !started || end < 0 {
		return log
	}
	code, _, _ := strings.Cut(text[end+len(task.LogEnd):], "\n")
	var err error
	log.ExitCode, err = strconv.Atoi(strings.TrimSpace(code))
	log.Complete = err == nil
	lines := strings.Split(text[:end], "\n")
	switch format {
	case task.PytestLog:
		log.readPytest(lines)
	case task.UnittestLog:
		log.readUnittest(lines)
	case task.SympyLog:
		log.readSympy(lines)
	}
	return log
}

// readPytest reads the summary of -rA, and the lines of -v.
func (l Log) readPytest(lines []string) {
	statuses := map[string]record.TestStatus{
		"PASSED": record.TestPassed, "XFAIL": record.TestPassed, "SKIPPED": record.TestSkipped,
		"FAILED": record.TestFailed, "ERROR": record.TestFailed,
	}
	// Matplotlib's ids were recorded while its buttons printed as numbers.
	buttons := strings.NewReplacer("MouseButton.LEFT", "1", "MouseButton.RIGHT", "3")
	for _, line := range lines {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		status, name := statuses[words[0]], strings.Join(words[1:], " ")
		if last := len(words) - 1; status == "" && statuses[words[last]] != "" {
			status, name = statuses[words[last]], strings.Join(words[:last], " ")
		} else if status == "" {
			status, name = statuses[words[1]], words[0]
		}
		if status == "" {
			continue
		}
		// An id may end at the first space or at the message, and some hold only the last part of a path.
		first, _, _ := strings.Cut(name, " ")
		withoutMessage, _, _ := strings.Cut(name, " - ")
		for _, id := range []string{name, withoutMessage, first, buttons.Replace(first)} {
			l.statuses[id] = status
		}
		if test, parameter, ok := strings.Cut(first, "[/"); ok {
			l.statuses[test+"[/"+path.Base(parameter)] = status
		}
	}
}

// readUnittest reads "NAME ... ok". What a test prints comes between the two.
func (l Log) readUnittest(lines []string) {
	var running string
	for _, line := range lines {
		result := strings.TrimSpace(line)
		if name, _, ok := strings.Cut(result+" ", " ... "); ok {
			running = name
			// After a failed subtest, the next test's name follows on the same line.
			if parts := strings.Split(result, " ... "); len(parts) > 1 {
				result = strings.TrimSpace(parts[len(parts)-1])
				if len(parts) > 2 {
					running = strings.Join(parts[:len(parts)-1], " ... ")
				}
			}
		}
		var status record.TestStatus
		switch {
		case strings.EqualFold(result, "ok"), result == "expected failure":
			status = record.TestPassed
		case strings.HasPrefix(result, "skipped"):
			status = record.TestSkipped
		case result == "FAIL", result == "ERROR":
			status = record.TestFailed
		}
		if status != "" && running != "" {
			l.statuses[running], running = status, ""
		}
		if word, name, _ := strings.Cut(line, ": "); word == "FAIL" || word == "ERROR" {
			l.statuses[name] = record.TestFailed
		}
	}
}

// readSympy reads "test_name ok".
func (l Log) readSympy(lines []string) {
	statuses := map[string]record.TestStatus{"ok": record.TestPassed, "F": record.TestFailed, "E": record.TestFailed}
	for _, line := range lines {
		// The last test of a file has the file's result after its own.
		words := strings.Fields(strings.NewReplacer("[OK]", "", "[FAIL]", "").Replace(line))
		if len(words) > 1 && strings.HasPrefix(words[0], "test_") && statuses[words[len(words)-1]] != "" {
			l.statuses[words[0]] = statuses[words[len(words)-1]]
		}
	}
}

// Status returns how a test ended. An id that was cut off inside its brackets stands for all that begin so.
func (l Log) Status(id string) record.TestStatus {
	if status, ok := l.statuses[id]; ok {
		return status
	}
	status := record.TestMissing
	if strings.Count(id, "[") <= strings.Count(id, "]") {
		return status
	}
	for name, other := range l.statuses {
		if !strings.HasPrefix(name, id) {
			continue
		}
		if status != record.TestMissing && status != other {
			return record.TestFailed
		}
		status = other
	}
	return status
}

// Contradicted reports whether the runner failed although the log shows no failure, as when the code under test
// prints results of its own.
func (l Log) Contradicted() bool {
	for _, status := range l.statuses {
		if status == record.TestFailed {
			return false
		}
	}
	return l.ExitCode != 0
}
