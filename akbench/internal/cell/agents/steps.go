package agents

import (
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// A Step is a further prompt for an agent, in a conversation of its own.
type Step struct {
	Prompt string
	Limit  time.Duration
}

func (s Step) in(request driver.Request) driver.Request {
	request.Prompt, request.Sandbox.Limits.Time = s.Prompt, s.Limit
	return request
}

// inSteps has converse hold the job's first conversation, and one for each step that Next gives. It returns them
// as one result, which ends as the last one did.
func (job Job) inSteps(converse func(Step) (transcript.Result, error)) (whole transcript.Result, err error) {
	for step := (&Step{job.Prompt, job.Sandbox.Limits.Time}); step != nil; step = job.Next(whole) {
		result, err := converse(*step)
		if whole = whole.Then(result, false); err != nil || job.Next == nil {
			return whole, err
		}
	}
	return whole, nil
}
