package analysis

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Size spells what the part adds to a request.
func (p Part) Size() string {
	if p.Tokens == nil {
		return "size unknown"
	}
	return "~" + output.Count(*p.Tokens, "token")
}

// RunCost spells the part's effect on the cost of a run. It is empty if that is not known.
func (p Part) RunCost() string {
	if p.Cost.Difference == nil {
		return ""
	}
	return p.Cost.Change() + " a run"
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
	if len(p.Checks) == 0 {
		return []string{"no check"}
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

// PartTable has a row for each part.
func (r *Result) PartTable() Table {
	t := Table{Title: "Parts", Header: []string{"part", "costs", "used", "followed", "success", "advice"}}
	for _, p := range r.Parts {
		costs := p.Size()
		if p.Cost.Difference != nil {
			costs += ", " + p.Cost.withRange() + " a run"
		}
		t.Rows = append(t.Rows, []string{
			p.Factor, costs, p.Used(), strings.Join(p.Followed(), ", "),
			p.Success.withRange(), string(p.Advice) + ": " + p.Why,
		})
	}
	return t
}

// adviceSentences sum up the last column, as far as it is known.
func (r *Result) adviceSentences() []string {
	var clauses []string
	for _, advice := range []Advice{Keep, Remove} {
		var names []string
		for _, p := range r.Parts {
			if p.Advice == advice {
				names = append(names, p.Factor)
			}
		}
		if len(names) > 0 {
			clauses = append(clauses, "to "+string(advice)+" "+and(names))
		}
	}
	if len(clauses) == 0 {
		return nil
	}
	return []string{"The advice is " + strings.Join(clauses, ", and ") + "."}
}
