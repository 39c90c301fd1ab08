package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Next returns the parser of the conversation's next turn. Call it after Finish.
func (p *Parser) Next() *Parser {
	next := newParser(p.newFormat)
	next.onStep, next.counted = p.onStep, p.counted
	return next
}

// Cumulative reports whether the tokens and the cost that the client gives after a turn include the earlier turns.
func (p *Parser) Cumulative() bool {
	switch p.format.(type) {
	case claudeReader, *codexReader, copilotReader:
		return true
	}
	return false
}

// Then returns the conversation r with one more turn, which also says how it ended. The zero Result is a
// conversation that has not begun. cumulative says that the turn's tokens and cost already include those of r.
func (r Result) Then(turn Result, cumulative bool) Result {
	earlier := len(r.Prompts())
	if earlier == 0 {
		return turn
	}
	whole := turn
	whole.StartedAt, whole.Steps = r.StartedAt, slices.Clone(r.Steps)
	whole.Model, whole.SessionID = cmp.Or(turn.Model, r.Model), cmp.Or(turn.SessionID, r.SessionID)
	for _, step := range turn.Steps {
		if step.CallID != "" { // some clients number the calls of each turn anew
			step.CallID = fmt.Sprintf("turn%d-%s", earlier+1, step.CallID)
		}
		whole.Steps = append(whole.Steps, step)
	}
	if whole.ToolCalls = maps.Clone(turn.ToolCalls); whole.ToolCalls != nil {
		for tool, calls := range r.ToolCalls {
			whole.ToolCalls[tool] += calls
		}
	}
	if cumulative {
		return whole
	}
	if turn.Usage == nil && !turn.Begun() { // it spent nothing
		whole.Usage, whole.Charges, whole.CostUSD = r.Usage, r.Charges, r.CostUSD
		return whole
	}
	// A part of the total would pass for all of it, so one unknown turn makes the total unknown.
	whole.Usage, whole.Charges, whole.CostUSD = nil, nil, nil
	if r.Usage != nil && turn.Usage != nil {
		whole.Usage, whole.Charges = new(r.Usage.Add(*turn.Usage)), slices.Concat(r.Charges, turn.Charges)
	}
	if r.CostUSD != nil && turn.CostUSD != nil {
		whole.CostUSD = new(*r.CostUSD + *turn.CostUSD)
	}
	return whole
}

// Prompts returns what the user said, turn by turn.
func (r Result) Prompts() (prompts []string) {
	for _, step := range r.Steps {
		if step.Kind == StepPrompt {
			prompts = append(prompts, step.Text)
		}
	}
	return prompts
}

// Recap returns a follow-up for an agent that keeps no conversation: all that was said so far, and then the prompt.
func (r Result) Recap(prompt string) string {
	if len(r.Steps) == 0 {
		return prompt
	}
	var b strings.Builder
	b.WriteString("This continues a conversation. The files hold your work so far.\n\n")
	for _, step := range r.Steps {
		switch step.Kind {
		case StepPrompt:
			fmt.Fprintf(&b, "## The user said\n\n%s\n\n", step.Text)
		case StepMessage:
			fmt.Fprintf(&b, "## You answered\n\n%s\n\n", step.Text)
		default:
		}
	}
	return b.String() + "## The user now says\n\n" + prompt
}

// DuringTurn says, of a conversation with several turns, in which one a problem arose.
func DuringTurn(problem string, turn, turns int) string {
	if problem == "" || turns == 1 {
		return problem
	}
	return fmt.Sprintf("in turn %d of %d: %s", turn, turns, problem)
}
