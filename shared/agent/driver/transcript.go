package driver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/output"
)

const (
	maxLine     = 16 << 20 // a longer event is skipped
	maxStepText = 64 << 10 // a step's text is cut here; the raw output has all of it
	maxLogSize  = 256 << 20
)

// A transcript gathers what a client's events say.
type transcript struct {
	result Result
	onStep func(Step)

	status  Status // the ending that the client reported, if any
	problem string
	// providerFault is set while the client is retrying a failed model call.
	providerFault string
}

func (t *transcript) add(step Step) {
	step.At, step.Text = time.Now().UTC(), output.Clip(step.Text, maxStepText)
	if step.Kind != StepNotice {
		t.providerFault = ""
	}
	t.result.Steps = append(t.result.Steps, step)
	if t.onStep != nil {
		t.onStep(step)
	}
}

func (t *transcript) text(kind StepKind, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if kind == StepMessage {
		t.result.FinalMessage = text
	}
	t.add(Step{Kind: kind, Text: text})
}

func (t *transcript) toolCall(id, tool string, input json.RawMessage) {
	if !bytes.HasPrefix(input, []byte("{")) {
		input = object("input", input) // a free-form tool takes one string
	}
	t.result.ToolCalls[tool]++
	t.add(Step{Kind: StepToolCall, CallID: id, Tool: tool, Input: input})
}

func (t *transcript) toolResult(id, output string, failed bool) {
	step := Step{Kind: StepToolResult, CallID: id, Text: output, Failed: failed}
	const longestCall = 1000 // steps; keeps the search short when there is no such call
	for i := len(t.result.Steps) - 1; i >= max(0, len(t.result.Steps)-longestCall) && step.Tool == ""; i-- {
		if t.result.Steps[i].CallID == id {
			step.Tool = t.result.Steps[i].Tool
		}
	}
	t.add(step)
}

func (t *transcript) retrying(fault string) {
	if t.providerFault = fault; Outgrown(fault) {
		t.providerFault = ""
	}
	t.text(StepNotice, "model call failed: "+fault)
}

func (t *transcript) end(status Status, problem string) { t.status, t.problem = status, problem }

// fail ends the run as the provider's fault or as the agent's own.
func (t *transcript) fail(byProvider bool, problem string) {
	if byProvider && !Outgrown(problem) {
		t.end(InfrastructureError, problem)
	} else {
		t.end(Failed, problem)
	}
}

func (t *transcript) count(charges ...Charge) {
	t.result.Charges = append(t.result.Charges, charges...)
	total := Sum(charges)
	if t.result.Usage != nil {
		total = total.Add(*t.result.Usage)
	}
	t.result.Usage = &total
}

// begun reports whether the model has said or done anything.
func (t *transcript) begun() bool {
	return slices.ContainsFunc(t.result.Steps, func(s Step) bool { return s.Kind != StepPrompt && s.Kind != StepNotice })
}

// neverAsked reports a run in which no model call was made.
func (t *transcript) neverAsked() bool {
	usage := t.result.Usage
	return usage != nil && usage.Total() == 0 && len(t.result.ToolCalls) == 0 && t.result.FinalMessage == ""
}

// Disjoint returns the Usage for counts of which prompt includes the cached
// tokens, and completion the reasoning, as OpenAI's do.
func Disjoint(prompt, cacheRead, cacheWrite, completion, reasoning int64) Usage {
	return Usage{
		Input: max(0, prompt-cacheRead-cacheWrite), CacheRead: cacheRead, CacheWrite: cacheWrite,
		Output: max(0, completion-reasoning), Reasoning: reasoning,
	}
}

// String describes the step in one short line. The text is the agent's: escape it before showing it.
func (s Step) String() string {
	label, text := string(s.Kind), s.Text
	switch {
	case s.Kind == StepToolCall:
		label, text = s.Tool, string(s.Input)
	case s.Kind == StepToolResult && s.Failed:
		label = "  failed"
	case s.Kind == StepToolResult:
		label = "  result"
	}
	return label + ": " + output.Clip(strings.Join(strings.Fields(output.Clip(text, 1000)), " "), 160)
}

// decode reads an event. A field of an unexpected type is left empty, since
// events of different kinds use the same names.
func decode(line []byte, event any) bool {
	err := json.Unmarshal(line, event)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// object returns the JSON object with that one member.
func object(name string, value any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // shell commands are full of < > and &
	if encoder.Encode(map[string]any{name: value}) != nil {
		return json.RawMessage("{}")
	}
	return bytes.TrimSpace(data.Bytes())
}

// blockText is the text of a tool's result, which is a string or a list of blocks.
type blockText string

func (b *blockText) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(data, (*string)(b)) == nil || !decode(data, &blocks) {
		return nil
	}
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		if texts[i] = block.Text; block.Text == "" {
			texts[i] = fmt.Sprintf("[%s]", block.Type)
		}
	}
	*b = blockText(strings.Join(texts, "\n"))
	return nil
}

// A lineWriter hands each line written to it to read.
type lineWriter struct {
	read     func(line []byte)
	pending  []byte
	overlong bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if w.overlong = w.overlong || len(w.pending)+len(piece) > maxLine; !w.overlong {
			w.pending = append(w.pending, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 && !w.overlong {
		w.read(w.pending)
	}
	w.pending, w.overlong = w.pending[:0], false
}

// readLogs hands read each line of the files that a client left in dir, a
// folder of its home, under names that end in suffix. The agent could have put
// anything there, so links out of the home and all but plain files are passed
// over; what cannot be read stays unknown.
func readLogs(home, dir, suffix string, read func(line []byte)) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(name, suffix) {
			return err
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		lines := &lineWriter{read: read}
		_, err = io.Copy(lines, io.LimitReader(file, maxLogSize))
		lines.flush()
		return err
	})
}
