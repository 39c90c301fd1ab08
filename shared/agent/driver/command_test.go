package driver_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

func TestCommand(t *testing.T) {
	box := newSandbox(t)
	for _, test := range []struct {
		script string
		limits sandbox.Limits
		status transcript.Status
		ending string // of the error, or else of the final message
	}{
		{script: "tr a-z A-Z", status: transcript.Completed, ending: "THE PROMPT"},
		{script: "head -c 20000000 /dev/zero; echo; seq 100000", status: transcript.Completed, ending: "\n100000"},
		{
			script: "echo 429 rate limit >&2; exit 3", status: transcript.Failed,
			ending: "exited with status 3: 429 rate limit",
		},
		{
			script: "echo working; echo overloaded >&2; exit 75", status: transcript.InfrastructureError,
			ending: "status 75: overloaded",
		},
		{script: "no-such-agent", status: transcript.InvalidConfiguration, ending: "not found"},
		{script: "touch agent; ./agent", status: transcript.InvalidConfiguration, ending: "Permission denied"},
		{script: "exit 1", status: transcript.Failed, ending: "status 1"},
		{script: "kill -9 $$", status: transcript.Failed, ending: "killed by signal 9"},
		{script: "yes", limits: sandbox.Limits{Output: 1 << 16}, status: transcript.Failed, ending: "output limit"},
		{script: "trap 'exit 0' TERM; sleep 600", limits: sandbox.Limits{
			Time: 200 * time.Millisecond,
		}, status: transcript.Timeout, ending: "200ms"},
	} {
		request := driver.Request{Prompt: "the prompt", Sandbox: sandbox.Spec{Dir: t.TempDir(), Limits: test.limits}}
		got, err := driver.Command([]string{"sh", "-c", test.script}).Run(t.Context(), box, request)
		text := got.Error
		if test.status == transcript.Completed {
			text = got.FinalMessage
		}
		if err != nil || got.Status != test.status || !strings.HasSuffix(text, test.ending) || len(text) > 64<<10 {
			t.Errorf("%s: %s, %.200q, %v", test.script, got.Status, text, err)
		}
		if got.Usage != nil || got.ToolCalls != nil {
			t.Errorf("%s: it claims to know %v and %v", test.script, got.Usage, got.ToolCalls)
		}
	}
}
