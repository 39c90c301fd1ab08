// Package agents turns an agent's descriptor into something that works on a
// prompt in a workspace: a real client, any command, a service, or a control.
package agents

import (
	"context"
	"io"
	"maps"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/meter"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// An Instance is an agent's descriptor with its parameters set. It is safe for concurrent use.
type Instance struct {
	Descriptor *descriptor.Agent
	// Parameters holds the given values over the descriptor's defaults.
	Parameters Parameters

	// program is nil for the adapters that start none.
	program *program
}

// A Job is one conversation with an Agent.
type Job struct {
	Prompt string
	// FollowUps are the user's later turns.
	FollowUps []string
	// Sandbox has the workspace, a fresh home, the limits, and the writers for
	// the raw output. The Agent sets up the network.
	Sandbox sandbox.Spec
	// Stdout and Stderr get the agent's raw output.
	Stdout, Stderr io.Writer
	OnStep         func(transcript.Step)
	// Solve applies the task's solution to the workspace. Only the reference calls it.
	Solve func() error

	// Next, if set, is given the result so far after each conversation, and returns the next step or nil.
	Next func(transcript.Result) *Step

	// Hosts are allowed in direct mode besides the descriptor's, and TaskHosts in every mode.
	Hosts, TaskHosts []string
	// Upstream is the runtime, or nil in direct mode. Caps and OnRequest need one.
	Upstream  *meter.Upstream
	Caps      record.Caps
	OnRequest func(body []byte)
}

// A Result is what the agent did, and what its proxy saw.
type Result struct {
	transcript.Result
	RefusedHosts []string
	// Meter is nil in direct mode. Otherwise the tokens and the model are its own.
	Meter *meter.Report
}

// New checks the parameters against the descriptor. Relative paths in the
// descriptor start at the project's folder.
func New(proj *project.Project, d *descriptor.Agent, parameters map[string]any) (*Instance, error) {
	values, err := resolveParameters(d, parameters)
	if err != nil {
		return nil, err
	}
	a := &Instance{Descriptor: d, Parameters: values}
	if d.Adapter == descriptor.CommandAdapter || d.ClientName() != "" {
		a.program, err = newProgram(proj, d, values)
	}
	return a, err
}

// Model returns the model that the agent is asked to use, or "" for its default.
func (a *Instance) Model() string { return a.Parameters.text("model") }

// Client names the real client that the agent is, or returns "".
func (a *Instance) Client() string { return a.Descriptor.ClientName() }

// Control reports whether the agent uses no model.
func (a *Instance) Control() bool { return a.program == nil && a.Confined() }

// Confined reports whether the sandbox holds the agent. A service is beyond its reach.
func (a *Instance) Confined() bool { return a.Descriptor.Adapter != descriptor.HTTPAdapter }

// Protocols lists the model APIs in which the agent can use a runtime.
func (a *Instance) Protocols() []driver.Protocol {
	if a.program == nil {
		return nil
	}
	return a.program.client.Protocols
}

// Network says what the agent can reach when it runs in box.
func (a *Instance) Network(box sandbox.Sandbox, viaRuntime bool) record.Network {
	switch {
	case a.Control():
		return record.NetworkNone
	case !a.Confined() || !box.Isolation().Network:
		return record.NetworkOpen
	case viaRuntime:
		return record.NetworkRuntime
	default:
		return a.program.directNetwork()
	}
}

// Hosts lists what the agent may reach in direct mode.
func (a *Instance) Hosts() []string {
	if a.program == nil {
		return nil
	}
	return a.program.hosts()
}

// Secrets returns the credentials that the agent is given, by name.
func (a *Instance) Secrets() map[string]string {
	if a.program != nil {
		// An entry without a value passes on the user's own.
		secrets := redact.Inherited(sandbox.Inherit(a.Descriptor.Env...))
		maps.Copy(secrets, a.program.access.Secrets)
		return secrets
	}
	if key := a.service().key; key != "" {
		return map[string]string{a.Parameters.text("api_key_env"): key}
	}
	return nil
}

// Check proves, without spending tokens, that the agent can run, and returns its version.
func (a *Instance) Check(ctx context.Context, box sandbox.Sandbox, viaRuntime bool) (string, error) {
	d := a.Descriptor
	if viaRuntime && a.program == nil {
		return "", exitcode.New("runtime_mode_unsupported",
			"agent %s starts no program, so it cannot use a runtime", d.ID).
			WithHint("run it in direct mode")
	}
	if err := a.Installed(box); err != nil {
		return "", err
	}
	if err := a.MissingCredential(); err != nil && !viaRuntime {
		return "", err
	}
	return a.Version(ctx, box)
}

// Version returns the version of the agent's program or service, or "" if it tells none.
func (a *Instance) Version(ctx context.Context, box sandbox.Sandbox) (string, error) {
	switch d := a.Descriptor; {
	case a.program != nil:
		return a.program.pinnedVersion(ctx, box)
	case d.Adapter == descriptor.HTTPAdapter:
		return a.service().check(ctx)
	case d.Adapter == descriptor.FakeAdapter && a.Parameters["report_version"] == false:
		return "", nil
	default:
		return d.Version, nil
	}
}

// Installed reports what is missing of the agent's programs. It starts none of them.
func (a *Instance) Installed(box sandbox.Sandbox) error {
	if a.program != nil {
		if err := a.program.installed(box); err != nil {
			return err
		}
	}
	for _, tool := range a.Descriptor.RequiredTools {
		if _, err := box.LookPath(tool); err != nil {
			return driver.ErrNotInstalled.New("agent %s needs %s, which is not installed or not on PATH",
				a.Descriptor.ID, tool).
				WithHint("install it, or correct required_tools in %s", a.Descriptor.File)
		}
	}
	return nil
}

// MissingCredential returns the error that names the variable to set for direct mode, or nil.
func (a *Instance) MissingCredential() error {
	if a.program == nil {
		return nil
	}
	return a.program.noAccess
}

// Run has the agent do the job. Whatever it or its provider did, cancellation
// included, is in the Result; an error means that it could not be run.
func (a *Instance) Run(ctx context.Context, box sandbox.Sandbox, job Job) (Result, error) {
	var result Result
	var err error
	if a.program != nil {
		result, err = a.program.run(ctx, box, job)
	} else {
		result.Result, err = job.inSteps(func(step Step) (transcript.Result, error) {
			job.Prompt, job.Sandbox.Limits.Time = step.Prompt, step.Limit
			return a.runInProcess(ctx, job)
		})
	}
	result.Agent = a.Descriptor.ID
	return result, err
}
