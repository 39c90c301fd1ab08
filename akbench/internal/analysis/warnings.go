package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// warnings lists what a sceptic would want to know before believing the answer.
func (d *data) warnings(r *Result, early bool) []string {
	var warnings []string
	warn := func(when bool, format string, args ...any) {
		if when {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	standalone := d.experiment.Type == history.Standalone
	warn(standalone && len(d.arms) > 1,
		"These runs were neither planned nor interleaved, so verdicts need stronger evidence.")
	warn(early && !standalone,
		"Only %d of %d planned runs have a result. Until the rest are run, verdicts need stronger evidence.",
		r.Scored, r.Planned)
	warn(len(d.late) > 0, "The figures leave out %s from after the stop.", output.Count(len(d.late), "run"))
	warn(d.faults > 0, "%s ended in a fault that was not the agent's. Such runs count as missing, not as failed.",
		output.Count(d.faults, "run"))
	arms := d.arms
	if len(r.Parts) > 0 { // the arms of a screening design mean little one by one
		arms = nil
		warnings = append(warnings, caveatWarnings(d.arms, "")...)
	}
	for _, a := range arms {
		if a.IfMissing != nil && a.Scored > 0 {
			warn(true, "%s has %d of %d results. Had the rest all failed it would pass %s, and had they all passed, %s.",
				a.Name(), a.Scored, a.Planned, metrics.Percent(a.IfMissing.Low), metrics.Percent(a.IfMissing.High))
		}
		if retried := a.retried(); retried.Scored > 0 {
			warn(true, "In %s, %s got a result only on a later try, after a fault; %d of them passed.",
				a.Name(), output.Count(retried.Scored, "run"), retried.Passed)
		}
		for _, doubt := range a.Unverified {
			warn(true, "%s is unverified: %s.", a.Name(), doubt)
		}
		warnings = append(warnings, caveatWarnings([]*arm{a}, " of "+a.Name())...)
		for _, p := range a.Plugins {
			warn(p.Enabled && p.Loaded > 0 && p.Loaded < p.Runs,
				"In %s, the plugin %s was seen to load in only %d of %d runs.", a.Name(), p.ID, p.Loaded, p.Runs)
		}
	}
	for _, c := range r.Comparisons {
		if c.Metric == metrics.Success && c.Tasks > 0 && len(r.Parts) == 0 {
			warn(c.Tasks < max(r.Arm(c.VariantUID).Success.Tasks, d.baseline.Success.Tasks),
				"%s and %s have results for different tasks, so their rates do not compare. The verdict uses the %s "+
					"that they share.",
				c.Variant, c.Baseline, output.Count(c.Tasks, "task"))
		}
	}
	if len(r.Effects) > 0 {
		tasks := r.Effects[0].Tasks
		warn(tasks > 0 && tasks < len(d.experiment.Tasks),
			"A main effect uses only the tasks that have a result in each variant that it pools: %d of %d for %s.",
			tasks, len(d.experiment.Tasks), r.Effects[0].Factor)
	}
	warn(d.unsandboxed > 0, "%s had no sandbox, so the agent could have read the hidden tests.",
		output.Count(d.unsandboxed, "run"))
	warn(d.regraded > 0, "The verdicts of %s come from a later regrading.", output.Count(d.regraded, "run"))
	return slices.Concat(warnings, d.rulesWarnings(), d.versionWarnings(), d.partWarnings(r.Parts))
}

// caveatWarnings counts each caveat over the runs of the arms, which whose describes.
func caveatWarnings(arms []*arm, whose string) (warnings []string) {
	caveats, scored := map[string]int{}, 0
	for _, a := range arms {
		scored += a.Scored
		for caveat, runs := range a.caveats {
			caveats[caveat] += runs
		}
	}
	for _, caveat := range slices.Sorted(maps.Keys(caveats)) {
		warnings = append(warnings, fmt.Sprintf("In %d of the %d runs%s, %s.", caveats[caveat], scored, whose, caveat))
	}
	return warnings
}

// versionWarnings names each agent that ran in more than one version.
func (d *data) versionWarnings() []string {
	var agents []string
	arms := map[string][]*arm{}
	for _, v := range d.experiment.Variants {
		if a := d.byUID[v.UID]; len(a.AgentVersions) > 0 {
			if arms[v.Agent] == nil {
				agents = append(agents, v.Agent)
			}
			arms[v.Agent] = append(arms[v.Agent], a)
		}
	}
	var warnings []string
	for _, agent := range agents {
		var versions, parts []string
		for _, a := range arms[agent] {
			slices.Sort(a.AgentVersions)
			versions = append(versions, a.AgentVersions...)
			parts = append(parts, a.Label+" on "+and(a.AgentVersions))
		}
		if slices.Min(versions) != slices.Max(versions) {
			warnings = append(warnings,
				fmt.Sprintf("The runs used different versions of %s: %s.", agent, strings.Join(parts, "; ")))
		}
	}
	return warnings
}
