package grade

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/verifier"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// logged scores by the tests that a verifier prints, as SWE-bench does.
type logged struct{ *task.TestLog }

func newLogged(_ context.Context, e *evaluator) (scorer, error) {
	switch {
	case e.input.TestLog == nil:
		return nil, e.lacks("test_log")
	case len(e.start.Task.Steps) > 0:
		return nil, task.ErrInvalid.New("%s reads one verifier, and the task has steps", e.ID).
			WithHint("grade it with reward_evaluator")
	}
	return logged{e.input.TestLog}, e.needsImage()
}

func (l logged) grade(_ context.Context, s submission) (Result, error) {
	if len(s.verified) == 0 {
		return noVerifier(), nil
	}
	result := cutShort(s.verified[0])
	if result.Verdict == "" {
		result = l.judge(s.verified[0])
	}
	result.attachVerifiers(s.verified)
	return result, nil
}

func (l logged) judge(v containers.Verification) Result {
	log := verifier.ReadLog(l.Format, v.Output)
	if !log.Complete {
		return verdictf(record.VerdictEvaluatorError, "the verifier %s before the end of its tests: %s", v.Ended,
			testrun.LastLines(v.Output))
	}
	var tests []record.TestOutcome
	var unfixed, broken []string
	reported := false
	for i, id := range slices.Concat(l.FailToPass, l.PassToPass) {
		test := record.TestOutcome{Name: id, Status: log.Status(id)}
		switch isNew := i < len(l.FailToPass); {
		case test.Status == record.TestPassed:
		case isNew:
			unfixed = append(unfixed, id)
		case test.Status != record.TestSkipped:
			broken, test.Regressed = append(broken, id), true
		}
		tests, reported = append(tests, test), reported || test.Status != record.TestMissing
	}
	var result Result
	switch line, fatal := verifier.FailedInstall(v.Output, reported); {
	case fatal:
		return failedInstall(v, line)
	case !reported:
		result = verdictf(record.VerdictFailed, "none of the required tests ran: %s", testrun.LastLines(v.Output))
	case len(broken) > 0:
		result = verdictf(record.VerdictRegression, "%s that passed before did not: %s",
			output.Count(len(broken), "test"), listOf(broken))
	case len(unfixed) > 0:
		result = verdictf(record.VerdictFailed, "%s did not pass: %s", output.Count(len(unfixed), "test"), listOf(unfixed))
	case log.Contradicted():
		result = verdictf(record.VerdictFailed, "the log shows no failure, yet the tests exited with status %d",
			log.ExitCode)
	default:
		result = verdictf(record.VerdictPassed, "all %s hold", output.Count(len(tests), "required test"))
	}
	result.tally(tests)
	return result
}
