package host

import (
	"context"
	"os"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/internal/limits"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// An environment starts each command anew with the same view of the machine.
type environment struct {
	machine *machine
	spec    sandbox.Spec
	temp    string // TMPDIR
}

func (m *machine) Open(_ context.Context, spec sandbox.Spec) (sandbox.Environment, error) {
	e := &environment{machine: m, spec: spec, temp: "/tmp"}
	e.spec.Limits = spec.Limits.WithDefaults()
	if m.kind != bubblewrap { // which gives each command a /tmp of its own
		var err error
		if e.temp, err = os.MkdirTemp("", "rigkit-"); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *environment) Path(outside string) string { return outside }

func (e *environment) Close() error {
	if e.machine.kind != bubblewrap {
		workspace.Discard(e.temp)
	}
	return nil
}

// A launch is a command with everything decided that its Spec left open.
type launch struct {
	sandbox.Spec
	command sandbox.Command
	temp    string
	environ []string // all its variables
	view    view
}

func (e *environment) newLaunch(command sandbox.Command) *launch {
	l := &launch{Spec: e.spec, command: command, temp: e.temp}
	l.Env = slices.Concat(l.Env, command.Env)
	l.view = e.machine.viewFor(l)
	if e.machine.kind == seatbelt {
		l.view.env = append(l.view.env, awayFromTmp(l.temp)...)
	}
	l.environ = l.variables()
	return l
}

func (e *environment) Run(ctx context.Context, command sandbox.Command) (sandbox.Result, error) {
	if err := command.Check(); err != nil {
		return sandbox.Result{}, err
	}
	l := e.newLaunch(command)
	return limits.Enforce(ctx, l.Limits, l.view.writable, command,
		func(ctx context.Context, capped sandbox.Command) (sandbox.Result, error) {
			l.command = capped
			return e.machine.execute(ctx, l)
		})
}
