package analysis

import (
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Advice is what to do with a part.
type Advice string

// The kinds of advice.
const (
	Keep     Advice = "keep"
	Remove   Advice = "remove"
	NotKnown Advice = "not known"
)

// Part is what an ablation found out about one part of a plugin. Its effects are those of having it.
type Part struct {
	history.Part
	// Evidence counts the runs that had the part.
	Evidence Plugin `json:"evidence"`
	Success  Effect `json:"success"`
	Cost     Effect `json:"cost"`
	// Checks are the behaviour checks that are named for the part.
	Checks []Following `json:"followed,omitempty"`
	// Removal tests that success falls by less than the margin without the part. It is nil if there is no margin.
	Removal *Margin `json:"removal_margin,omitempty"`
	Advice  Advice  `json:"advice"`
	// Why gives the grounds of the advice, or what it would take to know.
	Why string `json:"why"`
}

// parts advises on each of the experiment's parts that varies.
func (d *data) parts(l look, contrasts []contrast, effects []MainEffect) (parts []Part) {
	if len(d.experiment.Parts) == 0 {
		return nil
	}
	removals := armPairsOf(contrasts)
	for i, c := range removals {
		removals[i].variant, removals[i].baseline = c.baseline, c.variant
	}
	removed := judge{l, d.margins, len(removals)}.successEffects(removals)
	following := judge{look: l, margins: d.margins}.following(contrasts, d.modelWritten())
	for _, declared := range d.experiment.Parts {
		i := slices.IndexFunc(contrasts, func(c contrast) bool { return c.factor == declared.Factor })
		if i < 0 {
			continue
		}
		of := func(metric string) Effect {
			return effects[slices.IndexFunc(effects, func(e MainEffect) bool {
				return e.Factor == declared.Factor && e.Metric == metric
			})].Effect
		}
		p := Part{
			Part: declared, Evidence: *contrasts[i].variant.plugin(declared.Factor, true),
			Success: of(metrics.Success), Cost: of(metrics.Cost), Removal: removed[i].Margin,
			Checks: following[declared.Factor],
		}
		if p.Tokens == nil && p.Evidence.toolTokens > 0 {
			p.Tokens = new(p.Evidence.toolTokens)
		}
		p.Advice, p.Why = p.advise(removed[i], len(contrasts))
		parts = append(parts, p)
	}
	return parts
}

func (p Part) advise(removal Effect, among int) (Advice, string) {
	obeyed := slices.ContainsFunc(p.Checks, func(f Following) bool { return f.Verdict == stats.Better })
	switch success := p.Success; {
	case success.Verdict == Unverified || success.Difference == nil:
		return NotKnown, success.Reason
	case success.Verdict == stats.Better:
		return Keep, "it raises success"
	case obeyed && success.Verdict == stats.Worse:
		return NotKnown, "it lowers success, but its rule is followed more with it; weigh the two"
	case obeyed:
		return Keep, "its rule is followed more with it"
	case p.Safety && success.Verdict == stats.Worse:
		return NotKnown, "it lowers success, but is a safety rule; weigh that against what it prevents"
	case success.Verdict == stats.Worse:
		return Remove, "it lowers success"
	case p.Safety:
		return NotKnown, "it is a safety rule; it takes tasks that fail when the rule is broken"
	case slices.ContainsFunc(p.Checks, func(f Following) bool { return !f.unneeded }):
		return NotKnown, "its rule may be followed less without it; it takes more tasks to which the check applies"
	case removal.Verdict == stats.Equivalent && removal.mayBeWorse == "":
		return Remove, p.futility() + "without it, " + removal.marginClause()
	default:
		return NotKnown, p.futility() + removal.whatItTakes(among)
	}
}

// futility is a clause for a part whose checks fare as well without it, where their rates show why.
func (p Part) futility() string {
	const seldom, mostly = 0.1, 0.9
	followed, ignored := 0, 0
	for _, f := range p.Checks {
		followed += count(f.Without.Mean >= mostly)
		ignored += count(max(f.With.Mean, f.Without.Mean) <= seldom)
	}
	switch len(p.Checks) {
	case 0:
	case followed:
		return "its rule is followed anyway; "
	case ignored:
		return "its rule is ignored either way; "
	}
	return ""
}

// whatItTakes says how many tasks would settle the removal of a part, going by the spread of those that ran.
func (e Effect) whatItTakes(among int) string {
	if e.mayBeWorse != "" {
		return "removing it may do harm: " + e.mayBeWorse
	}
	size := experiment.DefaultMargin / 100.0
	if e.Margin != nil && e.Margin.Size > 0 {
		size = e.Margin.Size
	}
	tasks := e.likeDesign(among).TasksToProve(size)
	switch {
	case e.Margin == nil:
		return "set decision.margin_points to rule out a loss"
	case tasks > e.Tasks:
		return fmt.Sprintf("if it does nothing, about %d tasks would rule out a loss of %s", tasks, e.amountOf(size))
	default:
		return "without it, " + e.marginClause() + "; add tasks"
	}
}

// partWarnings says what the advice does not cover.
func (d *data) partWarnings(parts []Part) (warnings []string) {
	if d.experiment.Strategy == experiment.Screening && len(parts) > 2 {
		warnings = append(warnings, "Interactions are not separated: two parts that matter only together can pass "+
			`for the effect of a third. "experiment new --ablate" with --mirror separates them, in twice the runs.`)
	}
	removable := 0
	for _, p := range parts {
		removable += count(p.Advice == Remove)
	}
	if removable > 1 {
		warnings = append(warnings, "Each part was judged alone, and small losses add up. Test the shortened whole "+
			`against the original with "experiment new --compare".`)
	}
	return warnings
}
