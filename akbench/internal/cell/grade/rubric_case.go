package grade

import (
	"bytes"
	"context"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/blind"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// answerLength is as much as a trajectory keeps of one message.
const answerLength = 65 * textfile.KiB

const aboutTranscript = "This holds the agent's answer to each prompt, and none of its tool calls. Here and in the " +
	"diff, " + blind.Marker + " stands for words that would tell which agent it was. Hold neither against it.\n\n"

// blindCase returns all that the judge sees. Tool calls and their results are no part of it: they name the client,
// and show it reading its instructions.
func (r *rubric) blindCase(ctx context.Context, s submission) (judge.Case, error) {
	var variant blind.Variant
	screen := redact.New(nil)
	if s.conduct != nil && s.conduct.Run != nil {
		judges, err := r.judges()
		if err == nil {
			variant, screen, err = judges.Variant(ctx, r.start, s.conduct.Run)
		}
		if err != nil {
			return judge.Case{}, err
		}
	}
	said, err := exchanges(r.start.Task.Prompt(), s.conduct)
	if err != nil {
		return judge.Case{}, err
	}
	work := judge.Case{Prompt: screen.String(said.Steps[0].Text, nil), Brief: r.answerKey, CheckResults: []byte("[]")}
	own := append(said.Prompts(), r.answerKey)
	for _, c := range r.criteria {
		axes, err := r.scale.Axes(workType, []string{c.Name})
		if err != nil {
			return judge.Case{}, err
		}
		work.Axes, own = append(work.Axes, axes...), append(own, c.Name, c.Description)
	}
	mask := blind.New(variant, strings.Join(own, "\n"))
	for i, step := range said.Steps {
		if step.Kind == transcript.StepMessage { // screened first, since a mask could cut a secret in two
			said.Steps[i].Text = mask.Message(screen.String(step.Text, nil))
		}
	}
	work.Transcript = aboutTranscript + string(judge.Transcript(said, screen, answerLength))
	work.Diff = mask.Patch(s.diff, screen)
	return work, nil
}

// exchanges returns each of the user's prompts, followed by the last thing that the agent said to it.
// It starts with a prompt, also where no run made the diff.
func exchanges(prompt string, conduct *behaviour.Conduct) (said transcript.Result, err error) {
	var steps []transcript.Step
	if conduct != nil && len(conduct.Trajectory) > 0 {
		if steps, err = transcript.ReadATIF(bytes.NewReader(conduct.Trajectory)); err != nil {
			return said, err
		}
	}
	if len(steps) == 0 || steps[0].Kind != transcript.StepPrompt {
		said.Steps = []transcript.Step{{Kind: transcript.StepPrompt, Text: prompt}}
	}
	for _, step := range steps {
		last := len(said.Steps) - 1
		switch {
		case step.Kind == transcript.StepMessage && said.Steps[last].Kind == transcript.StepMessage:
			said.Steps[last] = step
		case step.Kind == transcript.StepMessage || step.Kind == transcript.StepPrompt:
			said.Steps = append(said.Steps, step)
		}
	}
	return said, nil
}
