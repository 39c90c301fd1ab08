package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Costs gives a line for the part's size, and one for its effect on the cost of a run.
func (p Part) Costs() []string {
	lines := []string{"size unknown"}
	if p.Tokens != nil {
		lines[0] = fmt.Sprintf("~%d tokens", *p.Tokens)
	}
	if p.Cost.Difference != nil {
		lines = append(lines, "run "+p.Cost.withRange())
	}
	return lines
}

// Used spells how often the part was called or, where it has nothing to call, loaded.
func (p Part) Used() string {
	if e := p.Evidence; e.Used != nil {
		return fmt.Sprintf("called in %d of %d", *e.Used, e.Runs)
	}
	return fmt.Sprintf("loaded in %d of %d", p.Evidence.Loaded, p.Evidence.Runs)
}

// Followed gives lines for each of the part's checks: its name if it has one of its own, and its two rates.
func (p Part) Followed() (lines []string) {
	spell := func(side string, rate *stats.Rate) string {
		if rate == nil {
			return side + ": never applied"
		}
		a := Arm{Success: rate}
		return side + " " + a.Rate() + " (" + a.Range() + ")"
	}
	for _, f := range p.Checks {
		name := strings.TrimPrefix(strings.TrimPrefix(f.Check, p.Factor), "/")
		if label := checkLabel(name, f.ModelWritten); label != "" {
			lines = append(lines, label)
		}
		lines = append(lines, spell("with", f.With), spell("without", f.Without))
	}
	return lines
}

func (e Effect) withRange() string {
	if e.Interval == nil {
		return cmp.Or(e.Change(), metrics.NotMeasured)
	}
	return e.Change() + " (" + e.Range() + ")"
}

// HasChecks reports whether any part has a behaviour check.
func (r *Result) HasChecks() bool {
	return slices.ContainsFunc(r.Parts, func(p Part) bool { return len(p.Checks) > 0 })
}

// PartTable has a row for each part.
func (r *Result) PartTable() Table {
	t := Table{Title: "Parts", Header: []string{"part", "costs", "used", "followed", "success", "advice"}}
	for _, p := range r.Parts {
		t.Rows = append(t.Rows, []string{
			p.Factor, strings.Join(p.Costs(), ", "), p.Used(), cmp.Or(strings.Join(p.Followed(), ", "), "no check"),
			p.Success.withRange(), string(p.Advice) + ": " + p.Why,
		})
	}
	if !r.HasChecks() {
		column := slices.Index(t.Header, "followed")
		t.Header = slices.Delete(t.Header, column, column+1)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return t
}
