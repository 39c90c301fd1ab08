package importer

import (
	"context"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/importer/generator"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// An Adoption is a repository as it is before agentrig's first run, which is the only
// time at which the agents in use can be told from those that agentrig has written for.
type Adoption struct {
	// Sparing adds no agent and no workflow that the repository has done without so far.
	Sparing bool

	first bool
	found []*target.Target
	// hasOpenFormats is set if it has an AGENTS.md or shared skills, and no rules that only agentrig reads.
	hasOpenFormats bool
}

// BeginAdoption looks at the repository. Nothing may have been staged yet.
func BeginAdoption(p *plan.Plan) Adoption {
	return Adoption{
		first: !p.InRepository(state.Path), found: agentsInUse(p),
		hasOpenFormats: (p.Exists(source.InstructionsFile) || p.Exists(source.SkillsDir)) && !p.Exists(source.RulesDir),
	}
}

// agentsInUse returns the configured agents, or else those that the repository shows a sign of.
func agentsInUse(p *plan.Plan) []*target.Target {
	config, _ := source.LoadConfig(p) // the import reports any error
	names := config.Targets
	if len(names) == 0 {
		// A generator's outputs may be ignored, which leaves its settings as the only sign of an agent.
		names = slices.Concat(target.IDs(target.Found(p)), generator.Agents(p))
	}
	agents, _ := target.Named(names) // compile reports a wrong name
	return agents
}

// SaveAgents stages, on the first run, a configuration that names the agents in use, unless it names some already.
func (a Adoption) SaveAgents(ctx context.Context, p *plan.Plan, imported []Item) error {
	config, err := source.LoadConfig(p)
	if err != nil || !a.first {
		return err
	}
	if len(config.Targets) == 0 {
		if err := a.saveFound(p, config, imported); err != nil {
			return err
		}
	}
	if err := keepPointers(p); err != nil {
		return err
	}
	return chooseQuietCopies(ctx, p)
}

// keepPointers puts back each instruction file that only imported AGENTS.md, now that the agents are known.
func keepPointers(p *plan.Plan) error {
	config, _ := source.LoadConfig(p) // the compile that follows reports any error
	agents, _ := target.Configured(p, config.Targets)
	for _, change := range p.Changes() {
		before := change.Before()
		if change.Action == plan.Remove && target.IsPointer(string(before.Data)) &&
			slices.ContainsFunc(agents, func(a *target.Target) bool {
				return a.Copy == change.Path && a.TakesPointer(agents)
			}) {
			if err := p.Write(plan.Change{
				Path: change.Path, Data: before.Data, Executable: before.Executable,
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// openFormatsSetting tells a reviewer why a repository without Cursor's files has Cursor as its target.
const openFormatsSetting = `

# Cursor needs no copies, since it reads AGENTS.md and .agents/skills, as most agents do.
# Add each agent that is to get files of its own, such as claude-code or gemini.
targets: []
`

func (a Adoption) saveFound(p *plan.Plan, config source.Config, imported []Item) error {
	var paths []string
	for _, item := range imported {
		paths = append(paths, item.From)
	}
	agents, _ := target.Named(target.IDs(slices.Concat(a.found, target.Owners(paths)))) // ids are valid names
	file := p.AsSpelled(source.ConfigFile)
	isNew := !p.Exists(file) || p.IsStaged(file)
	text, _ := p.Text(file) // LoadConfig has read it
	if text == "" {
		text = "version: 1\n"
	}
	mayGetWorkflow := len(agents) > 0 && !a.Sparing
	switch {
	case len(agents) > 0:
	case a.Sparing && a.hasOpenFormats: // whatever agents people use here, those need no copies
		agents = slices.DeleteFunc(target.Defaults(), func(a *target.Target) bool { return a.Copy != "" })
		if !strings.Contains("\n"+text, "\ntargets:") {
			text = strings.TrimSuffix(text, "\n") + openFormatsSetting
		}
	default:
		agents = target.Defaults()
	}
	if !mayGetWorkflow && config.SetupWorkflow == nil && slices.ContainsFunc(agents, func(a *target.Target) bool {
		return a.Workflow != "" && !p.InRepository(a.Workflow)
	}) {
		text = strings.TrimSuffix(text, "\n") + "\n\nsetup_workflow: false\n"
	}
	if err := source.StageSetting(p, text, "targets", target.IDs(agents)); err != nil || !isNew {
		return err
	}
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	// Uninstall removes the file for as long as it is just this.
	text, _ = p.Text(file)
	st.Templates[file] = state.FingerprintOf(file, []byte(text))
	return st.Save(p)
}
