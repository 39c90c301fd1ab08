package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A conversation is a run's turns so far. They share one environment, so each finds what the last one left.
type conversation struct {
	*run
	driver driver
	env    sandbox.Environment
	whole  transcript.Result
}

// converse starts the client once for each turn, until one does not complete.
func (c *Client) converse(
	ctx context.Context, box sandbox.Sandbox, r *run, parser *transcript.Parser,
) (_ transcript.Result, err error) {
	env, err := box.Open(ctx, r.Sandbox)
	if err != nil && ctx.Err() != nil {
		now := time.Now().UTC()
		return transcript.Result{Status: transcript.Cancelled, Error: cancelled, StartedAt: now, FinishedAt: now}, nil
	} else if err != nil {
		return transcript.Result{}, err
	}
	defer func() { err = errors.Join(err, env.Close()) }()

	talk := &conversation{run: r, driver: c.driver, env: env}
	prompts := append([]string{r.Prompt}, r.FollowUps...)
	for i, prompt := range prompts {
		if err := talk.turn(ctx, prompt, parser); err != nil {
			return transcript.Result{}, err
		}
		if talk.whole.Status != transcript.Completed {
			talk.whole.Error = transcript.DuringTurn(talk.whole.Error, i+1, len(prompts))
			break
		}
		parser = parser.Next()
	}
	if r.recount != nil {
		return r.recount(ctx, env, talk.whole), nil
	}
	return talk.whole, nil
}

const cancelled = "the run was cancelled"

// errOutOfTime ends a follow-up. The environment's own limit starts anew with each command.
var errOutOfTime = errors.New("the conversation is out of time")

func (c *conversation) turn(ctx context.Context, prompt string, parser *transcript.Parser) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	command, earlier, started := c.command, c.whole, time.Now().UTC()
	command.Stdin = strings.NewReader(prompt)
	asked := transcript.Step{Kind: transcript.StepPrompt, At: started, Text: prompt}
	if len(earlier.Steps) > 0 {
		if err := c.resume(&command, asked); err != nil {
			return fmt.Errorf("continue the conversation: %w", err)
		}
		if limit := c.Sandbox.Limits.Time; limit > 0 {
			defer time.AfterFunc(limit-started.Sub(earlier.StartedAt), func() { stop(errOutOfTime) }).Stop()
		}
	}

	var stderr sandbox.Tail
	live := &liveOutput{parser: parser, stop: func() { stop(nil) }}
	command.Stdout = tee(live.writer(parser.Stdout), c.Stdout)
	command.Stderr = tee(io.MultiWriter(&stderr, live.writer(parser.Stderr)), c.Stderr)
	ended, err := c.env.Run(running, command)
	finished := time.Now().UTC()
	if err != nil && running.Err() == nil {
		return err
	}
	if err != nil && errors.Is(context.Cause(running), errOutOfTime) {
		ended.Exceeded = sandbox.TimeLimit
	}

	result, reported := finish(parser, finished, c.Sandbox.Home)
	result.StartedAt, result.FinishedAt, result.Steps = started, finished, slices.Insert(result.Steps, 0, asked)
	if err == nil && ended.Signal == 0 && ended.Exceeded == "" {
		result.ExitCode = &ended.ExitCode
	}
	c.whole = earlier.Then(result, parser.Cumulative())
	if parser.Cumulative() && result.Usage != nil && earlier.Usage != nil {
		result.Usage = new(result.Usage.Sub(*earlier.Usage)) // to see whether this turn asked the model
	}
	c.whole.Status, c.whole.Error = exit{
		process: ended, stderr: stderr.String(), reported: reported, result: result,
		exitOnly: c.exitOnly, timeLimit: c.Sandbox.Limits.Time,
	}.outcome()
	if err != nil && ctx.Err() != nil {
		c.whole.Status, c.whole.Error = transcript.Cancelled, cancelled
	}
	return nil
}

// resume makes command the one for a follow-up.
func (c *conversation) resume(command *sandbox.Command, asked transcript.Step) error {
	if c.exitOnly {
		command.Stdin = strings.NewReader(c.whole.Recap(asked.Text))
	} else if c.whole.SessionID == "" {
		return errors.New("the client named no session")
	}
	if c.OnStep != nil {
		c.OnStep(asked)
	}
	args, err := c.driver.resume(c.run, c.whole.SessionID)
	command.Args = slices.Concat(command.Args, args)
	return err
}
