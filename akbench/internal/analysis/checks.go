package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// CheckRate is how often an arm followed one behaviour check.
type CheckRate struct {
	Name         string `json:"name"`
	ModelWritten bool   `json:"model_written,omitempty"`
	// Runs counts the graded runs that had the check, Applied those of them that it applied to.
	Runs     int `json:"runs"`
	Applied  int `json:"applied"`
	Followed int `json:"followed"`
	// Rate is the mean over tasks, as for success. It is nil if the check never applied.
	Rate *stats.Rate `json:"rate"`
}

// checkTallies holds, by a check's name and then by task, how many runs it applied to and how many followed it.
type checkTallies map[string]map[string]stats.Tally

func (a *arm) addChecks(task string, outcomes []record.CheckOutcome) {
	for _, o := range outcomes {
		i := slices.IndexFunc(a.Checks, func(c *CheckRate) bool { return c.Name == o.Name })
		if i < 0 {
			i, a.Checks = len(a.Checks), append(a.Checks, &CheckRate{Name: o.Name, ModelWritten: o.ModelWritten})
			a.checks[o.Name] = map[string]stats.Tally{}
		}
		c := a.Checks[i]
		c.Runs, c.Applied, c.Followed = c.Runs+1, c.Applied+count(o.Applied), c.Followed+count(o.Followed)
		if o.Applied {
			tally := a.checks[o.Name][task]
			tally.Add(o.Followed)
			a.checks[o.Name][task] = tally
		}
	}
}

func (a *arm) summarizeChecks() {
	for _, c := range a.Checks {
		var tallies []stats.Tally
		for _, task := range slices.Sorted(maps.Keys(a.checks[c.Name])) {
			tallies = append(tallies, a.checks[c.Name][task])
		}
		c.Rate = known(stats.PassRate(tallies))
	}
}

// modelWritten says, by their names, which checks a model drafted.
func (d *data) modelWritten() map[string]bool {
	drafted := map[string]bool{}
	for _, a := range d.arms {
		for _, c := range a.Checks {
			drafted[c.Name] = drafted[c.Name] || c.ModelWritten
		}
	}
	return drafted
}

func checkLabel(name string, modelWritten bool) string {
	if modelWritten {
		return strings.TrimSpace(name + " (model-written)")
	}
	return name
}

// CheckTable gives each arm's rate for each behaviour check.
func (r *Result) CheckTable() Table {
	t := Table{Title: "Behaviour", Header: []string{"check", "variant", "rate", "95% interval", "followed", "applied"}}
	for _, a := range r.Arms {
		for _, c := range a.Checks {
			rate, interval := metrics.NotMeasured, ""
			if c.Rate != nil {
				rate = metrics.Percent(c.Rate.Mean)
				interval = metrics.Percent(c.Rate.Interval.Low) + " to " + metrics.Percent(c.Rate.Interval.High)
			}
			t.Rows = append(t.Rows, []string{
				checkLabel(c.Name, c.ModelWritten), a.Name(), rate, interval, fmt.Sprint(c.Followed),
				fmt.Sprintf("%d of %d", c.Applied, c.Runs),
			})
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b []string) int { return slices.Compare(a[:1], b[:1]) })
	return t
}
