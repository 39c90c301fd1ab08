package experiment

import (
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// The limits of an experiment.
const (
	MaxVariants    = 1000
	MaxRuns        = 1_000_000
	MaxRepetitions = 1000
	MaxConcurrency = 64 // on one machine
)

// checkSettings checks the keys that do not depend on variants or tasks.
func (p *Plan) checkSettings() {
	f := p.File
	for _, id := range f.Evaluation.Evaluators {
		_, err := p.registry.Evaluators.Find(id)
		p.failed("evaluation.evaluators", "evaluator_undeclared", err)
	}
	for _, id := range f.Metrics {
		metric, err := metrics.Find(id)
		if _, undeclared := p.registry.Metrics.Find(id); err != nil && undeclared == nil {
			metric.Unavailable, err = "akbench cannot compute a project's own metric", nil
		}
		if !p.failed("metrics", "metric_undeclared", err) && metric.Unavailable != "" {
			p.warn("metrics", "metric_unavailable", `see "akbench metrics catalog"`, "%s will not be measured: %s", id,
				metric.Unavailable)
		}
	}
	if (f.Policy.MaxRunTokens > 0 || f.Policy.MaxRunCost > 0) &&
		slices.ContainsFunc(p.Variants, func(v *Variant) bool { return v.runtime == nil }) {
		p.fail("execution_policy", "runtime_required", "name one under execution.runtime",
			"a cap on each run needs a runtime, whose meter enforces it")
	}
	if i := f.Isolation; !i.WorkspacePerRun || !i.FreshAgentSession || !i.CleanAgentContext {
		p.fail("isolation", "isolation_unavailable",
			"remove the key; to carry memory between runs, use a knowledge_replay experiment",
			"runs cannot share a workspace, a session or a context, since each result would then depend on the "+
				"runs before it")
	}
	if f.Policy.Concurrency > max(runtime.NumCPU(), 2) {
		p.warn("execution_policy.concurrency", "concurrency_above_one", "lower it if you compare times",
			"%d runs at a time will compete for %d cores, which slows them and may cause timeouts",
			f.Policy.Concurrency, runtime.NumCPU())
	}
}

// checkCredentials keeps secrets out of the file, whose text goes into the history as it is.
func (p *Plan) checkCredentials() {
	var settings []string
	for _, v := range p.Variants {
		for name, value := range v.RuntimeEnv {
			settings = append(settings, name+"="+value)
		}
	}
	source := []byte(p.File.Source)
	screen := redact.New(redact.Credentials(append(settings, os.Environ()...)))
	for _, match := range screen.Find(source) {
		if match.Certain {
			p.Findings = append(p.Findings, finding.Finding{
				Severity: finding.SeverityError, Code: "credential_in_file", Line: match.Line(source),
				Message: "this holds a credential (" + match.Kind + "), and the file is kept in the history",
				Hint:    "set it in the environment instead",
			})
		}
	}
}

func (p *Plan) checkVariants() {
	for _, v := range p.Variants {
		d := v.agent.Descriptor
		for _, name := range p.File.RequiredCapabilities {
			if !d.Capabilities[name].Usable() {
				p.fail("required_capabilities", "capability_unavailable", `see "akbench agent inspect `+d.ID+`"`,
					"the agent %s lacks the capability %s", d.ID, name)
			}
		}
		if v.runtime != nil && !v.Control && v.agent.Model() == "" {
			p.fail("agent", "model_not_pinned", "set agent.config.model, or make model a factor",
				"%s has no model, and a runtime needs one", v.Label)
		}
	}
	switch p.File.Type {
	case "agent_comparison":
		p.checkAgentComparison()
	case "model_comparison":
		if !slices.ContainsFunc(p.factorsThat(setsParameter), func(f *Factor) bool { return f.target == "model" }) {
			p.fail("type", "comparison_without_factor", "add model to factors.dimensions",
				"a model_comparison needs a factor that sets the model")
		}
	}
}

func (p *Plan) checkAgentComparison() {
	if len(p.factorsThat(picksAgent)) == 0 {
		p.fail("type", "comparison_without_factor", "add agent to factors.dimensions",
			"an agent_comparison needs a factor that picks the agent")
		return
	}
	if !p.varies(func(v *Variant) any { return v.agent.Descriptor.UID() }) {
		p.warn(atDimensions, "agent_comparison_single_arm", "add a second agent", "every variant has the same agent")
	}
	// Only a declared difference counts, and a control declares nothing.
	able, unable := map[string]string{}, map[string]string{}
	for _, v := range p.Variants {
		for name, capability := range v.agent.Descriptor.Capabilities {
			if capability.Usable() {
				able[name] = v.Agent
			} else {
				unable[name] = v.Agent
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(able)) {
		if unable[name] != "" {
			p.warn(atDimensions, "agent_capability_difference", "figures that rest on it may be missing for one side",
				"%s has the capability %s, and %s has not", able[name], name, unable[name])
		}
	}
}

func (p *Plan) checkSize() {
	limits := p.File.Limits
	for _, limit := range []struct {
		noun      string
		size, max int
	}{
		{"task", len(p.Tasks), limits.MaxTasks},
		{"variant", len(p.Variants), limits.MaxVariants},
		{"run", p.Runs(), limits.MaxRuns},
	} {
		if name := "max_" + limit.noun + "s"; limit.max > 0 && limit.size > limit.max {
			p.fail(key("limits."+name), "limit_"+limit.noun+"s", "narrow the experiment, or raise limits."+name,
				"the plan has %s, and %s is %d", output.Count(limit.size, limit.noun), name, limit.max)
		}
	}
	if p.Runs() > MaxRuns {
		p.fail("execution_policy.repetitions", "limit_runs", "split the experiment",
			"the plan has %d runs, and akbench takes up to %d", p.Runs(), MaxRuns)
	}
	tasks, variants := p.matrix()
	if others := len(variants) - 1; others > 0 && len(tasks) > 0 && len(tasks) < stats.FewestTasks(others) {
		p.warn("dataset", "design_too_small", "add tasks; more repetitions cannot make up for them",
			"with %s, no difference can reach significance: comparing %d variants takes at least %d",
			output.Count(len(tasks), "task"), len(variants), stats.FewestTasks(others))
	}
}

// CostUnknown explains why a variant's cost could not be known, or returns "".
func (p *Plan) CostUnknown(v *Variant) string {
	model := p.registry.Model(v.agent.Model())
	switch {
	case v.Control, v.runtime == nil && reports(v.agent.Descriptor.Observability.Cost):
		return ""
	case v.agent.Model() == "":
		return v.Label + " reports no cost, and names no model to take prices from"
	case model == nil || model.Prices == nil:
		return v.Label + " reports no cost, and the model " + v.agent.Model() + " has no descriptor with prices"
	}
	return p.TokensUnknown(v)
}

// TokensUnknown explains why a variant's tokens could not be counted, or returns "".
func (p *Plan) TokensUnknown(v *Variant) string {
	if v.Control || v.runtime != nil || reports(v.agent.Descriptor.Observability.TokenUsage) {
		return ""
	}
	return v.Label + " reports no token counts, and there is no runtime whose meter could count them"
}

func reports(s descriptor.Support) bool { return s == "supported" || s == "partial" }
