package cell

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Options says where and how a Runner works.
type Options struct {
	Project  *project.Project
	Registry *descriptor.Registry
	Sandbox  sandbox.Sandbox
	// Worker names this process in the records.
	Worker string
}

// A Runner runs cells. What cells share, such as a prepared task or an agent's
// version, it works out once. It is safe for concurrent use.
type Runner struct {
	Options
	tasks    *checkout.Store
	grader   *grade.Grader
	scratch  *workspace.Scratch
	runtimes *modelserver.Pool
	plugins  *plugin.Library

	agents  concurrent.Memo[agentKey, *agents.Instance]
	arms    concurrent.Memo[armKey, arm]
	digests concurrent.Memo[descriptor.Document, string]
	// silent holds the command agents that sent the recording endpoint nothing.
	silent sync.Map
	// removing takes away the work areas of runs that have ended.
	removing errgroup.Group
}

// NewRunner returns a runner, which the caller must close.
func NewRunner(options Options) (*Runner, error) {
	folder, err := workspace.NewScratch(options.Project.Paths.Workspaces, "akbench")
	if err != nil {
		return nil, err
	}
	r := &Runner{
		Options:  options,
		tasks:    checkout.NewStore(options.Sandbox, options.Project.Paths.Repositories),
		grader:   grade.New(options.Sandbox, options.Registry),
		scratch:  folder,
		plugins:  &plugin.Library{Project: options.Project, Sandbox: options.Sandbox},
		runtimes: modelserver.NewPool(options.Project.Root, options.Project.Paths.RuntimeInstances),
	}
	r.tasks.Images.Sweep()
	r.removing.SetLimit(runtime.GOMAXPROCS(0))
	r.grader.Judges = r.Judges
	return r, nil
}

// Close stops the managed runtimes, and removes the workspaces that were not to be kept.
func (r *Runner) Close() error {
	r.runtimes.Close()
	_ = r.removing.Wait() // What they could not remove is tried again with the scratch folder.
	return r.scratch.Close()
}

// Check reports what would keep a cell from running, without spending tokens.
// It prepares the task, which can take long the first time.
func (r *Runner) Check(ctx context.Context, spec Spec) error {
	p, err := r.prepare(ctx, spec.withDefaults())
	p.release()
	return err
}

// Run runs a cell, and leaves its record and artifacts in record.Dir. Whatever
// goes wrong is in the record; an error means that this could not be written.
func (r *Runner) Run(ctx context.Context, spec Spec) (*record.Run, error) {
	spec = spec.withDefaults()
	spec.RunUID = cmp.Or(spec.RunUID, record.NewUID())
	a := r.newTry(spec)
	a.finish(ctx)
	for a.run.State == record.InfrastructureError && a.run.Retries < spec.Retries && backOff(ctx, a.run) {
		a = a.again()
		a.finish(ctx)
	}
	run, err := a.files.save(record.Dir(r.Project.Paths.Artifacts, spec.RunUID), a.run, a.screen())
	if err != nil {
		return nil, fmt.Errorf("saving %s: %w", spec.RunUID, err)
	}
	return run, nil
}

// backOff gives a provider time to recover, and reports whether to go on.
func backOff(ctx context.Context, failed *record.Run) bool {
	pause := min(time.Second<<min(failed.Retries, 6), time.Minute)
	slog.Debug("retrying after an infrastructure error", "run", failed.UID, "wait", pause)
	return concurrent.Sleep(ctx, pause) == nil
}
