package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Table is part of a result as plain text, for a terminal, a page or Markdown.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}

// Tables returns those of the result's tables that have rows.
func (r *Result) Tables() []Table {
	if len(r.Parts) > 0 { // the arms of a screening design mean little one by one
		return []Table{r.PartTable()}
	}
	var tables []Table
	for _, t := range []Table{
		r.EffectTable(), r.SuccessTable(), r.SpendingTable(), r.verdictTable(), r.liftTable(),
		r.failureTable(), r.PluginTable(), r.CheckTable(), r.RubricTable(),
	} {
		if len(t.Rows) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

// role is the arm's name with its part in the experiment.
func (r *Result) role(a *Arm) string {
	switch {
	case a.Learning:
		return a.Name() + " (not compared)"
	case !a.Baseline || len(r.Arms) == 1:
		return a.Name()
	case a.Control:
		return a.Label + " (control, baseline)"
	default:
		return a.Label + " (baseline)"
	}
}

// SuccessTable gives each arm's rates and counts.
func (r *Result) SuccessTable() Table {
	t := Table{Title: "Success", Header: []string{"variant", "success", "95% interval", "passed", "scored"}}
	if r.K > 1 {
		t.Header = append(t.Header, fmt.Sprintf("pass@%d", r.K), fmt.Sprintf("pass^%d", r.K))
	}
	for _, a := range r.Arms {
		row := []string{
			r.role(a), a.Rate(), a.Range(), fmt.Sprint(a.Passed), fmt.Sprintf("%d of %d", a.Scored, a.Planned),
			metrics.Format("ratio", a.PassAtK), metrics.Format("ratio", a.PassAllK),
		}
		t.Rows = append(t.Rows, row[:len(t.Header)])
	}
	return t
}

// SpendingTable gives each arm's cost, tokens and time.
func (r *Result) SpendingTable() Table {
	t := Table{Title: "Spending", Header: []string{
		"variant", "cost/solve", "cost/run", "tokens/run", "time/run", "timeouts", "crashes",
	}}
	for _, a := range r.Arms {
		perSolve := metrics.Format("usd", a.CostPerSolve.Value)
		if a.Passed == 0 {
			perSolve = "no solves"
		}
		t.Rows = append(t.Rows, []string{
			a.Name(), perSolve, metrics.Format("usd", a.Cost.Value), metrics.Format("tokens", a.Tokens.Value),
			metrics.Format("seconds", a.Seconds.Value), fmt.Sprint(a.Timeouts), fmt.Sprint(a.Crashes),
		})
	}
	return t
}

var effectHeader = []string{"verdict", "difference", "95% interval", "p", "note"}

func (e Effect) cells() []string {
	p := strings.TrimLeft(e.Significance(), "p= ")
	return []string{string(e.Verdict), e.Change(), e.Range(), p, e.Reason}
}

func (r *Result) verdictTable() Table {
	t := Table{Header: append([]string{"variant", "metric"}, effectHeader...)}
	for _, c := range r.Shown() {
		t.Title = "Against " + cmp.Or(r.Against, r.Arm(c.BaselineUID).Name())
		t.Rows = append(t.Rows, append([]string{r.Arm(c.VariantUID).Name(), c.Subject()}, c.cells()...))
	}
	return t
}

func (r *Result) liftTable() Table {
	t := Table{Title: "Lift from memory", Header: append([]string{"variant", "scenario", "tasks"}, effectHeader...)}
	for _, l := range r.Lifts {
		t.Rows = append(t.Rows, append([]string{l.Variant, l.ScenarioType, fmt.Sprint(l.Tasks)}, l.cells()...))
	}
	return t
}

// failureTable counts each arm's failures, of the kinds that some arm has.
func (r *Result) failureTable() Table {
	kinds := slices.DeleteFunc(record.FailureKinds(), func(kind record.FailureKind) bool {
		return !slices.ContainsFunc(r.Arms, func(a *Arm) bool { return a.Failures[kind] > 0 })
	})
	if len(kinds) == 0 {
		return Table{}
	}
	t := Table{Title: "Failures", Header: []string{"variant"}}
	for _, kind := range kinds {
		t.Header = append(t.Header, kind.Words())
	}
	for _, a := range r.Arms {
		row := []string{a.Name()}
		for _, kind := range kinds {
			row = append(row, fmt.Sprint(a.Failures[kind]))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// PluginTable counts the runs in which each plugin was installed, loaded and used.
func (r *Result) PluginTable() Table {
	t := Table{Title: "Plugin evidence", Header: []string{"variant", "plugin", "setting", "installed", "loaded", "used"}}
	for _, a := range r.Arms {
		for _, p := range a.Plugins {
			of := func(n int) string { return fmt.Sprintf("%d of %d", n, p.Runs) }
			setting, used := "off", metrics.NotMeasured
			if p.Enabled {
				setting = "on"
			}
			if p.Used != nil {
				used = of(*p.Used)
			}
			t.Rows = append(t.Rows, []string{a.Name(), p.ID, setting, of(p.Installed), of(p.Loaded), used})
		}
	}
	return t
}

// MetricsTable gives each variant's mean of the metrics that some run has.
// The last of variants pools the others, and decides which those are.
func MetricsTable(variants []metrics.VariantMetrics) Table {
	t := Table{Title: "Metrics", Header: []string{"metric"}}
	arms, pooled := variants[:len(variants)-1], variants[len(variants)-1]
	for _, v := range arms {
		t.Header = append(t.Header, Name(v.Label, v.Control))
	}
	for i, all := range pooled.Metrics {
		if all.Measured == 0 {
			continue
		}
		row := []string{all.Metric}
		for _, v := range arms {
			row = append(row, v.Metrics[i].String())
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
