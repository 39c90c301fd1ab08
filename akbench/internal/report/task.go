package report

import (
	"cmp"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

type taskPage struct {
	frame
	Task history.Task
	// ChangedOnDisk is set when the task is no longer what its newest runs saw.
	ChangedOnDisk bool
	Groups        []*taskGroup
	RunCount      int
}

// taskGroup is the task's runs in one experiment.
type taskGroup struct {
	Title, UID string
	// Earlier is set when some of them saw other content than the page shows.
	Earlier bool
	Rows    []*taskRow
}

type taskRow struct {
	Variant string
	Marks   []mark

	uid string
}

func (s *Site) newTaskPage(task history.Task) (*taskPage, error) {
	task, err := screened(s.Reader, task)
	page := &taskPage{frame: newFrame(s.Reader, cmp.Or(task.Title, task.UID)), Task: task}
	if s.DigestOnDisk != nil {
		page.ChangedOnDisk = cmp.Or(s.DigestOnDisk(task.UID), task.Digest) != task.Digest
	}
	return page, err
}

// Href leads from the site's folder to the page.
func (p *taskPage) Href() string { return pageOf(tasksDir, p.Task.UID) }

// add enters a run. The runs of one experiment must come together.
func (p *taskPage) add(e *history.Experiment, m mark) {
	if n := len(p.Groups); n == 0 || p.Groups[n-1].UID != e.UID {
		group := &taskGroup{Title: title(e), UID: e.UID}
		for _, v := range e.Variants {
			group.Rows = append(group.Rows, &taskRow{Variant: analysis.Name(v.Label, v.Control), uid: v.UID})
		}
		p.Groups = append(p.Groups, group)
	}
	group := p.Groups[len(p.Groups)-1]
	group.Earlier = group.Earlier || m.taskDigest != p.Task.Digest
	if i := slices.IndexFunc(group.Rows, func(row *taskRow) bool { return row.uid == m.Arm.UID }); i >= 0 {
		group.Rows[i].Marks = append(group.Rows[i].Marks, m)
		p.RunCount++
	}
}

// Tally counts the row's scored runs.
func (r *taskRow) Tally() stats.Tally { return tallyOf(r.Marks) }
