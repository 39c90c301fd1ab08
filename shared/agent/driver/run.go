package driver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A Request is one prompt for an agent.
type Request struct {
	Prompt string
	// Model and Effort, the reasoning effort, are left to the client if empty.
	Model, Effort string
	// Args are added to the client's command line.
	Args []string

	// Access comes from Client.Access. It is not used if there is an Endpoint.
	Access   Access
	Endpoint *Endpoint

	// Sandbox says where the agent works and what it may reach. Dir is its
	// workspace, and Home a fresh folder; what lies in both is trusted and loads
	// as it would for a user.
	Sandbox sandbox.Spec
	// Stdout and Stderr get the client's raw output.
	Stdout, Stderr io.Writer
	// OnStep, if set, gets each step as it happens.
	OnStep func(Step)
}

// A run is a Request under way.
type run struct {
	Request
	transcript
	command sandbox.Command

	// ownExits is set for a program whose exit status is all that it reports.
	ownExits bool

	stop         context.CancelFunc
	abandoned    Status
	abandonedFor string
}

func (r *run) args(args ...string) { r.command.Args = append(r.command.Args, args...) }

// option adds a flag unless its value is empty.
func (r *run) option(flag, value string) {
	if value != "" {
		r.args(flag, value)
	}
}

func (r *run) env(pairs ...string) { r.Sandbox.Env = append(r.Sandbox.Env, pairs...) }

// giveUp ends a run whose client would go on retrying what cannot succeed.
func (r *run) giveUp(status Status, reason string) {
	r.abandoned, r.abandonedFor = status, reason
	r.stop()
}

// Run has the agent work on the prompt, and returns once all its processes are
// gone. Whatever the agent or its provider did, cancellation included, is in
// the Result; an error means that it could not be run.
func (c *Client) Run(ctx context.Context, box sandbox.Sandbox, req Request) (Result, error) {
	version, err := c.Version(ctx, box)
	if err != nil {
		return Result{}, err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	r := &run{Request: req, stop: stop}
	r.result = Result{Agent: c.Name, Version: version, ToolCalls: map[string]int{}}
	r.onStep = req.OnStep
	events, err := c.prepare(r)
	if err != nil {
		return Result{}, fmt.Errorf("prepare %s: %w", c.Name, err)
	}

	var stderr sandbox.Tail
	lines, logLines := lineWriters(events)
	r.command.Stdin = strings.NewReader(req.Prompt)
	r.command.Stdout, r.command.Stderr = tee(lines, req.Stdout), tee(io.MultiWriter(&stderr, logLines), req.Stderr)
	r.result.StartedAt = time.Now().UTC()
	r.result.Steps = []Step{{Kind: StepPrompt, At: r.result.StartedAt, Text: req.Prompt}}
	ended, err := sandbox.Run(running, box, r.Sandbox, r.command)
	r.result.FinishedAt = time.Now().UTC()
	if err != nil && running.Err() == nil {
		return Result{}, err
	}
	if err == nil && ended.Signal == 0 && ended.Exceeded == "" {
		r.result.ExitCode = &ended.ExitCode
	}
	lines.flush()
	logLines.flush()
	events.finish()

	r.result.Status, r.result.Error = r.outcome(ended, stderr.String())
	if err != nil && ctx.Err() != nil {
		r.result.Status, r.result.Error = Cancelled, "the run was cancelled"
	}
	return r.result, nil
}

// A logReader is a reader for a client that tells of failed model calls only on stderr.
type logReader interface {
	readLog(line []byte)
}

// lineWriters returns the writers of stdout and stderr, which take turns at the reader.
func lineWriters(events reader) (stdout, stderr *lineWriter) {
	var mu sync.Mutex
	inTurn := func(read func([]byte)) *lineWriter {
		return &lineWriter{read: func(line []byte) {
			mu.Lock()
			defer mu.Unlock()
			read(line)
		}}
	}
	if logs, ok := events.(logReader); ok {
		return inTurn(events.read), inTurn(logs.readLog)
	}
	return inTurn(events.read), &lineWriter{read: func([]byte) {}}
}

// prepare fills in the command and the environment. The caller's own
// variables come last, and so win.
func (c *Client) prepare(r *run) (reader, error) {
	callers := r.Sandbox.Env
	r.command.Args, r.Sandbox.Env = []string{c.Program}, nil
	if c.npmPackage != "" {
		r.Sandbox.Tools = append([]string{ripgrep}, r.Sandbox.Tools...)
	}
	if r.Endpoint != nil {
		r.Access = Access{}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Access.Env)) {
		r.env(name + "=" + r.Access.Env[name])
	}
	events, err := c.driver.start(r)
	r.args(r.Args...)
	r.env(callers...)
	return events, err
}

// outcome decides the status. The client's events count for more than its exit
// code: some clients exit 0 after a fault, or after a hook blocked the prompt,
// and OpenCode exits 1 after an error that it recovered from.
func (r *run) outcome(ended sandbox.Result, stderr string) (Status, string) {
	switch {
	case r.abandoned != "":
		return r.abandoned, r.abandonedFor
	case ended.Exceeded == sandbox.TimeLimit && r.providerFault != "":
		return InfrastructureError, "the provider was still failing when time ran out: " + r.providerFault
	case ended.Exceeded == sandbox.TimeLimit:
		return Timeout, fmt.Sprintf("the agent did not finish in %s", r.Sandbox.Limits.Time)
	case ended.Exceeded != "":
		return Failed, "the agent " + ended.String()
	case r.status == Completed && r.neverAsked():
		return Failed, "the agent ended without asking its model; a hook may have blocked the prompt"
	case r.status == Completed && ended.Signal == 0:
		return Completed, ""
	case r.status == Failed || r.status == InfrastructureError:
		return r.status, output.Clip(cmp.Or(r.problem, lastLines(stderr), "the agent reported an error"), 2000)
	case ended.OK():
		return Failed, "the agent's output ended before its work did"
	default:
		return r.exitStatus(ended), strings.TrimSuffix("the agent "+ended.String()+": "+r.complaint(stderr), ": ")
	}
}

// complaint picks the cause out of stderr. A client that cannot start names it first, and then gives advice.
func (r *run) complaint(stderr string) string {
	if i := strings.Index("\n"+stderr, "\nError: "); i >= 0 && !r.ownExits && !r.begun() {
		return lastLines(strings.ReplaceAll(stderr[i:], "\n", " "))
	}
	return lastLines(stderr)
}

// Exit statuses that say more than that a program failed.
const (
	exitTryAgain      = 75 // EX_TEMPFAIL
	exitCannotExecute = 126
	exitNotFound      = 127
)

// exitStatus judges a program that ended badly and reported no reason.
func (r *run) exitStatus(ended sandbox.Result) Status {
	switch code := ended.ExitCode; {
	case ended.Signal != 0, !r.ownExits && r.begun():
		return Failed
	case code == exitCannotExecute || code == exitNotFound:
		return InvalidConfiguration
	case code == exitTryAgain, !r.ownExits: // a client quits before its first turn when it cannot log in
		return InfrastructureError
	default:
		return Failed
	}
}

func tee(w, optional io.Writer) io.Writer {
	if optional == nil {
		return w
	}
	return io.MultiWriter(w, optional)
}
