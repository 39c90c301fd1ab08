// Package importer turns public task sets into tasks. It executes nothing from
// them, records where each came from, and names what it cannot honour.
package importer

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// version is that of every imported task.
const version = "1.0.0"

// Item is one task of a set, not yet read.
type Item struct {
	Name string
	// convert also returns what the task does not honour of its source.
	convert func(context.Context) (d task.Draft, notes []string, err error)
}

// Result says what became of each item.
type Result struct {
	Imported []Imported `json:"tasks"`
	// Present lists the ids that the project already had, which were left alone.
	Present []string  `json:"already_present"`
	Refused []Refusal `json:"refused"`
	Notes   []*Note   `json:"notes"`
}

// Imported is a task that was written.
type Imported struct {
	UID  string `json:"uid"`
	Path string `json:"path"`
}

// Refusal is an item that gave no task.
type Refusal struct {
	Name string `json:"name"`
	*output.Problem
}

// Note is something that could not be honoured, and the tasks it concerns.
type Note struct {
	Message string   `json:"message"`
	Tasks   []string `json:"tasks"`
}

// Import writes each item as a task, and goes on past those that it must refuse.
func Import(
	ctx context.Context, p *project.Project, items []Item, progress func(done, total int, name string),
) (*Result, error) {
	r := &Result{}
	for i, item := range items {
		progress(i, len(items), item.Name)
		var t *task.Task
		d, notes, err := item.convert(ctx)
		if err == nil {
			t, err = d.Write(p)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, fs.ErrExist):
			r.Present = append(r.Present, d.ID)
		case err != nil:
			r.Refused = append(r.Refused, Refusal{item.Name, output.ProblemOf(err)})
		default:
			r.Imported = append(r.Imported, Imported{t.UID(), t.Dir})
			r.note(t.ID, notes)
		}
	}
	return r, nil
}

func (r *Result) note(id string, messages []string) {
	for _, message := range messages {
		i := slices.IndexFunc(r.Notes, func(n *Note) bool { return n.Message == message })
		if i < 0 {
			i, r.Notes = len(r.Notes), append(r.Notes, &Note{Message: message})
		}
		r.Notes[i].Tasks = append(r.Notes[i].Tasks, id)
	}
}

// Err is nil if no task was refused.
func (r *Result) Err() error {
	if len(r.Refused) == 0 {
		return nil
	}
	return exitcode.New("import_refused", "refused %s", output.Count(len(r.Refused), "task")).
		WithHint("follow the hint of each, then import again")
}
