package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// Agents read each other's folders, so a source with targets may reach more of them than it names.
// Where such an agent has a setting that turns the thing off, compile uses it. The others get a note.

// agentsWhere returns those of the agents for which keep is true.
func agentsWhere(agents []*target.Target, keep func(*target.Target) bool) []*target.Target {
	return slices.DeleteFunc(slices.Clone(agents), func(agent *target.Target) bool { return !keep(agent) })
}

// addressees returns the agents that compile writes for and that a source is for.
func (b *Build) addressees(targets source.Targets) []*target.Target {
	return agentsWhere(b.kept, func(agent *target.Target) bool { return targets.Has(agent.ID) })
}

// seesSkillOfOthers reports whether a skill that is not for an agent stands in a folder that it reads.
func (b *Build) seesSkillOfOthers(agent *target.Target, skill *source.Skill) bool {
	if skill.Targets.Has(agent.ID) {
		return false
	}
	return !skill.IsApart() && slices.Contains(agent.SkillDirs, source.SkillsDir) ||
		slices.ContainsFunc(b.addressees(skill.Targets), func(other *target.Target) bool {
			return slices.Contains(agent.SkillDirs, b.skillDirFor(other, skill))
		})
}

// skillsOfOthers returns the titles of the skills that an agent's settings have to turn off.
func (b *Build) skillsOfOthers(agent *target.Target) []string {
	var titles []string
	for i := range b.Sources.Skills {
		if skill := &b.Sources.Skills[i]; b.seesSkillOfOthers(agent, skill) && b.mayTurnOff(agent, skill) {
			titles = append(titles, skill.Title)
		}
	}
	return titles
}

// mayTurnOff reports whether the shared settings may name a skill, and would hit no namesake that is for the agent.
func (b *Build) mayTurnOff(agent *target.Target, skill *source.Skill) bool {
	return !b.private[skill.Path] && !slices.ContainsFunc(b.Sources.Skills, func(other source.Skill) bool {
		return other.Title == skill.Title && other.Targets.Has(agent.ID)
	})
}

// inSharedFile reports whether a server stands in .mcp.json once it is compiled.
func (b *Build) inSharedFile(origin source.ServerOrigin) bool {
	return !origin.IsApart() || slices.ContainsFunc(b.addressees(origin.Targets), func(agent *target.Target) bool {
		return agent.ReadsServers
	})
}

func (b *Build) seesServerOfOthers(agent *target.Target, origin source.ServerOrigin) bool {
	return agent.ReadsServers && !origin.Targets.Has(agent.ID) && b.inSharedFile(origin)
}

// serversOfOthers returns the names of the servers that an agent's settings have to turn off.
func (b *Build) serversOfOthers(agent *target.Target) []string {
	var names []string
	for _, server := range b.Sources.Servers {
		if origin := b.Sources.ServerOrigins[server.Name]; b.seesServerOfOthers(agent, origin) &&
			!b.private[origin.Path] {
			names = append(names, server.Name)
		}
	}
	return names
}

// noteTargets names the agents that see what is not for them, and those that lack what is.
func (b *Build) noteTargets() {
	for i := range b.Sources.Rules {
		rule := &b.Sources.Rules[i]
		b.noteUnserved(rule.Path, "", rule.Targets)
		if rule.Targets != nil && len(b.indexedFor(rule)) > 0 {
			b.noteSeen(rule.Path, rule.Path, "its line in the index of AGENTS.md", func(agent *target.Target) bool {
				return !rule.Targets.Has(agent.ID)
			})
		}
	}
	for i := range b.Sources.Skills {
		skill := &b.Sources.Skills[i]
		b.noteUnserved(skill.Path, "", skill.Targets)
		what := "this skill"
		if !skill.IsApart() {
			what += ", until it moves to " + source.TargetedSkillsDir + ","
		}
		b.noteSeen(skill.Path, skill.Path, what, func(agent *target.Target) bool {
			return b.seesSkillOfOthers(agent, skill) && !agent.HidesSkill(b.p, skill)
		})
	}
	for _, role := range b.Sources.Roles {
		b.noteUnserved(role.Path, "", role.Targets)
		b.noteSeen(role.Path, role.PromptPath, "this role", func(agent *target.Target) bool {
			return !role.Targets.Has(agent.ID) && agent.AlsoRoles != nil &&
				slices.ContainsFunc(b.addressees(role.Targets), func(other *target.Target) bool {
					return other.Roles != nil && other.Roles.Dir == agent.AlsoRoles.Dir
				})
		})
	}
	b.noteServerTargets()
}

func (b *Build) noteServerTargets() {
	apart := b.serversWhere(func(origin source.ServerOrigin) bool { return !b.inSharedFile(origin) })
	if len(apart) > 0 {
		shared, err := target.OpenServerFile(b.p, mcp.Source)
		for _, server := range apart {
			if err == nil && slices.Contains(shared.Names(), server.Name) {
				b.noteSeen(source.ServersFile, "", fmt.Sprintf("the server %q, until it is removed here,", server.Name),
					func(agent *target.Target) bool { return agent.ReadsServers })
			}
		}
	}
	for _, server := range b.Sources.Servers {
		origin, what := b.Sources.ServerOrigins[server.Name], fmt.Sprintf("the server %q", server.Name)
		b.noteUnserved(origin.Path, what+" ", origin.Targets)
		b.noteSeen(origin.Path, "", what, func(agent *target.Target) bool {
			return b.seesServerOfOthers(agent, origin) && !agent.Sets(b.p, agent.ServersOff, server.Name)
		})
	}
}

func (b *Build) noteSeen(path, from, what string, sees func(*target.Target) bool) {
	if agents := agentsWhere(b.Served(), sees); len(agents) > 0 {
		b.noteOnce(path, from, nil, what+" is also seen by "+strings.Join(target.IDs(agents), ", "))
	}
}

func (b *Build) noteUnserved(path, what string, targets source.Targets) {
	unserved := slices.DeleteFunc(slices.Clone(targets), func(id string) bool {
		return slices.Contains(target.IDs(b.kept), id)
	})
	if len(unserved) > 0 {
		b.noteOnce(path, path, nil, what+"is for "+strings.Join(unserved, ", ")+", which targets in "+source.ConfigFile+
			" would have to name")
	}
}
