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
	"github.com/rigkit-dev/rigkit/shared/stats"
)

type experimentPage struct {
	frame
	*Experiment
	Arms         []armView
	ComparedArms []comparedArm
	Parts        []partView
	Changes      []versionView
	Chart        *chart
	Grid         []*gridGroup
	Difficulties []*gridGroup
	Differing    []*taskResult
	Failed       failedRuns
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
	views := variantViews(e.Experiment)
	for i, arm := range e.Result.Arms {
		views[i].Arm = arm
	}
	return views
}

// variantViews is armViews without the results.
func variantViews(e *history.Experiment) []armView {
	views := make([]armView, len(e.Variants))
	for i, v := range e.Variants {
		arm := &analysis.Arm{UID: v.UID, Label: v.Label, Control: v.Control}
		views[i] = armView{arm, armKey(i, len(views)), i % colours, v.Agent}
		if len(v.AgentConfig) > 0 {
			views[i].Settings += " with " + settings(v.AgentConfig)
		}
	}
	return views
}

func armKey(i, arms int) string {
	if arms > 'Z'-'A'+1 {
		return fmt.Sprint(i + 1)
	}
	return string(rune('A' + i))
}

// Spending is what a run cost or, where that is unknown, the tokens that it took.
func (a armView) Spending() string {
	switch {
	case a.Cost.Value != nil:
		return metrics.Format("usd", a.Cost.Value) + " a run"
	case a.Tokens.Value != nil:
		return metrics.Format("tokens", a.Tokens.Value) + " tokens a run"
	default:
		return "cost unknown"
	}
}

type comparedArm struct {
	Arm, Baseline armView
	Comparisons   []analysis.Comparison
}

// WritePage writes an experiment's page to file, with no links to other pages.
func (r *Reader) WritePage(ctx context.Context, e *Experiment, file string) error {
	_, err := r.writePage(ctx, e, file, links{})
	return err
}

func (r *Reader) writePage(ctx context.Context, e *Experiment, file string, to links) ([]mark, error) {
	page := &experimentPage{frame: newFrame(r, title(e.Experiment)), Experiment: e, Arms: armViews(e)}
	page.links = to
	pager, totals := newPager(r, file), metrics.Catalog().AskedBy(e.Experiment).ByVariant(e.Experiment)
	var marks []mark
	var results taskResults
	for group, err := range r.groups(ctx, e.Experiment, "") {
		if err != nil {
			return nil, err
		}
		group.Home, group.TaskHref = rowID(group.Task.UID), to.TaskHref(group.Task.UID)
		added, err := pager.add(group)
		if err != nil {
			return nil, err
		}
		for i, a := range group.Articles {
			totals.Add(a.run.Run)
			page.Failed.add(added[i], a.run)
		}
		results.add(group, added)
		marks = append(marks, added...)
	}
	page.Differing = results.differing()
	if page.Parts = partViews(e.Result.Parts); page.Parts == nil {
		page.ComparedArms = comparedArms(e.Result, page.Arms)
	}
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

func comparedArms(result *analysis.Result, arms []armView) []comparedArm {
	find := func(uid string) armView {
		return arms[slices.IndexFunc(arms, func(a armView) bool { return a.UID == uid })]
	}
	var all []comparedArm
	for _, c := range result.Shown() {
		if n := len(all); n == 0 || all[n-1].Arm.UID != c.VariantUID {
			all = append(all, comparedArm{Arm: find(c.VariantUID), Baseline: find(c.BaselineUID)})
		}
		last := &all[len(all)-1]
		last.Comparisons = append(last.Comparisons, c)
	}
	return all
}

// Tone is the colour of the experiment's answer: that of its verdicts, if they agree.
func (e *Experiment) Tone() string {
	if len(e.Result.Parts) > 0 {
		return ""
	}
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
	case stats.Better, stats.Equivalent:
		return "good"
	case stats.Worse:
		return "bad"
	case analysis.Unverified:
		return "warn"
	default:
		return ""
	}
}
