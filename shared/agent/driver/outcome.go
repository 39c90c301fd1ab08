package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// An exit is all that is known of how a run ended.
type exit struct {
	process  sandbox.Result
	stderr   string
	reported transcript.Ending
	result   transcript.Result
	// exitOnly is set for a program whose exit status is all that it reports.
	exitOnly  bool
	timeLimit time.Duration
}

// outcome decides the status. The client's events count for more than its exit
// code: some clients exit 0 after a fault, or after a hook blocked the prompt,
// and OpenCode exits 1 after an error that it recovered from.
func (e exit) outcome() (transcript.Status, string) {
	ended, reported := e.process, e.reported
	switch {
	case reported.Stuck:
		return reported.Status, reported.Problem
	case ended.Exceeded == sandbox.TimeLimit && reported.ProviderFault != "":
		return transcript.InfrastructureError, "the provider was still failing when time ran out: " +
			reported.ProviderFault
	case ended.Exceeded == sandbox.TimeLimit:
		return transcript.Timeout, fmt.Sprintf("the agent did not finish in %s", e.timeLimit)
	case ended.Exceeded != "":
		return transcript.Failed, "the agent " + ended.String()
	case reported.Status == transcript.Completed && e.result.NeverAsked():
		return transcript.Failed, "the agent ended without asking its model; a hook may have blocked the prompt"
	case reported.Status == transcript.Completed && ended.Signal == 0, e.exitOnly && ended.OK():
		return transcript.Completed, ""
	case reported.Status == transcript.Failed || reported.Status == transcript.InfrastructureError:
		return reported.Status, output.Clip(cmp.Or(reported.Problem, lastLines(e.stderr),
			"the agent reported an error"), 2000)
	case ended.OK():
		return transcript.Failed, "the agent's output ended before its work did"
	default:
		return e.exitStatus(), strings.TrimSuffix("the agent "+ended.String()+": "+e.complaint(), ": ")
	}
}

// complaint picks the cause out of stderr. A client that cannot start names it first, and then gives advice.
func (e exit) complaint() string {
	if i := strings.Index("\n"+e.stderr, "\nError: "); i >= 0 && !e.exitOnly && !e.result.Begun() {
		return lastLines(strings.ReplaceAll(e.stderr[i:], "\n", " "))
	}
	return lastLines(e.stderr)
}

// Exit statuses that say more than that a program failed.
const (
	exitTryAgain      = 75 // EX_TEMPFAIL
	exitCannotExecute = 126
	exitNotFound      = 127
)

// exitStatus judges a program that ended badly and reported no reason.
func (e exit) exitStatus() transcript.Status {
	switch code := e.process.ExitCode; {
	case e.process.Signal != 0, !e.exitOnly && e.result.Begun():
		return transcript.Failed
	case code == exitCannotExecute || code == exitNotFound:
		return transcript.InvalidConfiguration
	case code == exitTryAgain, !e.exitOnly: // a client quits before its first turn when it cannot log in
		return transcript.InfrastructureError
	default:
		return transcript.Failed
	}
}

// lastLines returns the end of a program's output, as one line.
func lastLines(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return output.Clip(strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-3):], " ")), " "), 500)
}
