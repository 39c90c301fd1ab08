package driver

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A Request is one conversation with an agent.
type Request struct {
	Prompt string
	// FollowUps are the user's later turns. Each is sent once the agent has completed the turn before it, and the
	// Sandbox's time limit covers them all.
	FollowUps []string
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
	OnStep func(transcript.Step)
}

// A run is a Request under way.
type run struct {
	Request
	command  sandbox.Command
	exitOnly bool // see exit
	// recount, if set, adds the tokens that the client's output leaves out.
	recount func(context.Context, sandbox.Environment, transcript.Result) transcript.Result
	// cleanUp, if set, is called once the client's processes are gone.
	cleanUp func()
}

func (r *run) args(args ...string) { r.command.Args = append(r.command.Args, args...) }

// option adds a flag unless its value is empty.
func (r *run) option(flag, value string) {
	if value != "" {
		r.args(flag, value)
	}
}

func (r *run) env(pairs ...string) { r.Sandbox.Env = append(r.Sandbox.Env, pairs...) }

// Run has the agent work on the prompt and then on each follow-up, and returns once all its processes are
// gone. Whatever the agent or its provider did, cancellation included, is in
// the Result; an error means that it could not be run.
func (c *Client) Run(ctx context.Context, box sandbox.Sandbox, req Request) (transcript.Result, error) {
	version, err := c.Version(ctx, box)
	if err != nil {
		return transcript.Result{}, err
	}
	r := &run{Request: req}
	parser, err := c.prepare(r)
	if err != nil {
		return transcript.Result{}, fmt.Errorf("prepare %s: %w", c.Name, err)
	}
	parser.OnStep(req.OnStep)
	c.keepOwnNode(box, r)

	result, err := c.converse(ctx, box, r, parser)
	if err != nil {
		return transcript.Result{}, err
	}
	if r.cleanUp != nil {
		r.cleanUp()
	}
	result.Agent, result.Version = c.Name, version
	return result, nil
}

// prepare fills in the command and the environment. The caller's own
// variables come last, and so win.
func (c *Client) prepare(r *run) (*transcript.Parser, error) {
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
	parser, err := c.driver.start(r)
	r.args(r.Args...)
	r.env(callers...)
	return parser, err
}
