package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
	for name, test := range map[string]struct {
		driver      driver
		lines       []string
		loggedReply time.Duration // from now
		want        Status
	}{
		"gemini retries":            {gemini{}, []string{geminiSpeaks, geminiFails}, -time.Hour, InfrastructureError},
		"gemini recovered":          {gemini{}, []string{geminiFails, geminiSpeaks}, -time.Hour, Timeout},
		"gemini's subagent went on": {gemini{}, []string{geminiFails}, time.Hour, Timeout},
		"opencode retries":          {openCode{}, []string{openCodeFails, openCodeAsks}, 0, InfrastructureError},
		"opencode recovered":        {openCode{}, []string{openCodeFails, openCodeAsks, openCodeLoops}, 0, Timeout},
		"opencode compacts": {
			openCode{}, []string{strings.Replace(openCodeFails, "busy", "prompt is too long", 1)}, 0, Timeout,
		},
	} {
		r := &run{Request: Request{Sandbox: sandbox.Spec{Dir: t.TempDir(), Home: t.TempDir()}}}
		events, err := test.driver.start(r)
		if err != nil {
			t.Fatal(err)
		}
		stdout, stderr := lineWriters(events)
		for _, line := range test.lines {
			if strings.HasPrefix(line, "{") {
				fmt.Fprintln(stdout, line)
			} else {
				fmt.Fprintln(stderr, line)
			}
		}
		chats := filepath.Join(r.Sandbox.Home, ".gemini", "tmp")
		reply := fmt.Appendf(nil, `{"id":"1","tokens":{},"timestamp":%q}`,
			time.Now().Add(test.loggedReply).Format(time.RFC3339))
		if os.MkdirAll(chats, 0o700) != nil || os.WriteFile(filepath.Join(chats, "chat.jsonl"), reply, 0o600) != nil {
			t.Fatal("cannot write the session's log")
		}
		events.finish()
		if got, why := r.outcome(sandbox.Result{Exceeded: sandbox.TimeLimit}, ""); got != test.want {
			t.Errorf("%s: %s (%s), want %s", name, got, why, test.want)
		}
	}
}
