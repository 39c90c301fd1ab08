package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// readEvidence reads what only whole records hold. They cost ten times as much
// as summaries, so unless some run is flagged, one run of each arm decides whether the rest are needed.
func (d *data) readEvidence(ctx context.Context, store *history.Store) error {
	needed, err := store.Runs.AnyFlagged(ctx, d.experiment.UID)
	if err != nil {
		return err
	}
	for _, a := range d.arms {
		if a.firstRun == "" {
			continue
		}
		run, err := store.Runs.Get(ctx, cmp.Or(a.firstUnpriced, a.firstRun))
		if err != nil {
			return err
		}
		a.costReason = metrics.CostReason(run.Run)
		needed = needed || len(run.Plugins) > 0 || run.Memory != nil || run.RuntimeID != ""
	}
	if !needed && d.brokenGradings == 0 {
		return nil
	}
	for run, err := range store.Runs.Records(ctx, history.Filter{Experiment: d.experiment.UID}) {
		if err != nil {
			return err
		}
		switch a := d.byUID[run.VariantUID]; {
		case a == nil || d.late[run.UID]:
		case run.State.Scored():
			d.addEvidence(a, run.Run)
		case run.State == record.EvaluationError:
			d.addUnjudged(a, run.Evaluation)
		}
	}
	return nil
}

func (d *data) addEvidence(a *arm, run *record.Run) {
	for _, evidence := range run.Plugins {
		a.plugin(evidence.ID, evidence.Enabled).add(evidence)
	}
	if m := run.Memory; m != nil && m.Arm != record.Learning {
		d.scenarioTypes[run.TaskUID] = m.ScenarioType
	}
	if m := run.Memory; m != nil && m.Arm == record.Replay {
		a.replays, a.recalled = m.Plugin, a.recalled || m.Hit != nil && *m.Hit
	}
	a.addChecks(d.taskKey(run.TaskUID, run.Manifest.Task.Digest), run.Checks())
	a.addJudgements(d.taskKey(run.TaskUID, run.Manifest.Task.Digest), run.Evaluation)
	d.judged += count(restsOnJudge(run.Evaluation))
	if fallback := run.Observations.ModelFallback; fallback != "" {
		a.fallbacks[fallback]++
	}
	for _, caveat := range Caveats(run) {
		a.caveats[caveat]++
	}
}

// plugin returns the arm's counts for a plugin, which it starts if there are none.
func (a *arm) plugin(id string, enabled bool) *Plugin {
	i := slices.IndexFunc(a.Plugins, func(p *Plugin) bool { return p.ID == id })
	if i < 0 {
		i, a.Plugins = len(a.Plugins), append(a.Plugins, &Plugin{ID: id, Enabled: enabled, differed: map[string]bool{}})
	}
	return a.Plugins[i]
}

// Caveats lists the ways in which a run is not known to have had the conditions asked for.
func Caveats(run *record.Run) (caveats []string) {
	if fallback := run.Observations.ModelFallback; fallback != "" {
		caveats = append(caveats, "another model answered ("+fallback+")")
	}
	if config := run.RuntimeConfig; config != nil {
		if settings := config.Observed.Mismatches; len(settings) > 0 {
			caveats = append(caveats, "the runtime differed from the request in "+and(settings))
		}
		if settings := config.Observed.Unconfirmed; len(settings) > 0 {
			caveats = append(caveats, "the runtime did not confirm "+and(settings))
		}
	}
	if run.NetworkWithheld {
		caveats = append(caveats,
			"the agent lacked the network that its task declares, so the rates are not comparable with published ones")
	}
	if m := run.Memory; m != nil && m.Readiness == string(descriptor.Unverified) {
		caveats = append(caveats, "the memory store was not known to be ready")
	}
	if e := run.Evaluation; e != nil && e.Verdict == record.VerdictPassed && len(e.TouchesRunner) > 0 {
		caveats = append(caveats, "a diff that touches the test runner passed")
	}
	return append(caveats, judgeCaveats(run.Evaluation)...)
}

func (p *Plugin) add(evidence record.PluginEvidence) {
	p.Runs++
	p.Installed += count(evidence.Installed.Answer == record.Yes)
	p.Loaded += count(evidence.Loaded.Answer == record.Yes)
	p.toolTokens = max(p.toolTokens, evidence.ToolTokens)
	for _, d := range evidence.Differences {
		p.differed[d.From] = p.differed[d.From] || d.Seen
	}
	if used := evidence.Used.Answer; used == record.Yes || used == record.No {
		p.Used = cmp.Or(p.Used, new(0))
		*p.Used += count(used == record.Yes)
	}
}

// doubt says why the arm is not known to have, or to lack, the plugin.
func (p *Plugin) doubt() string {
	switch {
	case p.Enabled && p.Loaded == 0:
		return fmt.Sprintf("the plugin %s was never seen to load", p.ID)
	case !p.Enabled && p.Loaded > 0:
		return fmt.Sprintf("the plugin %s is off, yet loaded in %d of %d runs", p.ID, p.Loaded, p.Runs)
	default:
		return ""
	}
}

func (a *arm) enables(id string) bool {
	return slices.ContainsFunc(a.Plugins, func(p *Plugin) bool { return p.ID == id && p.Enabled })
}

// doubtAgainst is a doubt about a plugin in which the two arms differ. One
// that they share does not bear on their comparison, unless only this arm has
// its memory.
func (a *arm) doubtAgainst(other *arm) string {
	for _, p := range a.Plugins {
		unseenMemory := p.ID == a.replays && p.ID != other.replays && !a.recalled
		if doubt := p.doubt(); doubt != "" && (p.Enabled != other.enables(p.ID) || unseenMemory) {
			return doubt
		}
	}
	return ""
}

// usualFallback returns the commonest fallback of an arm most of whose runs had one, and otherwise "".
func (a *arm) usualFallback() (usual string) {
	runs := 0
	for _, fallback := range slices.Sorted(maps.Keys(a.fallbacks)) {
		if runs += a.fallbacks[fallback]; a.fallbacks[fallback] > a.fallbacks[usual] {
			usual = fallback
		}
	}
	if 2*runs <= a.Scored {
		return ""
	}
	return usual
}

// otherModel is a doubt about an arm that did not run on the model that it is named for. A fallback that both arms
// share does not bear on their comparison.
func (a *arm) otherModel(other *arm) string {
	if fallback := a.usualFallback(); fallback != "" && fallback != other.usualFallback() {
		return fmt.Sprintf("another model answered most runs of %s (%s)", a.Name(), fallback)
	}
	return ""
}

// unseenDifference is a doubt about two versions of a plugin, one in each arm,
// of which only what they have in common was seen.
func (a *arm) unseenDifference(other *arm) string {
	for _, p := range a.Plugins {
		for _, q := range other.Plugins {
			seen, alike := p.differed[q.ID]
			if alike && !seen && q.Enabled && !q.differed[p.ID] && !other.enables(p.ID) {
				return fmt.Sprintf("the text in which the plugins %s and %s differ was never seen to load", p.ID, q.ID)
			}
		}
	}
	return ""
}

// memoryArm is a variant's part in a memory experiment, or "".
func memoryArm(v history.Variant) record.MemoryArm {
	name, _ := v.Values[history.MemoryFactor].(string)
	return record.MemoryArm(name)
}
