// Package check examines a whole set-up: configuration, modes, hooks and logs.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/attach"
	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// Report is the state of a set-up.
type Report struct {
	OK       bool          `json:"ok"`
	Errors   int           `json:"errors"`
	Warnings int           `json:"warnings"`
	Folders  []mode.Folder `json:"modes_dirs"`
	Modes    []*mode.Mode  `json:"modes"`
	// Examples counts the examples and counterexamples that were tried.
	Examples int               `json:"examples"`
	Markers  []string          `json:"markers"`
	Agents   []AgentStatus     `json:"agents"`
	Findings []finding.Finding `json:"findings"`
}

// Run examines the set-up as it is for prompts typed at the given place.
func Run(at config.Place, modesDirs []string) Report {
	settings, configFindings := config.Load(at.ConfigFile())
	r := Report{Folders: mode.Folders(at, modesDirs, settings.ModesDirs), Markers: settings.Markers.Triggers}
	modes, modeFindings := mode.Load(r.Folders)
	if r.Modes = modes; len(modes) == 0 {
		modeFindings = append(modeFindings,
			finding.Warning("no_modes", "there are no modes").WithHint(`run "rigmode init" for starter modes`))
	}
	tried, failedExamples := checkExamples(modes)
	r.Examples, modeFindings = tried, slices.Concat(modeFindings, failedExamples, mode.Upgrades(at, modes))
	agents, inUse, hookFindings := checkAgents(at)
	r.Agents = agents

	records := journal.Journal{Dir: at.DataDir()}
	r.Findings = slices.Concat(configFindings, checkOwner(at), modeFindings, checkSizes(modes, inUse), hookFindings,
		checkLog(records.Attaches()), checkLog(records.Gates()))
	r.Errors = len(finding.Errors(r.Findings))
	r.Warnings, r.OK = len(r.Findings)-r.Errors, r.Errors == 0
	return r
}

// checkOwner names the modes that are passed over because they are another user's.
func checkOwner(at config.Place) []finding.Finding {
	at.Root = cmp.Or(at.Distrusted, at.Root)
	if at.Distrusted == "" && !at.Foreign || !fspath.Exists(at.ProjectModes()) {
		return nil
	}
	return []finding.Finding{
		finding.Warning("foreign_folder",
			"these modes are not loaded, because their folder or repository belongs to another user").
			At(at.ProjectModes(), 0).WithHint(config.TrustHint),
	}
}

// checkSizes plans the largest replies that the modes can cause, for the agent with least room.
func checkSizes(modes []*mode.Mode, agents []*agent.Agent) (findings []finding.Finding) {
	if len(agents) == 0 {
		agents = hook.Agents()
	}
	var fitting []*mode.Mode
	for _, m := range modes {
		if !m.CanAttach() {
			continue
		}
		if a, _ := overflow(agents, m); a == nil {
			fitting = append(fitting, m)
		} else {
			findings = append(findings, finding.Warning("mode_too_long",
				"the mode does not fit in %s, so it is told to read the file",
				room(a)).At(m.Path, 0).WithHint("shorten or split it"))
		}
	}
	if a, left := overflow(agents, longestOfGroups(fitting)...); a != nil {
		const maxNamed = 5
		if len(left) > maxNamed {
			left = append(left[:maxNamed], "and more")
		}
		findings = append(findings, finding.Warning("modes_too_long",
			"together the modes exceed %s: if all matched, it would not get the text of %s",
			room(a), strings.Join(left, ", ")).
			WithHint(`shorten those that match together; "rigmode explain PROMPT" shows their sizes`))
	}
	return findings
}

// longestOfGroups leaves one mode of each group, since no more attach together.
func longestOfGroups(modes []*mode.Mode) []*mode.Mode {
	longest := map[string]*mode.Mode{}
	for _, m := range modes {
		if other := longest[m.Group]; other == nil || len(m.Body) > len(other.Body) {
			longest[m.Group] = m
		}
	}
	return slices.DeleteFunc(modes, func(m *mode.Mode) bool { return m.Group != "" && longest[m.Group] != m })
}

func room(a *agent.Agent) string {
	limit := a.Hooks.Prompt.Limit
	return fmt.Sprintf("the %d %s that %s takes", limit.Max, limit.Unit, hook.Title(a))
}

// overflow returns the first agent that cannot take all of modes at once, and those it would not get whole.
func overflow(agents []*agent.Agent, modes ...*mode.Mode) (*agent.Agent, []string) {
	for _, a := range agents {
		choices := make([]attach.Choice, len(modes))
		for i, m := range modes {
			choices[i] = attach.Choice{Mode: m, Outcome: attach.Inline}
		}
		plan := attach.NewPlan(choices, a.Hooks.Prompt.Limit)
		if left := plan.Names(attach.ByReference, attach.Omitted); len(left) > 0 {
			return a, left
		}
	}
	return nil, nil
}

func checkLog[R journal.Record](log journal.Log[R]) (findings []finding.Finding) {
	damage, err := log.Each(func(R) {})
	if err == nil {
		err = log.Writable()
	}
	if err != nil {
		findings = append(findings, finding.Warning("log_unusable", "nothing can be recorded: %v", err).
			At(log.Path, 0).WithHint("check its owner and permissions, and those of its folder; modes still attach"))
	}
	return append(findings, damage.Findings()...)
}
