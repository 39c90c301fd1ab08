package check

import (
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// AgentStatus tells whether the prompts of an installed agent get modes.
type AgentStatus struct {
	Name  string `json:"name"`
	Fires bool   `json:"fires"`
	Hooks []Hook `json:"hooks"`
}

// Hook is a registered hook that an agent reads.
type Hook struct {
	// Agent is the one that it is registered for, which may be another.
	Agent   string      `json:"agent"`
	Scope   agent.Scope `json:"scope"`
	Path    string      `json:"path"`
	Program string      `json:"program"`
	Fires   bool        `json:"fires"`
	// Answers marks the one hook that replies, of those that fire.
	Answers bool `json:"answers"`
}

// checkAgents examines each agent that is installed or has a hook of its own.
// Those with a hook are in use.
func checkAgents(at config.Place) (agents []AgentStatus, inUse []*agent.Agent, findings []finding.Finding) {
	for _, a := range hook.Agents() {
		hooks := hook.Statuses(a, at)
		hasOwn := slices.ContainsFunc(hooks, func(h hook.Status) bool {
			return h.Agent == a && (h.Registered || len(h.Faults) > 0)
		})
		if !hasOwn && !hook.IsInstalled(a, at) {
			continue
		}
		status, problems := checkHooks(a, hooks)
		if status.Fires {
			problems = append(problems, hook.Caveats(a, at)...)
		}
		if len(status.Hooks) > 0 {
			inUse = append(inUse, a)
		}
		agents, findings = append(agents, status), append(findings, problems...)
	}
	if len(inUse) == 0 {
		findings = append(findings, finding.Warning("no_hook", "no hook is registered").
			WithHint(`run "rigmode hook install %s"`, hook.LikelyAgents(at)[0].ID))
	}
	return agents, inUse, findings
}

func checkHooks(a *agent.Agent, hooks []hook.Status) (AgentStatus, []finding.Finding) {
	status := AgentStatus{Name: a.ID}
	var findings, obstacles []finding.Finding
	for _, h := range hooks {
		if h.Agent == a { // a borrowed hook's faults are told once, for its own agent
			findings = slices.Concat(findings, h.Faults, h.Warnings)
		}
		if h.Registered {
			status.Hooks = append(status.Hooks,
				Hook{h.Agent.ID, h.Scope, h.Path, h.Program, h.Fires(), h.Fires() && !status.Fires})
			status.Fires = status.Fires || h.Fires()
		}
		for _, obstacle := range h.Obstacles {
			if !slices.Contains(obstacles, obstacle) {
				obstacles = append(obstacles, obstacle)
			}
		}
	}
	if !status.Fires { // while one hook fires, it does not matter what stops the others
		findings = append(findings, obstacles...)
	}
	return status, findings
}
