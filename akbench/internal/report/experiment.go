package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// maxListed bounds the list of runs that did not pass. The grid has them all.
const maxListed = 100

type experimentPage struct {
	frame
	*Experiment
	Arms         []armView
	Contenders   []contender
	Changes      []versionView
	Chart        *chart
	Grid         []*gridGroup
	Difficulties []*gridGroup
	NotPassed    []failure
	Failures     int
	Metrics      analysis.Table
}

// armView is an arm with the letter and colour by which the page refers to it.
type armView struct {
	*analysis.Arm
	Key      string
	Colour   int
	Settings string
}

const colours = 8

func armViews(e *Experiment) []armView {
	views := make([]armView, len(e.Result.Arms))
	for i, arm := range e.Result.Arms {
		v := e.Variants[i]
		views[i] = armView{arm, string(rune('A' + i)), i % colours, v.Agent}
		if len(views) > 'Z'-'A'+1 {
			views[i].Key = fmt.Sprint(i + 1)
		}
		if len(v.AgentConfig) > 0 {
			views[i].Settings += " with " + settings(v.AgentConfig)
		}
	}
	return views
}

type contender struct {
	Arm, Baseline armView
	Comparisons   []analysis.Comparison
}

type failure struct {
	mark
	Task, Variant, Why string
}

// WritePage writes an experiment's page to file, with no links to other pages.
func (r *Reader) WritePage(ctx context.Context, e *Experiment, file string) error {
	_, err := r.writePage(ctx, e, file, "")
	return err
}

func (r *Reader) writePage(ctx context.Context, e *Experiment, file, root string) ([]mark, error) {
	page := &experimentPage{frame: newFrame(r, title(e.Experiment)), Experiment: e, Arms: armViews(e)}
	page.Root = root
	tasks := map[string]history.Task{}
	for _, t := range e.Tasks {
		tasks[t.UID] = t
	}
	pager, totals := newPager(r, file), metrics.Catalog().AskedBy(e.Experiment).ByVariant(e.Experiment)
	var marks []mark
	for a, err := range readRuns(ctx, r, history.Filter{Experiment: e.UID}, func(run history.Run) (article, error) {
		return r.article(ctx, run, tasks[run.TaskUID], variantName(e.Experiment, run.VariantUID))
	}) {
		if err != nil {
			return nil, err
		}
		m, err := pager.add(a)
		if err != nil {
			return nil, err
		}
		marks = append(marks, m)
		totals.Add(a.Run.Run)
		if !a.Passed() {
			if page.Failures++; page.Failures <= maxListed {
				page.NotPassed = append(page.NotPassed,
					failure{m, cmp.Or(tasks[a.TaskUID].Title, a.TaskUID), a.variant, whyNotPassed(a.Run)})
			}
		}
	}
	page.Contenders = contenders(e.Result, page.Arms)
	page.Changes = versionViews(e.Versions)
	page.Chart = newChart(page.Arms)
	page.Grid = newGrid(e.Experiment, marks, func(t history.Task) string { return t.Category })
	page.Difficulties = newGrid(e.Experiment, marks, func(t history.Task) string { return t.Difficulty })
	slices.SortFunc(page.Difficulties, func(a, b *gridGroup) int {
		order := descriptor.Difficulty("").Choices()
		return cmp.Compare(slices.Index(order, a.Name), slices.Index(order, b.Name))
	})
	page.Metrics = analysis.MetricsTable(totals.Variants())
	return marks, pager.finish("experiment", &page.frame, page)
}

func title(e *history.Experiment) string {
	if e.Type == history.Standalone {
		return e.Title + ": " + e.UID
	}
	return cmp.Or(e.Title, e.UID)
}

func variantName(e *history.Experiment, uid string) string {
	for _, v := range e.Variants {
		if v.UID == uid {
			return analysis.Name(v.Label, v.Control)
		}
	}
	return uid
}

func whyNotPassed(run history.Run) string {
	why := run.Error
	if why == "" && run.Evaluation != nil {
		why = run.Evaluation.Details
	}
	return output.Clean(output.Clip(why, 200))
}

func contenders(result *analysis.Result, arms []armView) []contender {
	find := func(uid string) armView {
		return arms[slices.IndexFunc(arms, func(a armView) bool { return a.UID == uid })]
	}
	var all []contender
	for _, c := range result.Shown() {
		if n := len(all); n == 0 || all[n-1].Arm.UID != c.VariantUID {
			all = append(all, contender{Arm: find(c.VariantUID), Baseline: find(c.BaselineUID)})
		}
		last := &all[len(all)-1]
		last.Comparisons = append(last.Comparisons, c)
	}
	return all
}

// Tone is the colour of the experiment's answer: that of its verdicts, if they agree.
func (e *Experiment) Tone() string {
	var tones []string
	for _, c := range e.Result.Of(metrics.Success) {
		if t := tone(c.Verdict); t != "" && !slices.Contains(tones, t) {
			tones = append(tones, t)
		}
	}
	if len(tones) != 1 {
		return ""
	}
	return tones[0]
}

func tone(v stats.Verdict) string {
	switch v {
	case stats.Better:
		return "good"
	case stats.Worse:
		return "bad"
	case analysis.Unverified:
		return "warn"
	default:
		return ""
	}
}
