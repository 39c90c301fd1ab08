package cell

import (
	"context"
	"maps"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// CheckWriter reports what would keep spec's agent from working for [Runner.Write], without spending tokens.
func (r *Runner) CheckWriter(ctx context.Context, spec Spec) error {
	var p prepared
	defer p.release()
	spec.Mode = spec.mode()
	err := r.prepareAgent(ctx, spec, &p)
	if err != nil {
		return err
	}
	if !p.agent.Confined() || !r.Sandbox.Isolation().Files {
		return exitcode.New("sandbox_required", "outside the sandbox, %s could read the tasks", spec.Agent.ID).
			WithHint("name an agent that starts a program, and leave out --no-sandbox")
	}
	p.connection, err = r.connect(ctx, spec, p)
	return err
}

// Write has the agent work on spec's prompt in a new folder that holds only the given files. It returns
// all the files that are there afterwards, with credentials screened, or none if the agent did not finish.
// The run may be returned with an error, since it is paid for.
func (r *Runner) Write(ctx context.Context, spec Spec, given workspace.Diff) (*record.Run, workspace.Diff, error) {
	dir := filepath.Join(r.scratch.Dir, record.NewUID()+"-files")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, nil, err
	}
	defer workspace.Discard(dir)
	if err := given.Apply(dir); err != nil {
		return nil, nil, err
	}
	run, err := r.RunIn(ctx, spec, dir)
	if err != nil || run.State != record.Completed {
		return run, nil, err
	}
	agent, err := r.agentFor(spec)
	if err != nil {
		return run, nil, err
	}
	secrets := redact.Credentials(os.Environ())
	maps.Copy(secrets, agent.Secrets())
	screen := redact.New(secrets).ValuesOnly()
	left, err := workspace.Overlay(dir, "")
	for _, file := range left {
		if file.New != nil {
			file.New.Data = screen.Bytes(file.New.Data, nil)
		}
	}
	return run, left, err
}
