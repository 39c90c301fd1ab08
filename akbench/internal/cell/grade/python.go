package grade

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const scriptResultFile = "evaluator-result.json"

// newScript returns a scorer that leaves the verdict to the task's Python script.
func newScript(ctx context.Context, e *evaluator) (scorer, error) {
	if e.input.Script == "" {
		return nil, e.lacks("script")
	}
	script := e.taskPath(e.input.Script)
	if _, err := os.Stat(script); err != nil {
		return nil, e.start.Task.Errorf("%s cannot read its script: %v", e.ID, err).
			WithHint("give its path from the task's folder")
	}
	// It sees the hidden tests where they lie, and nothing else of the task.
	visible := []string{script}
	if hidden := e.taskPath(e.start.Task.HiddenTests); fspath.IsDir(hidden) {
		visible = append(visible, hidden)
	}
	python := testrun.FirstCommand(e.input.Command, []string{"python"})

	measure := func(ctx context.Context, diff workspace.Diff, conduct *behaviour.Conduct) (result Result, err error) {
		err = e.inCopy([]workspace.Diff{diff}, func(t *testrun.Shell) error {
			if err := showConduct(t, conduct); err != nil {
				return err
			}
			out, err := t.OutDir()
			if err != nil {
				return err
			}
			t.Spec.ReadOnly = append(t.Spec.ReadOnly, visible...)
			ended, err := t.Run(ctx,
				slices.Concat(python, []string{script, "--workspace", t.Spec.Dir, "--out-dir", out}), nil)
			report := testrun.ReadReport(filepath.Join(out, scriptResultFile))
			result = readScriptResult(report, ended)
			if ended.Exceeded != "" && !e.start.Task.HasSolution() {
				result = verdictf(record.VerdictFailed, "the script %s", ended)
			}
			result.stopped = ended.Exceeded != ""
			result.attach("output.txt", t.Log.Bytes())
			result.attach(scriptResultFile, report)
			return err
		})
		return result, err
	}
	return &programScorer{evaluator: e, measure: measure}, e.require(ctx, python)
}

var verdicts = []record.Verdict{
	record.VerdictPassed, record.VerdictPartial, record.VerdictFailed, record.VerdictRegression,
	record.VerdictTimeout, record.VerdictEvaluatorError, record.VerdictInfrastructureError,
}

func readScriptResult(data []byte, ended sandbox.Result) Result {
	var said struct {
		Verdict                        record.Verdict
		Score                          *float64
		Passed, Failed, Skipped, Total int
		Details                        json.RawMessage
	}
	err := json.Unmarshal(data, &said)
	switch {
	case ended.Exceeded == sandbox.TimeLimit:
		return verdictf(record.VerdictTimeout, "the script %s", ended)
	case data == nil:
		return verdictf(record.VerdictEvaluatorError, "the script %s and wrote no %s", ended, scriptResultFile)
	case err != nil:
		return verdictf(record.VerdictEvaluatorError, "%s is invalid: %v", scriptResultFile, err)
	case !slices.Contains(verdicts, said.Verdict):
		return verdictf(record.VerdictEvaluatorError, "%s has the verdict %q, which is not among %v", scriptResultFile,
			testrun.Excerpt(string(said.Verdict)), verdicts)
	case said.Score != nil && (*said.Score < 0 || *said.Score > 1):
		return verdictf(record.VerdictEvaluatorError, "%s has the score %v, which is not from 0 to 1",
			scriptResultFile, *said.Score)
	}
	details := string(said.Details)
	_ = json.Unmarshal(said.Details, &details) // What is not a string stays as JSON.
	result := verdictf(said.Verdict, "%s", testrun.Excerpt(details))
	result.Passed, result.Failed, result.Skipped, result.Total = said.Passed, said.Failed, said.Skipped, said.Total
	if said.Score != nil && !said.Verdict.Broken() {
		result.Score = said.Score
	}
	return result
}
