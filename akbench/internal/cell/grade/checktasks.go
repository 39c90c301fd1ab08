package grade

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// TaskChecker checks each task's files. With Sources it also reaches the task's
// repository, and with a Grader too it runs the task.
type TaskChecker struct {
	Registry *descriptor.Registry
	Sources  *checkout.Store
	Grader   *Grader
	Options  Options
}

// TaskReport is the outcome for all the tasks.
type TaskReport struct {
	Invalid int           `json:"invalid"`
	Tasks   []CheckedTask `json:"tasks"`
}

// CheckedTask is the outcome for one task.
type CheckedTask struct {
	UID      string   `json:"uid"` // the folder's name, for a task that cannot be read
	Path     string   `json:"path"`
	OK       bool     `json:"ok"`
	Problems []string `json:"problems"`
	// Warnings leave the task valid.
	Warnings []string `json:"warnings"`

	Verification *Verification `json:"verification,omitempty"`
}

// Check checks the folders, several at a time. The only errors are those of [Grader.Verify].
func (c TaskChecker) Check(
	ctx context.Context, folders []task.Folder, onProgress func(done, total int, uid string),
) (*TaskReport, error) {
	report := &TaskReport{Tasks: make([]CheckedTask, len(folders))}
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, folder := range folders {
		checked := &report.Tasks[i]
		*checked = CheckedTask{UID: folder.Name(), Path: folder.Dir, Problems: folder.Problems(c.Registry)}
		if folder.Task != nil {
			checked.Warnings = folder.Task.Warnings()
		}
		if len(checked.Problems) == 0 {
			if err := containers.Check(ctx, folder.Task); err != nil {
				checked.Problems = []string{fmt.Sprintf("%v: %s", err, exitcode.Describe(err).Hint)}
			}
		}
		if len(checked.Problems) > 0 || c.Sources == nil {
			done.Add(1)
			continue
		}
		group.Go(func() error {
			onProgress(int(done.Load()), len(folders), checked.UID)
			defer done.Add(1)
			return c.try(ctx, folder.Task, checked)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i := range report.Tasks {
		checked := &report.Tasks[i]
		if checked.OK = len(checked.Problems) == 0; !checked.OK {
			report.Invalid++
		}
	}
	return report, nil
}

// try adds what shows only by reaching a sound task's repository, or by running it.
func (c TaskChecker) try(ctx context.Context, t *task.Task, checked *CheckedTask) error {
	if c.Grader == nil {
		if err := c.Sources.CheckSource(ctx, t); err != nil {
			checked.Problems = []string{fmt.Sprintf("%v: %s", err, exitcode.Describe(err).Hint)}
		}
		return ctx.Err()
	}
	v, err := c.Grader.Verify(ctx, c.Sources, t, c.Options)
	checked.Warnings = append(checked.Warnings, v.Unguarded...)
	if checked.Verification = &v; !v.OK() {
		checked.Problems = []string{fmt.Sprintf("%s: %s", v.Status, v.Detail)}
	}
	return err
}

// Err is nil if every task is valid.
func (r *TaskReport) Err() error {
	if r.Invalid == 0 {
		return nil
	}
	return exitcode.New("invalid_task", "found %s", output.Count(r.Invalid, "invalid task")).
		WithHint("correct the problems listed for each")
}
