package report

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html/template"
	"iter"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// maxGroup is how many runs of a task a reader can choose among, to see two side by side.
const maxGroup = 100

// runGroup is the runs of one task in one experiment. They are shown in place of the page, one or two at a time.
type runGroup struct {
	Experiment, ExperimentUID string
	Task                      history.Task
	Articles                  []article
	// Page is the file that the group belongs to, unless it is in that file. Home is the id of its place there.
	Page, Home string
	OnTaskPage bool
	// These lead to other pages, where there are any.
	TaskHref, ExperimentHref string

	arms []armView
}

// An article is a run, ready for a page.
type article struct {
	mark
	// Number is the run's place in its group.
	Number int
	Body   template.HTML

	run history.Run
}

// groups streams the runs of an experiment, or of one of its tasks.
func (r *Reader) groups(ctx context.Context, e *history.Experiment, taskUID string) iter.Seq2[*runGroup, error] {
	views := variantViews(e)
	arms, tasks := map[string]*armView{}, map[string]history.Task{}
	filter := history.Filter{Experiment: e.UID, Task: taskUID, ByTask: true}
	for i, arm := range views {
		arms[arm.UID] = &views[i]
	}
	for _, t := range e.Tasks {
		t.Title = cmp.Or(t.Title, t.UID)
		tasks[t.UID] = t
	}
	articles := readRuns(ctx, r, filter, func(run history.Run) (article, error) {
		if arms[run.VariantUID] == nil || tasks[run.TaskUID].UID == "" {
			return article{}, nil // filed since the experiment was read
		}
		return r.article(ctx, run, tasks[run.TaskUID], arms[run.VariantUID])
	})
	return func(yield func(*runGroup, error) bool) {
		var group *runGroup
		for a, err := range articles {
			if err != nil {
				yield(nil, err)
				return
			}
			if a.Arm == nil {
				continue
			}
			if group == nil || group.Task.UID != a.task || len(group.Articles) == maxGroup {
				if group != nil && !yield(group, nil) {
					return
				}
				group = &runGroup{Experiment: title(e), ExperimentUID: e.UID, Task: tasks[a.task], arms: views}
			}
			a.Number = len(group.Articles)
			group.Articles = append(group.Articles, a)
		}
		if group != nil {
			yield(group, nil)
		}
	}
}

func (r *Reader) article(ctx context.Context, run history.Run, task history.Task, arm *armView) (article, error) {
	var body bytes.Buffer
	body.Grow(4 << 10)
	view := newRunView(ctx, r, run, *arm)
	err := templates().ExecuteTemplate(&body, "run", view)
	return article{run: run, Body: template.HTML(body.String()), mark: mark{
		UID: run.UID, Outcome: view.Outcome, Arm: arm, TaskTitle: task.Title, Repetition: run.Repetition,
		task: task.UID, taskDigest: run.Manifest.Task.Digest, setup: setupOf(run),
	}}, err
}

func (g *runGroup) marks() []mark {
	marks := make([]mark, len(g.Articles))
	for i, a := range g.Articles {
		marks[i] = a.mark
	}
	return marks
}

// armRuns is one arm's part of a group.
type armRuns struct {
	armView
	Tally stats.Tally
	Runs  []*article
}

// ByArm sorts the group's runs by their arms, of which some may have none.
func (g *runGroup) ByArm() []armRuns {
	rows := make([]armRuns, len(g.arms))
	for i, arm := range g.arms {
		rows[i].armView = arm
		for j := range g.Articles {
			if a := &g.Articles[j]; a.Arm.UID == arm.UID {
				if rows[i].Runs = append(rows[i].Runs, a); a.Outcome.scored {
					rows[i].Tally.Add(a.Outcome.passed)
				}
			}
		}
	}
	return rows
}

// pair is a failure of the arm that did worst and a pass of the one that did best, by their numbers.
type pair struct{ First, Second int }

// Pair returns the two runs that best show how the arms differ, or nil if they all did alike.
func (g *runGroup) Pair() *pair {
	worst, best, gap := extremes(g.ByArm())
	if gap == 0 {
		return nil
	}
	return &pair{worst.first(false), best.first(true)}
}

// extremes returns the arms with the lowest and the highest rate, among those that have results.
func extremes(arms []armRuns) (worst, best armRuns, gap float64) {
	arms = slices.DeleteFunc(slices.Clone(arms), func(a armRuns) bool { return a.Tally.Scored == 0 })
	if len(arms) == 0 {
		return worst, best, 0
	}
	byRate := func(a, b armRuns) int { return cmp.Compare(a.Tally.Rate(), b.Tally.Rate()) }
	worst, best = slices.MinFunc(arms, byRate), slices.MaxFunc(arms, byRate)
	return worst, best, best.Tally.Rate() - worst.Tally.Rate()
}

// first returns the number of the arm's first pass, or of its first failure.
func (a armRuns) first(passed bool) int {
	for _, run := range a.Runs {
		if run.Outcome.scored && run.Outcome.passed == passed {
			return run.Number
		}
	}
	return 0
}

// choiceStyle ties each square of a group to its run, so that choosing needs no script.
func choiceStyle() string {
	var beside, current []string
	for i := range maxGroup {
		beside = append(beside, fmt.Sprintf(".runs:has(.b%d:checked) .r%[1]d", i))
		current = append(current, fmt.Sprintf(".runs:has(.r%d:target,.r%[1]d>:target) .a%[1]d", i))
	}
	return strings.Join(beside, ",") + "{display:grid}\n" + strings.Join(current, ",") + "{box-shadow:var(--chosen)}\n"
}
