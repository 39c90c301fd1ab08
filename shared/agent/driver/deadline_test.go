package driver

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

func TestWhoIsToBlameAtTheDeadline(t *testing.T) {
	const (
		geminiFails   = "Attempt 1 failed with status 503. Retrying with backoff..."
		geminiSpeaks  = `{"type":"message","role":"assistant","content":"I will"}`
		openCodeFails = `timestamp=t level=ERROR message="stream error" modelID=m error.error="AI_APICallError: busy"`
		openCodeAsks  = `timestamp=t level=INFO message=stream modelID=m`
		openCodeLoops = `timestamp=t level=INFO message=loop step=2`
	)
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		parser      func() *transcript.Parser
		lines       []string
		loggedReply time.Duration // from now
		want        transcript.Status
	}{
		"gemini retries": {
			transcript.Gemini, []string{geminiSpeaks, geminiFails}, -time.Hour, transcript.InfrastructureError,
		},
		"gemini recovered": {
			transcript.Gemini, []string{geminiFails, geminiSpeaks}, -time.Hour, transcript.Timeout,
		},
		"gemini's subagent went on": {transcript.Gemini, []string{geminiFails}, time.Hour, transcript.Timeout},
		"opencode retries": {
			transcript.OpenCode, []string{openCodeFails, openCodeAsks}, 0, transcript.InfrastructureError,
		},
		"opencode recovered": {
			transcript.OpenCode, []string{openCodeFails, openCodeAsks, openCodeLoops}, 0, transcript.Timeout,
		},
		"opencode compacts": {
			transcript.OpenCode, []string{strings.Replace(openCodeFails, "busy", "prompt is too long", 1)}, 0,
			transcript.Timeout,
		},
	} {
		parser := test.parser()
		for _, line := range test.lines {
			if strings.HasPrefix(line, "{") {
				parser.Stdout(now, []byte(line+"\n"))
			} else {
				parser.Stderr(now, []byte(line+"\n"))
			}
		}
		reply := fmt.Appendf(nil, `{"id":"1","tokens":{},"timestamp":%q}`, now.Add(test.loggedReply).Format(time.RFC3339))
		e := exit{process: sandbox.Result{Exceeded: sandbox.TimeLimit}}
		e.result, e.reported = parser.Finish(now, fstest.MapFS{".gemini/tmp/chat.jsonl": {Data: reply}})
		if got, why := e.outcome(); got != test.want {
			t.Errorf("%s: %s (%s), want %s", name, got, why, test.want)
		}
	}
}
