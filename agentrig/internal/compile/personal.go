package compile

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// choosePersonalAgents turns the chosen agents into those of the home folder. Unless the configuration
// names some, they are the installed ones, and no others get so much as their instructions.
func (b *Build) choosePersonalAgents() error {
	among := func(agents []*target.Target) []*target.Target {
		return agentsWhere(b.all, func(agent *target.Target) bool {
			return slices.Contains(target.IDs(agents), agent.ID)
		})
	}
	kept := among(b.kept)
	if len(b.Sources.Config.Targets) == 0 {
		kept = agentsWhere(b.all, func(agent *target.Target) bool {
			return agent.IsInstalled(b.p) || b.narrowed && slices.Contains(among(b.Agents), agent)
		})
	}
	if b.Agents = among(b.Agents); !b.narrowed {
		b.Agents = kept
	}
	if b.kept, b.reached = kept, kept; len(b.Agents) > 0 {
		return nil
	}
	reasons := []string{
		"--global is for " + strings.Join(agent.IDs(agent.Clients()), ", ") + ", where installed or named",
	}
	for _, note := range b.p.Notes {
		if note.Agent != "" {
			reasons = append(reasons, note.Agent+" "+note.Message)
		}
	}
	return exitcode.New("no_agents", "there is no agent to write for").WithHint("%s", strings.Join(reasons, "; "))
}

// keepOtherProfiles keeps the records of the folders that a variable led an earlier run to.
func (b *Build) keepOtherProfiles() {
	if !b.p.IsPersonal() {
		return
	}
	for key := range b.State.Outputs {
		file, _, _ := strings.Cut(key, "#")
		if b.records[key] == "" && !b.IsSource(file) && !slices.ContainsFunc(b.all, func(agent *target.Target) bool {
			return strings.HasPrefix(file, agent.Signs[0]+"/")
		}) {
			b.keepRecord(key)
		}
	}
}

// refuseHome keeps personal sources from being compiled as a repository's, whose files every project below would load.
func refuseHome(p *plan.Plan) error {
	if p.IsPersonal() || p.Exists(state.Path) || !p.Exists(target.PersonalStateDir+"/"+path.Base(state.Path)) {
		return nil
	}
	return exitcode.New("in_home", "%s holds your personal sources, and is no repository", p.Root()).
		WithHint("add --global")
}
