package cell

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// RunIn has the agent work on spec's prompt in the user's own folder, in place.
// There is no task, so nothing is set up or graded. An error means that the
// agent could not be started, or the record not written.
func (r *Runner) RunIn(ctx context.Context, spec Spec, dir string) (*record.Run, error) {
	a, err := r.workIn(ctx, spec, dir)
	if err != nil {
		return nil, err
	}
	return a.files.save(record.Dir(r.Project.Paths.Artifacts, a.run.UID), a.run, a.screen())
}

// workIn is RunIn, but saves nothing.
func (r *Runner) workIn(ctx context.Context, spec Spec, dir string) (*try, error) {
	spec.Task, spec.RunUID = &task.Task{}, record.NewUID()
	a := r.newTry(spec.withDefaults())
	defer a.release()
	err := r.prepareAgent(ctx, a.spec, &a.prepared)
	if err == nil {
		a.connection, err = r.connect(ctx, a.spec, a.prepared)
	}
	if err != nil {
		return nil, err
	}
	a.describe()
	a.layout, a.run.WorkspacePath = &plugin.Layout{}, dir
	a.run.TaskUID, a.run.Manifest.Task = "", record.TaskPin{}

	s := &workArea{Dirs: attempt.Dirs{Workspace: dir, Home: filepath.Join(r.scratch.Dir, spec.RunUID)}}
	s.confinement = sandbox.Spec{Dir: dir, Tools: []string{"go", "node", "npm", "python3", "cargo"}}
	if err := os.Mkdir(s.Home, 0o700); err != nil {
		return nil, err
	}
	defer workspace.Discard(s.Home)
	a.enter(record.Executing, "")
	result, err := a.execute(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	if result.Status != transcript.Completed {
		err = outcome{record.State(result.Status), result.Error}
	}
	a.end(ctx, err)
	return a, nil
}
