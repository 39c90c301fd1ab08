package transcript

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const savedClaudeRun = `{"type":"system","subtype":"init","session_id":"s","model":"m"}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"ls"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"é.go"}]}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}`

func TestSavedOutputParsesInPiecesOfAnySize(t *testing.T) {
	at := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	home := fstest.MapFS{".claude/projects/p/s.jsonl": {
		Data: []byte(`{"type":"assistant","message":{"id":"a","model":"m","usage":{"input_tokens":7}}}`),
	}}
	want := Result{
		SessionID: "s", Model: "m", FinalMessage: "Done.", ToolCalls: map[string]int{"Bash": 1},
		Usage: &Usage{Input: 7}, Charges: []Charge{{Model: "m", Usage: Usage{Input: 7}}},
		Steps: []Step{
			{Kind: StepToolCall, At: at, CallID: "1", Tool: "Bash", Input: []byte(`{"command":"ls"}`)},
			{Kind: StepToolResult, At: at, CallID: "1", Tool: "Bash", Text: "é.go"},
			{Kind: StepMessage, At: at, Text: "Done."},
		},
	}
	rapid.Check(t, func(t *rapid.T) {
		saved := strings.ReplaceAll(savedClaudeRun, "\n",
			rapid.SampledFrom([]string{"\n", "\r\n", "\n\n"}).Draw(t, "end"))
		p := ClaudeCode()
		for piece := range slices.Chunk([]byte(saved), rapid.IntRange(1, len(saved)).Draw(t, "size")) {
			p.Stdout(at, piece)
		}
		got, _ := p.Finish(at, home)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestLaterEventsDoNotClearAStuckClient(t *testing.T) {
	p := OpenCode()
	p.Stdout(time.Time{}, []byte(strings.Repeat(`{"type":"step_finish","part":{"reason":"unknown"}}`+"\n", maxRepeats)))
	p.Stdout(time.Time{}, []byte(`{"type":"step_start"}`))
	if _, ending := p.Finish(time.Time{}, nil); !p.Stuck() || ending.Status != InfrastructureError {
		t.Errorf("got %+v", ending)
	}
}
