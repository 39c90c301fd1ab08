package cell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

// A course takes the container of a task that lives in its image through the task's steps.
type course struct {
	*try
	session *containers.Session
	// ahead holds the steps that have not begun.
	ahead []task.Step
	// current is what the agent is to do in the step that has begun.
	current  agents.Step
	verified []containers.Verification
	// ended is set once no step is left to verify, and fault if that is akbench's or the engine's doing.
	ended bool
	fault error
	// paused is the time between the steps, which is not the agent's.
	paused time.Duration
}

// begin starts the task's container with the plugins' files in it, and readies it for the first step.
func (a *try) begin(ctx context.Context, area *workArea) (*course, error) {
	box := a.box.(*container.Box).With(func(c *container.Config) {
		if a.run.Network == record.NetworkOpen {
			c.Network = sandbox.OpenNetwork
		}
	})
	session, err := a.images.Given(a.spec.TaskVariables).Open(ctx, box, a.spec.Resources.Limits(0))
	if err != nil {
		return nil, err
	}
	steps := a.spec.Task.AllSteps()
	c := &course{try: a, session: session, ahead: steps[1:]}
	if err = session.Withhold(ctx, a.layout.Withheld); err == nil {
		err = session.Apply(ctx, a.layout.Changes, area.Workspace)
	}
	if err == nil {
		err = c.beginStep(ctx, steps[0])
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// close does not spoil a result with a failure: the next run removes what is left.
func (c *course) close() {
	if err := c.session.Close(); err != nil {
		slog.Warn("a container could not be removed", "run", c.run.UID, "error", err)
	}
}

func (c *course) beginStep(ctx context.Context, step task.Step) (err error) {
	c.current = agents.Step{Prompt: c.spec.Prompt, Limit: step.Timeout(c.spec.Timeout)}
	if c.spec.Timeout != cmp.Or(c.spec.Task.Timeout(), DefaultTimeout) {
		c.current.Limit = min(c.current.Limit, c.spec.Timeout) // The user has set it.
	}
	if step.Prompt != "" {
		if c.current.Prompt, err = c.spec.Task.PromptOf(step); err != nil {
			return err
		}
	}
	return c.session.Begin(ctx, step)
}

// workInImage is work for a task that lives in its image. As in Harbor, what an agent leaves is verified even if it
// crashed or ran out of time, and a pass stands.
func (a *try) workInImage(ctx context.Context, area *workArea, w *watch) error {
	began := time.Now()
	c, err := a.begin(ctx, area)
	if err != nil {
		return err
	}
	defer c.close()
	a.run.Timings.SetupSeconds += time.Since(began).Seconds()

	a.enter(record.Executing, "")
	job := a.job(area, w)
	job.Prompt, job.Sandbox.Limits.Time = c.current.Prompt, c.current.Limit
	job.Next = func(last transcript.Result) *agents.Step { return c.next(ctx, last) }
	var solving rawLog
	job.Solve = func() error { return c.session.Solve(ctx, c.current.Limit, &solving) }
	result, err := a.runAgent(ctx, c.session.Sandbox(), job)
	if a.run.Control {
		a.files[record.StdoutFile] = solving.bytes()
	}
	if err := errors.Join(err, c.fault); err != nil {
		return err
	}
	a.run.Timings.AgentSeconds -= c.paused.Seconds()

	a.enter(record.Collecting, "")
	w.plugins.Home(area.Home)
	a.run.Plugins = append(a.run.Plugins, w.plugins.Evidence(result.Result, w.fromDryRun)...)
	stopped := outcome{record.State(result.Status), result.Error}
	halted := result.Meter != nil && result.Meter.Halt != nil
	switch {
	case a.spec.NoGrade && result.Status == transcript.Completed:
		return nil
	case a.spec.NoGrade || halted || !leftWork(result.Result):
		return stopped
	}

	a.enter(record.Evaluating, "")
	if !c.ended {
		err = c.verify(ctx, result.Result)
	}
	if a.verified = c.verified; err == nil {
		err = a.evaluate(ctx, nil)
	}
	if result.Status == transcript.Completed || a.run.Verdict() == record.VerdictPassed {
		return err
	}
	if a.run.LateEvaluation, a.run.Evaluation = a.run.Evaluation, nil; err == nil {
		stopped.reason += fmt.Sprintf("; the verdict on its work until then is %s", a.run.LateEvaluation.Verdict)
	}
	return stopped
}

// leftWork reports whether the agent's end was its own doing.
func leftWork(result transcript.Result) bool {
	return result.Status != transcript.Cancelled && result.Status != transcript.InfrastructureError
}

// next verifies a step that is not the last, and begins the one after it. It returns nil if the agent is done.
func (c *course) next(ctx context.Context, last transcript.Result) *agents.Step {
	if len(c.ahead) == 0 || !leftWork(last) {
		return nil
	}
	began := time.Now()
	c.fault = c.verify(ctx, last)
	if c.ended = c.fault != nil || !grade.Continues(c.verified[len(c.verified)-1]); c.ended {
		return nil
	}
	if err := c.beginStep(ctx, c.ahead[0]); err != nil {
		// The agent's work may be the cause, so the steps until here are its result.
		if c.ended = true; !c.session.Alive(ctx) {
			c.fault = err
		}
		ending := &c.verified[len(c.verified)-1]
		ending.Output = fmt.Appendf(ending.Output, "\nThe next step could not begin: %v\n", err)
		return nil
	}
	c.ahead, c.paused = c.ahead[1:], c.paused+time.Since(began)
	return new(c.current)
}

func (c *course) verify(ctx context.Context, conversation transcript.Result) error {
	began := time.Now()
	var trajectory bytes.Buffer
	if err := transcript.WriteATIF(&trajectory, conversation); err != nil {
		return err
	}
	if err := c.session.ShowTrajectory(ctx, c.screen().Bytes(trajectory.Bytes(), nil)); err != nil {
		return err
	}
	v, err := c.session.Verify(ctx, c.spec.EvaluationTimeout)
	c.verified = append(c.verified, v)
	c.run.Timings.GradingSeconds += time.Since(began).Seconds()
	return err
}
