package transcript

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestATIF(t *testing.T) {
	steps := []Step{
		{Kind: StepPrompt, Text: "Fix <it>."},
		{Kind: StepReasoning, Text: "Look first."},
		{Kind: StepMessage, Text: "I will read both."},
		{Kind: StepToolCall, CallID: "1", Tool: "read", Input: json.RawMessage(`{"path":"a"}`)},
		{Kind: StepToolCall, CallID: "2", Tool: "read", Input: json.RawMessage(`{"path":"b"}`)},
		{Kind: StepToolResult, CallID: "2", Tool: "read", Text: "no such file", Failed: true},
		{Kind: StepToolResult, CallID: "1", Tool: "read", Text: "text"},
		{Kind: StepNotice, Text: "model call failed: HTTP 500"},
		{Kind: StepMessage, Text: "Done."},
	}
	var file bytes.Buffer
	usage := &Usage{Input: 1, CacheRead: 20, CacheWrite: 300, Output: 4, Reasoning: 50}
	if err := WriteATIF(&file,
		Result{Agent: "a", Version: "1.0", Model: "m", SessionID: "s", Usage: usage, Steps: steps}); err != nil {
		t.Fatal(err)
	}
	clitest.Golden(t, "testdata/trajectory.json", file.String())

	read, err := ReadATIF(&file)
	if diff := cmp.Diff(steps, read); err != nil || diff != "" {
		t.Errorf("%v (-written +read):\n%s", err, diff)
	}
	if _, err := ReadATIF(strings.NewReader(`{"schema_version":"ATIF-v2.0"}`)); err == nil {
		t.Error("a newer version was read")
	}
}

// FuzzEvents shows that no output of any client breaks its reader or its trajectory.
func FuzzEvents(f *testing.F) {
	f.Add(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","input":"raw"}]}}` + "\n" +
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"2","content":[{"type":"image"}]}]}}`)
	f.Add(`{"type":"item.completed","item":{"type":"mcp_tool_call","arguments":null}}` + "\nnot JSON\n[]")
	f.Add(`{"type":"tool_use","part":{"state":7},"parameters":[1]}` + "\r\n" +
		`{"type":"result","stats":null,"modelUsage":3}`)
	f.Fuzz(func(t *testing.T, output string) {
		for _, newParser := range []func() *Parser{ClaudeCode, Codex, Copilot, Gemini, OpenCode, Plain} {
			p := newParser()
			p.Stdout(time.Time{}, []byte(output))
			result, _ := p.Finish(time.Time{}, nil)
			var file bytes.Buffer
			if err := WriteATIF(&file, result); err != nil {
				t.Fatal(err)
			}
			if _, err := ReadATIF(&file); err != nil {
				t.Fatal(err)
			}
		}
	})
}
