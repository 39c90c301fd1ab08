package cell

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

func (r *Runner) newTry(spec Spec) *try {
	run := &record.Run{
		Version: record.FormatVersion, GradingRules: record.GradingRules, UID: spec.RunUID, Worker: r.Worker,
		ExperimentUID: spec.ExperimentUID, VariantUID: spec.VariantUID, Repetition: spec.Repetition,
		TaskUID: spec.Task.UID(),
		AgentID: spec.Agent.ID, AgentParameters: spec.Parameters, Mode: string(spec.Mode),
		Sandbox: r.Sandbox.Name(), StartedAt: time.Now().UTC(),
	}
	run.Observations.Cost.Reason = "the agent did not run"
	if spec.inContainer() {
		run.Sandbox = container.Name
	}
	if spec.Memory != nil {
		run.Memory = spec.Memory.Memory()
	}
	return &try{Runner: r, spec: spec, run: run, files: artifacts{}}
}

// again returns the next attempt, which keeps this one's history and what it spent.
func (a *try) again() *try {
	next := a.newTry(a.spec)
	last, run := a.run, next.run
	run.Retries, run.StartedAt, run.History, run.Discarded = last.Retries+1, last.StartedAt, last.History, last.Discarded
	if usage := last.Observations.TokenUsage; usage != nil {
		run.Discarded.Tokens += usage.Total()
	}
	if usd := last.Observations.Cost.USD; usd != nil {
		run.Discarded.CostUSD += *usd
	}
	return next
}

// describe records the run's conditions, as far as they could be prepared.
func (a *try) describe() {
	run := a.run
	if a.agent != nil {
		run.AgentParameters, run.RequestedModel, run.Control = a.agent.Parameters, a.agent.Model(), a.agent.Control()
		run.AgentVersion, run.Network = a.agentVersion, a.agent.Network(cmp.Or(a.box, a.Sandbox), a.spec.Runtime != nil)
		if !a.agent.Confined() {
			run.Sandbox = record.NoSandbox
		}
	}
	if a.spec.Runtime != nil {
		run.RuntimeID, run.RuntimeConfig = a.spec.Runtime.ID, a.config
	} else if run.Network == record.NetworkNone && a.layout != nil && len(a.layout.Hosts) > 0 && !run.Control {
		run.Network = record.NetworkHosts
	}
	run.Manifest = a.manifest()
	a.describeImages()
	if a.spec.ConfigHash == "" {
		m := run.Manifest
		// Outside an experiment, the runs with the same settings form a variant.
		settings := []any{
			a.digest(a.spec.Agent), run.AgentParameters, m.Runtime, m.PluginDigests, run.Sandbox,
			m.Execution.NoMutation, m.Execution.PromptDigest, a.spec.Caps,
		}
		if a.spec.TaskNetwork {
			settings = append(settings, "task network")
		}
		run.Manifest.ConfigHash, _ = manifest.Document(settings) // the manifest's parts always encode
		run.VariantUID = cmp.Or(run.VariantUID, fmt.Sprintf("v-%.12s", manifest.Hex(run.Manifest.ConfigHash)))
	}
	run.Manifest.VariantUID = run.VariantUID
}

func (a *try) manifest() record.Manifest {
	spec, t, run := a.spec, a.spec.Task, a.run
	m := record.Manifest{
		ExperimentUID: spec.ExperimentUID, ConfigHash: spec.ConfigHash,
		Task: record.TaskPin{
			UID: t.UID(), Version: t.Version, Digest: a.taskDigest, Category: t.Category,
			Difficulty: string(t.Difficulty),
		},
		Repository: record.RepositoryPin{Source: t.Repository.Source},
		Agent: record.AgentPin{
			ID: spec.Agent.ID, Version: spec.Agent.Version, Adapter: string(spec.Agent.Adapter), ProgramVersion: a.agentVersion,
		},
		Runtime: a.runtimePin(),

		PluginVersions: map[string]string{}, PluginDigests: map[string]string{}, DescriptorDigests: map[string]string{},

		Environment: record.Environment{
			OS: runtime.GOOS, Arch: runtime.GOARCH, Akbench: cliapp.Version(), Sandbox: run.Sandbox, Network: run.Network,
		},
		Execution: record.Execution{
			Mode: run.Mode, AgentParameters: run.AgentParameters, NoMutation: spec.NoMutation,
			NoBaseline: spec.NoBaseline, TaskNetwork: spec.TaskNetwork,
			TimeoutSeconds: spec.Timeout.Seconds(), EvaluationTimeoutSeconds: spec.EvaluationTimeout.Seconds(),
			Evaluators:         spec.Evaluators,
			RuntimeEnvironment: spec.RuntimeEnv, Caps: spec.Caps, Resources: spec.Resources,
		},
	}
	if a.start != nil {
		m.Repository.Commit = a.start.SourceCommit
	}
	if spec.Prompt != t.Prompt() {
		m.Execution.PromptDigest = manifest.Bytes([]byte(spec.Prompt))
	}
	if run.Memory != nil {
		m.Execution.MemorySnapshot = run.Memory.Snapshot
	}
	if len(spec.Evaluators) == 0 {
		m.Execution.Evaluators = t.Evaluators
	}

	pin := func(kind descriptor.Kind, d descriptor.Document) {
		m.DescriptorDigests[string(kind)+"/"+d.Head().UID()] = a.digest(d)
	}
	pin(descriptor.KindAgent, spec.Agent)
	if spec.Runtime != nil {
		pin(descriptor.KindRuntime, spec.Runtime)
	}
	if model := a.Registry.Model(run.RequestedModel); model != nil {
		pin(descriptor.KindModel, model)
	}
	for _, ref := range m.Execution.Evaluators {
		if evaluator, err := a.Registry.Evaluators.Find(ref); err == nil {
			pin(descriptor.KindEvaluator, evaluator)
		}
	}
	for _, choice := range spec.Plugins {
		d := choice.Descriptor
		if pin(descriptor.KindPlugin, d); choice.Enabled {
			m.PluginVersions[d.ID], m.PluginDigests[d.ID] = d.Version, a.pluginDigests[d.ID]
		}
	}
	return m
}

func (r *Runner) digest(d descriptor.Document) string {
	digest, _ := r.digests.Get(d, func() (string, error) { return descriptor.Digest(d), nil })
	return digest
}

// observe records what the agent did.
func (a *try) observe(result agents.Result) {
	run := a.run
	run.AgentStatus, run.SessionID, run.ExitCode, run.RefusedHosts = result.Status, result.SessionID, result.ExitCode, result.RefusedHosts
	run.Timings.AgentSeconds = result.FinishedAt.Sub(result.StartedAt).Seconds()
	run.Observations = record.Observations{
		TokenUsage: result.Usage, ToolNames: result.ToolCalls, ObservedModel: result.Model, Cost: a.cost(result),
	}
	run.Observations.ModelFallback = a.fallback(result)
	if result.ToolCalls != nil {
		total := 0
		for _, calls := range result.ToolCalls {
			total += calls
		}
		run.Observations.ToolCallCount = &total
	}
	if result.Status == transcript.Failed || result.Status == transcript.InfrastructureError {
		run.Observations.StreamError = result.Error
	}
}
