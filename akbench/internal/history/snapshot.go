package history

import (
	"cmp"
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// Snapshot returns what the history keeps of a task.
func Snapshot(t *task.Task) (Task, error) {
	digest, err := t.Digest()
	snapshot := Task{
		UID: t.UID(), Digest: digest, Title: t.Title, Category: t.Category, Difficulty: string(t.Difficulty),
		Prompt: t.Statement, Constraints: t.Constraints, Turns: t.Turns, Notes: t.Notes,
	}
	if t.Provenance != nil {
		snapshot.Credit = t.Provenance.Credit
	}
	return snapshot, err
}

// RecordWithTask stores a standalone run with a snapshot of its task. The run is paid for, so an interrupt
// does not stop that.
func (s *Runs) RecordWithTask(ctx context.Context, run *record.Run, t *task.Task) error {
	snapshot, err := Snapshot(t)
	return cmp.Or(err, s.Record(context.WithoutCancel(ctx), run, snapshot))
}
