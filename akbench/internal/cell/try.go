package cell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A try is one run of a cell, which an infrastructure error may repeat.
type try struct {
	*Runner
	spec Spec
	prepared

	run   *record.Run
	files artifacts
	// verified is what is graded in a task that lives in its image.
	verified []containers.Verification
}

// An outcome stops a try in a state that is no fault of akbench's machinery.
type outcome struct {
	state  record.State
	reason string
}

func (e outcome) Error() string { return e.reason }

// finish takes the try to a final state.
func (a *try) finish(ctx context.Context) {
	defer a.release()
	a.end(ctx, a.steps(ctx))
}

func (a *try) end(ctx context.Context, err error) {
	state := record.InfrastructureError
	if end, ok := errors.AsType[outcome](err); ok {
		state = end.state
	}
	switch {
	case err == nil:
		state = record.Completed
	case ctx.Err() != nil && !state.Scored():
		state, a.run.Error = record.Cancelled, "the run was cancelled"
	default:
		a.run.Error = err.Error()
	}
	a.enter(state, a.run.Error)
	a.run.FailureClass, a.run.FinishedAt = state.Class(), time.Now().UTC()
}

// steps is the whole way of a cell.
func (a *try) steps(ctx context.Context) error {
	began := time.Now()
	a.enter(record.Validating, "")
	if err := a.validate(ctx); err != nil {
		return err
	}

	a.enter(record.CreatingWorkspace, "")
	area, err := a.newWorkArea(a.workAreaDir())
	defer a.cleanUp(area)
	if err != nil {
		return err
	}
	watch, err := a.watch(ctx, area)
	if err != nil {
		return err
	}
	a.run.Timings.SetupSeconds = time.Since(began).Seconds()

	err = a.work(ctx, area, watch)
	if a.run.Verdict() != record.VerdictPassed && !exceededDisk(err) {
		// A full disk fails agents and tests alike, and says nothing about either.
		if full := diskFull(area.Root); full != nil {
			a.run.Evaluation = nil
			return full
		}
	}
	return err
}

// work has the agent do the task, and grades what it leaves.
func (a *try) work(ctx context.Context, area *workArea, watch *watch) error {
	if a.spec.Task.InImage() {
		return a.workInImage(ctx, area, watch)
	}
	a.enter(record.Executing, "")
	result, err := a.execute(ctx, area, watch)
	if err != nil {
		return err
	}

	a.enter(record.Collecting, "")
	diff, err := a.collect(ctx, area, watch, result)
	if result.Status == transcript.Timeout && err == nil && !a.spec.NoGrade {
		return a.evaluateLate(ctx, diff, result.Error)
	}
	if result.Status != transcript.Completed {
		return outcome{record.State(result.Status), result.Error}
	}
	if err != nil {
		return outcome{record.Failed, "what the agent left cannot be collected: " + err.Error()}
	}
	if a.spec.NoGrade {
		return nil
	}

	a.enter(record.Evaluating, "")
	return a.evaluate(ctx, diff)
}

func (a *try) enter(state record.State, note string) {
	slog.Debug("run", "uid", a.run.UID, "state", state)
	a.run.State = state
	a.run.History = append(a.run.History, record.Transition{State: state, At: time.Now().UTC(), Note: note})
}

func (a *try) validate(ctx context.Context) (err error) {
	a.prepared, err = a.prepare(ctx, a.spec)
	a.describe()
	if err == nil {
		return nil
	}
	if described := exitcode.Describe(err); !described.Temporary {
		return outcome{record.InvalidConfiguration, err.Error() + "; " + described.Hint}
	}
	return err
}

func (a *try) workAreaDir() string {
	if a.spec.KeepWorkspace {
		return filepath.Join(a.Project.Paths.Workspaces, a.run.UID)
	}
	return filepath.Join(a.scratch.Dir, a.run.UID)
}

// cleanUp removes the work area. Of one that is kept it removes all but the workspace,
// since the home can hold credentials.
func (a *try) cleanUp(s *workArea) {
	if !a.spec.KeepWorkspace || a.spec.Task.InImage() {
		a.discard(s.Root)
		return
	}
	workspace.Discard(s.Home)
	a.run.WorkspacePath = s.Workspace
}

func (a *try) execute(ctx context.Context, s *workArea, w *watch) (agents.Result, error) {
	return a.runAgent(ctx, a.box, a.job(s, w))
}

func (a *try) runAgent(ctx context.Context, box sandbox.Sandbox, job agents.Job) (agents.Result, error) {
	var stdout, stderr rawLog
	a.grantNetwork(&job)
	job.FollowUps, job.Stdout, job.Stderr = a.spec.Task.Turns, &stdout, &stderr
	if a.spec.OnStep != nil {
		job.OnStep = attempt.ScreenSteps(a.screen(), a.spec.OnStep)
	}
	result, err := a.agent.Run(ctx, box, job)
	a.files[record.StdoutFile], a.files[record.StderrFile] = stdout.bytes(), stderr.bytes()
	if err != nil {
		return result, err
	}
	a.observe(result)

	var trajectory bytes.Buffer
	err = transcript.WriteATIF(&trajectory, result.Result)
	a.files[record.TrajectoryFile], a.files[record.MessageFile] = trajectory.Bytes(), []byte(result.FinalMessage)
	return result, errors.Join(err, a.observeRuntime(result.Meter))
}

// collect takes what the agent left. All its processes have ended.
func (a *try) collect(ctx context.Context, s *workArea, w *watch, result agents.Result) (workspace.Diff, error) {
	w.plugins.Home(s.Home)
	a.run.Plugins = append(a.run.Plugins, w.plugins.Evidence(result.Result, w.fromDryRun)...)
	if err := a.collectMemory(s, result.Result); err != nil {
		return nil, err
	}
	diff, leftOut, err := s.Collect(ctx, a.withPlugins.Base, a.layout.Owns)
	if a.run.LeftOut = leftOut; len(diff) > 0 {
		a.keepDiff(context.WithoutCancel(ctx), diff)
	}
	return diff, err
}

func (a *try) keepDiff(ctx context.Context, diff workspace.Diff) {
	screen := a.screen()
	patch, screened := screenedPatch(diff, screen)
	a.files[record.DiffFile], a.run.DiffScreened = patch, &screened
	// Only an export needs this, so the run can do without.
	if onSource, err := a.start.OnSource(ctx, diff); err != nil {
		slog.Warn("the diff may not apply to the source's commit", "run", a.run.UID, "error", err)
	} else if onSource != nil {
		a.files[record.SourceDiffFile], _ = screenedPatch(onSource, screen)
	}
}

func (a *try) collectMemory(s *workArea, result transcript.Result) error {
	if s.access == nil {
		return nil
	}
	memory, store, err := s.access.End(result)
	if err != nil {
		return err
	}
	a.run.Memory = memory
	if memory.Kept = memory.Arm == record.Learning; memory.Kept {
		for name, data := range store {
			a.files[record.MemoryDir+"/"+name] = data
		}
	}
	return nil
}

func (a *try) evaluate(ctx context.Context, diff workspace.Diff) error {
	began := time.Now()
	options := a.spec.grading()
	// Unless the folders above a copy look empty, the tests
	// would pick up a go.work or a pytest.ini of the project's.
	if a.box.Isolation().Parents {
		options.Scratch = a.scratch.Dir
	}
	result, err := a.grade(ctx, diff, options)
	a.run.Timings.GradingSeconds += time.Since(began).Seconds()
	if err != nil {
		return outcome{record.EvaluationError, err.Error()}
	}
	a.run.Evaluation = &result.Evaluation
	for name, data := range result.Files {
		a.files[record.EvaluationDir+"/"+name] = data
	}
	if result.Verdict.Broken() {
		return outcome{record.EvaluationError, result.Details}
	}
	return nil
}

func (a *try) grade(ctx context.Context, diff workspace.Diff, options grade.Options) (grade.Result, error) {
	conduct := behaviour.ConductOf(a.run, a.files)
	if a.spec.Task.InImage() {
		return a.grader.GradeVerified(ctx, a.start, a.verified, conduct, options)
	}
	return a.grader.GradeRun(ctx, a.start, diff, conduct, options)
}

// evaluateLate grades the work of an agent whose time is up. The run is a timeout whatever comes of
// that: a grading that breaks must not turn a failure into missing data.
func (a *try) evaluateLate(ctx context.Context, diff workspace.Diff, reason string) error {
	a.enter(record.Evaluating, "")
	err := a.evaluate(ctx, diff)
	a.run.LateEvaluation, a.run.Evaluation = a.run.Evaluation, nil
	if err != nil {
		return outcome{record.Timeout, reason + "; its work could not be graded"}
	}
	return outcome{record.Timeout, fmt.Sprintf("%s; the verdict on its work until then is %s, which does not count",
		reason, a.run.LateEvaluation.Verdict)}
}

func (a *try) screen() *redact.Screen { return redact.New(a.secrets(a.spec)) }
