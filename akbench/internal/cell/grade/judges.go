package grade

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/blind"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Judges starts the agents that score rubrics. It is safe for concurrent use.
type Judges interface {
	// Check proves, without spending tokens, that the judge can run.
	Check(ctx context.Context, j descriptor.Judge) error
	// Ask has the judge work on a prompt in dir. An error means that it could not be started.
	Ask(ctx context.Context, j descriptor.Judge, dir, prompt string, limit time.Duration) (Answer, error)
	// Variant returns what must not reach the judge of a run: its conditions, and its credentials.
	Variant(ctx context.Context, start *checkout.Start, run *record.Run) (blind.Variant, *redact.Screen, error)
}

// An Answer is what came of asking a judge once.
type Answer struct {
	Message string
	// Problem is set if the judge did not come to its end.
	Problem string
	record.Observations
	// Screen knows the judge's own credentials.
	Screen *redact.Screen
}

// A hearing is the judge's tries at one case, and what they cost.
type hearing struct {
	record.Judgement
	screen *redact.Screen
}

// judgeFor returns the judge whose tries h records.
func (r *rubric) judgeFor(h *hearing) judge.Judge {
	h.Judge, h.screen = r.Judge.String(), redact.New(nil)
	return judge.Judge{Name: h.Judge, Rubric: r.scale, Ask: func(ctx context.Context, _, dir, prompt string) (string, error) {
		judges, err := r.judges()
		if err != nil {
			return "", err
		}
		answer, err := judges.Ask(ctx, *r.Judge, dir, prompt, r.options.Timeout)
		if err != nil {
			return "", err
		}
		if h.add(answer); answer.Problem != "" {
			return "", errors.New(h.screen.String(answer.Problem, nil))
		}
		return answer.Message, nil
	}}
}

// add counts what a try is known to have spent. One that failed often reports nothing.
func (h *hearing) add(answer Answer) {
	h.screen, h.ObservedModel = answer.Screen, cmp.Or(answer.ObservedModel, h.ObservedModel)
	if usage := answer.TokenUsage; usage != nil && h.TokenUsage != nil {
		h.TokenUsage = new(h.TokenUsage.Add(*usage))
	} else if usage != nil {
		h.TokenUsage = usage
	}
	if h.Cost.USD == nil {
		h.Cost = answer.Cost
	} else if answer.Cost.USD != nil {
		h.Cost.USD = new(*h.Cost.USD + *answer.Cost.USD)
	}
}

func noJudges() (Judges, error) { return nil, errors.New("this command cannot ask a model judge") }
