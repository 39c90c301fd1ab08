package transcript

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/output"
)

// maxStepText is where a step's text is cut. The raw output has all of it.
const maxStepText = 64 << 10

// A builder gathers what a client's events say.
type builder struct {
	result Result
	ending Ending
	onStep func(Step)
	now    time.Time // when the line being read arrived
	// counted holds the ids of the replies whose tokens belong to earlier turns of the conversation.
	counted map[string]bool
}

func (b *builder) add(step Step) {
	step.At, step.Text = b.now, output.Clip(step.Text, maxStepText)
	if step.Kind != StepNotice {
		b.ending.ProviderFault = ""
	}
	b.result.Steps = append(b.result.Steps, step)
	if b.onStep != nil {
		b.onStep(step)
	}
}

func (b *builder) text(kind StepKind, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if kind == StepMessage {
		b.result.FinalMessage = text
	}
	b.add(Step{Kind: kind, Text: text})
}

func (b *builder) toolCall(id, tool string, input json.RawMessage) {
	if !bytes.HasPrefix(input, []byte("{")) {
		input = object("input", input) // a free-form tool takes one string
	}
	b.result.ToolCalls[tool]++
	b.add(Step{Kind: StepToolCall, CallID: id, Tool: tool, Input: input})
}

func (b *builder) toolResult(id, output string, failed bool) {
	step := Step{Kind: StepToolResult, CallID: id, Text: output, Failed: failed}
	const longestCall = 1000 // steps; keeps the search short when there is no such call
	for i := len(b.result.Steps) - 1; i >= max(0, len(b.result.Steps)-longestCall) && step.Tool == ""; i-- {
		if b.result.Steps[i].CallID == id {
			step.Tool = b.result.Steps[i].Tool
		}
	}
	b.add(step)
}

func (b *builder) retrying(fault string) {
	if b.ending.ProviderFault = fault; IsContextOverflow(fault) {
		b.ending.ProviderFault = ""
	}
	b.text(StepNotice, "model call failed: "+fault)
}

func (b *builder) end(status Status, problem string) {
	if !b.ending.Stuck {
		b.ending.Status, b.ending.Problem = status, problem
	}
}

// fail ends the run as the provider's fault or as the agent's own.
func (b *builder) fail(byProvider bool, problem string) {
	if byProvider && !IsContextOverflow(problem) {
		b.end(InfrastructureError, problem)
	} else {
		b.end(Failed, problem)
	}
}

func (b *builder) count(charges ...Charge) {
	b.result.Charges = append(b.result.Charges, charges...)
	total := Sum(charges)
	if b.result.Usage != nil {
		total = total.Add(*b.result.Usage)
	}
	b.result.Usage = &total
}

// giveUp marks a run whose client would go on retrying what cannot succeed.
func (b *builder) giveUp(status Status, problem string) {
	b.ending.Status, b.ending.Problem, b.ending.Stuck = status, problem, true
}
