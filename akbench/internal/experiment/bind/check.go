package bind

import (
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// checkSettings checks the keys that do not depend on variants or tasks.
func (p *Plan) checkSettings() {
	f := p.File
	for _, id := range f.Evaluation.Evaluators {
		_, err := p.registry.Evaluators.Find(id)
		p.Failed("evaluation.evaluators", "evaluator_undeclared", err)
	}
	for _, id := range f.Metrics {
		metric, err := metrics.Find(id)
		if _, undeclared := p.registry.Metrics.Find(id); err != nil && undeclared == nil {
			metric.Unavailable, err = "akbench cannot compute a project's own metric", nil
		}
		if !p.Failed("metrics", "metric_undeclared", err) && metric.Unavailable != "" {
			p.Warn("metrics", "metric_unavailable", `see "akbench metrics catalog"`, "%s will not be measured: %s", id,
				metric.Unavailable)
		}
	}
	if (f.Policy.MaxRunTokens > 0 || f.Policy.MaxRunCost > 0) &&
		slices.ContainsFunc(p.Variants, func(v *Variant) bool { return v.runtime == nil }) {
		p.Fail("execution_policy", "runtime_required", "name one under execution.runtime",
			"a cap on each run needs a runtime, whose meter enforces it")
	}
	if i := f.Isolation; !i.WorkspacePerRun || !i.FreshAgentSession || !i.CleanAgentContext {
		p.Fail("isolation", "isolation_unavailable",
			"remove the key; to carry memory between runs, use a knowledge_replay experiment",
			"runs cannot share a workspace, a session or a context, since each result would then depend on the "+
				"runs before it")
	}
	if f.Policy.Concurrency > max(runtime.NumCPU(), 2) {
		p.Warn("execution_policy.concurrency", "concurrency_above_one", "lower it if you compare times",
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

func (b *variantBuilder) checkVariants() {
	for _, v := range b.Variants {
		d := v.agent.Descriptor
		for _, name := range b.File.RequiredCapabilities {
			if !d.Capabilities[name].Usable() {
				b.Fail("required_capabilities", "capability_unavailable", `see "akbench agent inspect `+d.ID+`"`,
					"the agent %s lacks the capability %s", d.ID, name)
			}
		}
		if v.runtime != nil && !v.Control && v.agent.Model() == "" {
			b.Fail("agent", "model_not_pinned", "set agent.config.model, or make model a factor",
				"%s has no model, and a runtime needs one", v.Label)
		}
	}
	switch b.File.Type {
	case "agent_comparison":
		b.checkAgentComparison()
	case "model_comparison":
		if !slices.ContainsFunc(b.FactorsThat(experiment.SetsParameter), func(f *experiment.Factor) bool {
			return f.Target == "model"
		}) {
			b.Fail("type", "comparison_without_factor", "add model to factors.dimensions",
				"a model_comparison needs a factor that sets the model")
		}
	}
}

func (b *variantBuilder) checkAgentComparison() {
	if len(b.FactorsThat(experiment.PicksAgent)) == 0 {
		b.Fail("type", "comparison_without_factor", "add agent to factors.dimensions",
			"an agent_comparison needs a factor that picks the agent")
		return
	}
	if !b.varies(func(v *Variant) any { return v.agent.Descriptor.UID() }) {
		b.Warn(experiment.AtDimensions, "agent_comparison_single_arm", "add a second agent",
			"every variant has the same agent")
	}
	// Only a declared difference counts, and a control declares nothing.
	able, unable := map[string]string{}, map[string]string{}
	for _, v := range b.Variants {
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
			b.Warn(experiment.AtDimensions, "agent_capability_difference",
				"figures that rest on it may be missing for one side",
				"%s has the capability %s, and %s has not", able[name], name, unable[name])
		}
	}
}
