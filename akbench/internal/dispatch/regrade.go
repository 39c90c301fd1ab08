package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Regrader grades an experiment's stored diffs against the tasks as they now are.
type Regrader struct {
	Store   *history.Store
	Tasks   task.Set
	Sources *checkout.Store
	Grader  *grade.Grader
	Options grade.Options
	// All also regrades the runs whose task has not changed.
	All bool
	// OnlyEarlierRules keeps to the results that earlier grading rules gave.
	OnlyEarlierRules bool
	Concurrency      int
	// OnProgress is called after each run. Calls do not overlap.
	OnProgress func(done, total int)
}

// Regraded is what became of one run.
type Regraded struct {
	RunUID     string         `json:"run_uid"`
	TaskUID    string         `json:"task_uid"`
	VariantUID string         `json:"variant_uid"`
	Repetition int            `json:"repetition"`
	Before     record.Verdict `json:"before"`
	// After is empty if the run could not be graded, and Error then says why.
	After record.Verdict `json:"after"`
	// Unaffected says that the present rules judge its task as the earlier ones did, so its evaluation stands.
	Unaffected bool `json:"unaffected,omitempty"`
	// Kept says why the run can never be graded again. After is then Before.
	Kept  string `json:"kept,omitempty"`
	Error string `json:"error,omitempty"`
}

// Regrade adds an evaluation to each run that is due one, and returns those
// runs. It refuses at the start if a task's code, and not only its tests, has changed.
func (r *Regrader) Regrade(ctx context.Context, e *history.Experiment) ([]Regraded, error) {
	results, err := r.due(ctx, e)
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Concurrency)
	var mu sync.Mutex
	done := 0
	for i := range results {
		group.Go(func() error {
			err := r.regrade(ctx, &results[i])
			mu.Lock()
			defer mu.Unlock()
			done++
			r.OnProgress(done, len(results))
			return err
		})
	}
	return results, group.Wait()
}

func (r *Regrader) due(ctx context.Context, e *history.Experiment) (due []Regraded, err error) {
	current := map[string]string{} // digests, by the stored task's uid
	for _, stored := range e.Tasks {
		t, err := r.task(stored.UID)
		if err != nil {
			return nil, err
		}
		if source, err := r.Sources.Fingerprint(ctx, t); err != nil {
			return nil, err
		} else if source != stored.SourceDigest {
			return nil, exitcode.New("task_source_changed",
				"the starting code of the task %s has changed, so the stored diffs do not apply to it", stored.UID).
				WithHint("restore its source, mutation and setup; only its tests and their settings may change")
		}
		if current[stored.UID], err = t.Digest(); err != nil {
			return nil, err
		}
	}
	for run, err := range r.Store.Runs.Records(ctx, history.Filter{Experiment: e.UID}) {
		if err != nil {
			return nil, err
		}
		if !r.isDue(run, current[run.TaskUID]) {
			continue
		}
		unaffected, err := r.isUnaffected(run, current[run.TaskUID])
		if err != nil {
			return nil, err
		}
		due = append(due, Regraded{
			RunUID: run.UID, TaskUID: run.TaskUID, VariantUID: run.VariantUID, Repetition: run.Repetition,
			Before: run.Verdict(), Unaffected: unaffected,
		})
	}
	return due, nil
}

// gradedBy returns the digest of the task that gave the run its latest evaluation.
func gradedBy(run history.Run) string {
	if n := len(run.Regrades); n > 0 {
		return run.Regrades[n-1].TaskDigest
	}
	return run.Manifest.Task.Digest
}

// isUnaffected reports whether grading a run again could only repeat what earlier rules found.
func (r *Regrader) isUnaffected(run history.Run, taskDigest string) (bool, error) {
	if r.All || run.State != record.Completed || gradedBy(run) != taskDigest {
		return false, nil
	}
	t, err := r.task(run.TaskUID)
	if err != nil {
		return false, err
	}
	since, err := r.Grader.UnchangedSince(t, r.Options)
	return run.GradingRules >= since, err
}

func (r *Regrader) isDue(run history.Run, taskDigest string) bool {
	switch {
	case run.State == record.Completed && run.GradingRules < record.GradingRules:
		return true
	case r.OnlyEarlierRules:
		return false
	default:
		return run.State == record.EvaluationError ||
			run.State == record.Completed && (r.All || gradedBy(run) != taskDigest)
	}
}

// task finds a stored task, whose version its correction may have raised.
func (r *Regrader) task(uid string) (*task.Task, error) {
	id, _, _ := strings.Cut(uid, "@")
	return r.Tasks.Find(id)
}

// regrade puts a grading that breaks in result, and leaves the run's last verdict standing.
func (r *Regrader) regrade(ctx context.Context, result *Regraded) error {
	run, err := r.Store.Runs.Get(ctx, result.RunUID)
	if err != nil {
		return err
	}
	var regrade history.Regrade
	if result.Unaffected {
		regrade = history.Regrade{TaskDigest: gradedBy(run), Evaluation: *run.Evaluation}
	} else {
		regrade, err = r.grade(ctx, run.Run)
	}
	regrade.At, regrade.GradingRules = time.Now().UTC(), record.GradingRules
	if errors.Is(err, errScreened) || errors.Is(err, errConductScreened) || errors.Is(err, errInImage) {
		result.After, result.Kept = result.Before, err.Error()
		return nil
	}
	if errors.Is(err, host.ErrUnavailable) {
		return err
	}
	if err == nil {
		if err = r.Store.Runs.AddRegrade(ctx, run, regrade); err != nil && !errors.Is(err, history.ErrTaken) {
			return err
		}
	}
	if err != nil {
		result.Error = err.Error()
		return ctx.Err()
	}
	result.After = regrade.Evaluation.Verdict
	return nil
}

func (r *Regrader) grade(ctx context.Context, run *record.Run) (regrade history.Regrade, err error) {
	t, err := r.task(run.TaskUID)
	if err != nil {
		return regrade, err
	}
	if t.InImage() {
		return regrade, errInImage
	}
	start, err := r.Sources.PrepareIn(ctx, t, r.Options.Image, false)
	if err != nil {
		return regrade, err
	}
	files, err := r.files(ctx, run)
	if err != nil {
		return regrade, err
	}
	diff, err := agentsDiff(ctx, run, start, files[record.DiffFile])
	if err != nil {
		return regrade, err
	}
	conduct := behaviour.ConductOf(run, files)
	result, err := r.Grader.GradeRun(ctx, start, diff, conduct, r.Options)
	if err != nil {
		return regrade, err
	}
	if len(result.Checks) > 0 && conduct.Screened() {
		return regrade, errConductScreened
	}
	if result.Verdict.Broken() {
		return regrade, errors.New(result.Details)
	}
	regrade.Evaluation = result.Evaluation
	regrade.TaskDigest, err = t.Digest()
	return regrade, err
}

// files reads what the agent left, as far as the run has it.
func (r *Regrader) files(ctx context.Context, run *record.Run) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, a := range run.Artifacts {
		if a.Path != record.DiffFile && a.Path != record.MessageFile && a.Path != record.TrajectoryFile {
			continue
		}
		data, err := r.Store.Files.Read(ctx, run, a.Path)
		if err != nil {
			return nil, err
		}
		if manifest.Bytes(data) != a.Checksum {
			return nil, errors.New(a.Path + " has changed since it was stored")
		}
		files[a.Path] = data
	}
	return files, nil
}

var (
	errInImage  = errors.New("its work was the state of a container, which is gone")
	errScreened = errors.New(
		"screening replaced a credential in the stored diff, so it is not what the agent wrote")
	errConductScreened = errors.New("screening replaced a credential in the stored answer or commands, " +
		"so they are not the agent's")
)

// agentsDiff reads a stored patch, unless screening has changed it.
func agentsDiff(ctx context.Context, run *record.Run, start *checkout.Start, patch []byte) (workspace.Diff, error) {
	if len(patch) == 0 {
		return nil, nil // the agent changed nothing
	}
	if run.DiffScreened != nil {
		if *run.DiffScreened {
			return nil, errScreened
		}
		return start.DiffOfPatch(ctx, patch)
	}
	// The record does not say, so only the markers can. A patch hides those of a binary file.
	if redact.HasValueMarker(patch) {
		return nil, errScreened
	}
	diff, err := start.DiffOfPatch(ctx, patch)
	if slices.ContainsFunc(diff, func(c workspace.Change) bool {
		return c.Binary() && redact.HasValueMarker(c.New.Content())
	}) {
		return nil, errScreened
	}
	return diff, err
}

// RegradeFailure returns the error for the first run that could not be graded, or nil.
func RegradeFailure(runs []Regraded) error {
	for _, run := range runs {
		if run.Error != "" {
			return exitcode.New("regrade_incomplete", "%s could not be regraded: %s", run.RunUID, run.Error).
				WithHint("fix the cause and regrade again; until then, such runs keep their last verdict")
		}
	}
	return nil
}
