package agents

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func runReference(job Job) (transcript.Result, error) {
	if job.Solve == nil {
		return transcript.Result{}, exitcode.New("no_solution",
			"the reference agent applies a task's solution, and there is none").
			WithHint("run it on a task that has a mutation or solution: {patch: FILE}")
	}
	return transcript.Result{Status: transcript.Completed, FinalMessage: "Applied the task's solution."}, job.Solve()
}

// runFake acts out one way for a run to end, for trying akbench itself. It solves nothing.
func runFake(ctx context.Context, job Job, parameters Parameters) (transcript.Result, error) {
	result := transcript.Result{
		Status: transcript.Completed, ExitCode: new(0), ToolCalls: map[string]int{},
		SessionID: strings.Replace(record.NewUID(), "run", "fake", 1),
	}
	if parameters["report_usage"] != false {
		result.Usage = &transcript.Usage{Input: 11, Output: 7}
	}
	switch behaviour := parameters.text("behaviour"); behaviour {
	case "", "complete":
		const name = "AKBENCH_FAKE_RUN.txt"
		result.FinalMessage = "Wrote " + name + "."
		return result, os.WriteFile(filepath.Join(job.Sandbox.Dir, name),
			[]byte("Written by akbench's fake agent.\n"), 0o644)
	case "noop":
		result.FinalMessage = "Changed nothing."
	case "hang":
		<-ctx.Done()
		result.Status, result.ExitCode = transcript.Timeout, nil
	case "fail":
		result.Status, result.Error, result.ExitCode = transcript.Failed, "the fake agent was told to fail", new(1)
	case "infrastructure_error":
		result.Status, result.Error, result.ExitCode = transcript.InfrastructureError, "the fake agent was told to "+
			"report a provider's fault", new(1)
	default:
		return result, fmt.Errorf("the fake agent has no behaviour %q", behaviour)
	}
	return result, nil
}
