package agents

import (
	"context"
	"fmt"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// runInProcess gives the adapters that start no program their turns and their deadline.
func (a *Instance) runInProcess(ctx context.Context, job Job) (whole transcript.Result, err error) {
	limited, limit := ctx, job.Sandbox.Limits.Time
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	prompts := append([]string{job.Prompt}, job.FollowUps...)
	for i, prompt := range prompts {
		var turn transcript.Result
		turn, err = a.turnInProcess(limited, job, whole, prompt)
		switch {
		case ctx.Err() != nil:
			turn.Status, turn.Error = transcript.Cancelled, "the run was cancelled"
		case limited.Err() != nil && turn.Status != transcript.Completed:
			turn.Status, turn.Error = transcript.Timeout, fmt.Sprintf("the agent did not finish in %s", limit)
		}
		turn.Error = transcript.DuringTurn(turn.Error, i+1, len(prompts))
		if whole = whole.Then(turn, false); err != nil || turn.Status != transcript.Completed {
			break
		}
		if job.Solve != nil {
			job.Solve = func() error { return nil } // the solution is that of all turns
		}
	}
	return whole, err
}

// turnInProcess gives one turn its clock and trajectory.
func (a *Instance) turnInProcess(
	ctx context.Context, job Job, earlier transcript.Result, prompt string,
) (result transcript.Result, err error) {
	started := time.Now().UTC()
	switch a.Descriptor.Adapter {
	case descriptor.HTTPAdapter:
		job.Prompt = earlier.Recap(prompt) // each task is a session of its own
		result = a.service().run(ctx, job, a.Parameters)
	case descriptor.FakeAdapter:
		result, err = runFake(ctx, job, a.Parameters)
	case descriptor.ReferenceAdapter:
		result, err = runReference(job)
	default:
		result = transcript.Result{Status: transcript.Completed, FinalMessage: "Changed nothing."}
	}
	result.StartedAt, result.FinishedAt = started, time.Now().UTC()
	result.Steps = []transcript.Step{{Kind: transcript.StepPrompt, At: started, Text: prompt}}
	if result.FinalMessage != "" {
		last := transcript.Step{Kind: transcript.StepMessage, At: result.FinishedAt, Text: result.FinalMessage}
		if result.Steps = append(result.Steps, last); job.OnStep != nil {
			job.OnStep(last)
		}
	}
	return result, err
}
