package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// How much of a run a page shows. Its artifacts hold the rest.
const (
	maxDiff  = 128 * textfile.KiB
	maxText  = 4 * textfile.KiB
	maxSteps = 300
	maxTests = 200
)

// outcome is how a run ended, in a few words.
type outcome struct {
	Name           string
	Kind           record.FailureKind
	scored, passed bool
}

func outcomeOf(run *record.Run) outcome {
	o := outcome{strings.ReplaceAll(string(run.State), "_", " "), run.Failure(), run.State.Scored(), run.Passed()}
	if o.Kind != "" {
		o.Name = o.Kind.Words()
	} else if o.passed {
		o.Name = "passed"
	}
	return o
}

// graded reports whether the agent came to its end, and its work was judged.
func (o outcome) graded() bool {
	return o.scored && o.Kind != record.TimedOut && o.Kind != record.Crashed
}

// Tone is the outcome's class in the style sheet.
func (o outcome) Tone() string {
	switch {
	case o.passed:
		return "good"
	case o.scored:
		return "bad"
	default:
		return "warn"
	}
}

type runView struct {
	history.Run
	Arm     armView
	Outcome outcome
	// Reason says why the run did not pass.
	Reason string

	Problems      []string
	Graded        *record.Evaluation
	Tests, Passes []record.TestOutcome
	MoreTests     int
	Diff          template.HTML
	NoDiff        string // why there is none
	Steps         []step
	Log           string
	Facts         template.HTML
}

type step struct {
	Kind, Label, Text string
	// Summary is set for a step that starts folded.
	Summary string
}

func newRunView(ctx context.Context, r *Reader, run history.Run, arm armView) *runView {
	v := &runView{Run: run, Arm: arm, Outcome: outcomeOf(run.Run), Facts: factsHTML(run)}
	v.Reason = clip(reason(run), maxText)
	for _, caveat := range analysis.Caveats(run.Run) {
		v.Problems = append(v.Problems, clip("In this run, "+caveat+".", maxText))
	}
	// One damaged file must not cost the reader the whole report.
	read := func(name string) []byte {
		data, err := r.Artifact(ctx, run, name)
		if err != nil {
			v.Problems = append(v.Problems, name+` could not be read; "akbench history verify" says more.`)
			v.NoDiff = "Not available."
		}
		return data
	}
	switch {
	case r.Withholds(Diffs):
		v.NoDiff = "Withheld."
	case run.InImage():
		v.NoDiff = "None is taken of a task that lives in its image."
	case run.State != record.Completed:
		v.NoDiff = "None was recorded."
	default:
		v.NoDiff = "The agent changed nothing."
	}
	v.Diff = diffHTML(clip(string(read(record.DiffFile)), maxDiff))
	if v.Steps = stepsOf(read(record.TrajectoryFile)); len(v.Steps) == 0 {
		if message := read(record.MessageFile); len(message) > 0 {
			v.Steps = []step{{Kind: "message", Label: "message", Text: clip(string(message), maxText)}}
		}
	}
	if run.State != record.Completed {
		v.Log = clip(string(read(record.StderrFile)), maxText)
	}
	if v.Graded = cmp.Or(run.Evaluation, run.LateEvaluation); v.Graded != nil {
		v.Tests, v.Passes, v.MoreTests = testsOf(v.Graded)
	}
	return v
}

// Tokens is the run's total, or nil.
func (v *runView) Tokens() *float64 {
	if v.Observations.TokenUsage == nil {
		return nil
	}
	return new(float64(v.Observations.TokenUsage.Total()))
}

// reason says why a run did not pass, or is empty.
func reason(run history.Run) string {
	switch {
	case run.Passed():
		return ""
	case run.Error != "" || run.Evaluation == nil:
		return run.Error
	case run.Failure() == record.NoChange:
		return strings.TrimSpace("The agent changed nothing.\n" + run.Evaluation.Details)
	default:
		return run.Evaluation.Details
	}
}

// testsOf lists the tests. Where they are too many, those that passed give way.
func testsOf(e *record.Evaluation) (others, passes []record.TestOutcome, more int) {
	all := e.Tests
	if len(all) == 0 {
		for _, part := range e.Parts {
			all = append(all, part.Tests...)
		}
	}
	for _, t := range all {
		if t.Message = clip(t.Message, maxText); t.Status == record.TestPassed {
			passes = append(passes, t)
		} else {
			others = append(others, t)
		}
	}
	others = others[:min(len(others), maxTests)]
	passes = passes[:min(len(passes), maxTests-len(others))]
	return others, passes, len(all) - len(others) - len(passes)
}

func stepsOf(trajectory []byte) []step {
	if len(trajectory) == 0 {
		return nil
	}
	all, err := transcript.ReadATIF(bytes.NewReader(trajectory))
	if err != nil {
		return []step{{Kind: "notice", Label: "notice", Text: "The trajectory could not be read."}}
	}
	if left := len(all) - maxSteps; left > 0 {
		gap := transcript.Step{Kind: transcript.StepNotice, Text: output.Count(left, "step") + " left out here."}
		all = slices.Replace(all, maxSteps/2, maxSteps/2+left, gap)
	}
	steps := make([]step, len(all))
	for i, s := range all {
		steps[i] = stepOf(s)
	}
	return steps
}

func stepOf(s transcript.Step) step {
	view := step{Kind: string(s.Kind), Label: string(s.Kind), Text: s.Text}
	switch s.Kind {
	case transcript.StepMessage, transcript.StepNotice:
		view.Text = clip(view.Text, maxText)
		return view
	case transcript.StepToolCall:
		view.Label, view.Text = s.Tool, arguments(s.Input)
	case transcript.StepToolResult:
		if view.Label = "result"; s.Failed {
			view.Kind, view.Label = "failed", "error"
		}
	default:
	}
	view.Text = clip(view.Text, maxText)
	view.Summary = cmp.Or(output.Clip(strings.Join(strings.Fields(view.Text), " "), 160), "(empty)")
	return view
}

// arguments spells a tool's input with real line breaks, short values first.
func arguments(input json.RawMessage) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		return string(input)
	}
	var short, long []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := string(fields[name])
		_ = json.Unmarshal(fields[name], &value) // anything but a string stays JSON
		if strings.Contains(value, "\n") {
			long = append(long, name+":\n"+value)
		} else {
			short = append(short, name+": "+value)
		}
	}
	return strings.Join(append(short, long...), "\n")
}

// clip keeps the start and end of a long text, and spells out control characters.
func clip(text string, limit int) string {
	if cut := len(text) - limit; cut > 0 {
		text = fmt.Sprintf("%s\n[%s left out]\n%s", text[:limit*3/4], textfile.Size(int64(cut)), text[len(text)-limit/4:])
	}
	return output.Clean(strings.ToValidUTF8(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\uFFFD"))
}
