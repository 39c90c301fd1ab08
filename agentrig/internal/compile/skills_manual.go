package compile

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// policyLines open the policy file of a manual skill. Codex looks for that file only in the skill's own folder,
// among the sources, so it is by these very lines that agentrig knows its part of it.
const policyLines = "# Compiled by agentrig from " + source.ManualKey +
	" in SKILL.md.\n" + manualPolicy

const manualPolicy = "policy:\n  allow_implicit_invocation: false\n"

// WithoutPolicy returns a file without the lines that compile adds to the policy of a manual skill.
func WithoutPolicy(data []byte) []byte { return bytes.Replace(data, []byte(policyLines), nil, 1) }

// skillsToHide returns the manual skills that an agent's settings may name.
func (b *Build) skillsToHide(agent *target.Target) []string {
	var titles []string
	for _, skill := range b.Sources.Skills {
		switch {
		case !skill.Manual || !skill.Targets.Has(agent.ID):
		case b.private[skill.Path]:
			b.note(skill.Path, agent,
				"offers this skill to the model, because git ignores it and so the shared settings may not name it")
		default:
			titles = append(titles, skill.Title)
		}
	}
	return titles
}

// stagePolicies gives each manual skill the policy that hides it from Codex, and takes it from the others.
func (b *Build) stagePolicies(context.Context) error {
	at := slices.IndexFunc(b.reached, func(agent *target.Target) bool { return agent.ManualSkills.ByPolicy })
	if at >= 0 && !b.writesFor(b.reached[at]) {
		return nil
	}
	for _, skill := range b.Sources.Skills {
		file := skill.PolicyPath()
		present, err := b.p.Text(file)
		if err != nil {
			b.note(file, nil, "not read: "+err.Error())
			continue
		}
		text := strings.Replace(present, policyLines, "", 1)
		switch forbids := source.ForbidsImplicitUse(text); {
		case forbids && !skill.Manual:
			b.noteOnce(skill.Path, skill.Path, nil,
				"only Codex keeps this skill from the model; add "+source.ManualKey+": true for the others")
		case forbids || !skill.Manual || at < 0 || skill.IsApart():
		case source.ForbidsImplicitUse(policyLines + text):
			text = policyLines + text
		default:
			b.note(file, b.reached[at],
				"offers the skill to the model until this file has policy.allow_implicit_invocation: false")
		}
		change := plan.Change{Path: file, Reason: source.ManualKey}
		switch text {
		case present:
		case "":
			err = b.p.Remove(change)
		default:
			err = b.p.WriteText(change, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withPolicy gives the copy of a manual skill in dir the policy that hides it.
func withPolicy(outputs []*Output, agent *target.Target, skill *source.Skill, dir string) []*Output {
	at := slices.IndexFunc(outputs, func(output *Output) bool { return output.Source == skill.PolicyPath() })
	if at < 0 {
		return append(outputs, &Output{
			Kind: SkillFile, Path: dir + strings.TrimPrefix(skill.PolicyPath(), path.Dir(skill.Dir)), Agent: agent,
			Source: skill.Path, Data: []byte(policyLines),
		})
	}
	if own := string(outputs[at].Data); !source.ForbidsImplicitUse(own) && source.ForbidsImplicitUse(policyLines+own) {
		outputs[at].Data = []byte(policyLines + own)
	}
	return outputs
}

// withoutPolicy returns a skill's policy file as the user wrote it, and whether that leaves anything to copy.
func (b *Build) withoutPolicy(name string, file plan.File) (plan.File, bool) {
	text, _ := b.p.Text(name) // what is not text holds no policy
	if before, after, ok := strings.Cut(text, policyLines); ok {
		file.Data = file.Encode(before + after)
	}
	return file, len(file.Data) > 0
}

// noteManualSkills names the agents that will not treat a manual skill as its source asks.
func (b *Build) noteManualSkills() {
	var open []string
	var closed []*target.Target
	for _, agent := range b.Served() {
		switch how, kept := agent.ManualSkills, slices.Contains(b.kept, agent); {
		case how.ByKey || how.ByPolicy:
		case how.BySetting != nil && kept:
			if how.AlsoFromUser {
				closed = append(closed, agent)
			}
		case kept || slices.Contains(agent.SkillDirs, source.SkillsDir):
			open = append(open, agent.ID)
		}
	}
	for _, skill := range b.Sources.Skills {
		if !skill.Manual {
			continue
		}
		open := slices.DeleteFunc(slices.Clone(open), func(id string) bool { return !skill.Targets.Has(id) })
		if len(open) > 0 {
			b.noteOnce(skill.Path, skill.Path, nil,
				"may be offered to the model, despite "+source.ManualKey+", by "+strings.Join(open, ", "))
		}
		for _, agent := range agentsWhere(closed, func(agent *target.Target) bool {
			return skill.Targets.Has(agent.ID)
		}) {
			b.noteOnce(skill.Path, skill.Path, agent,
				"has no manual skills, so this one is turned off; name the file in a prompt to use it")
		}
	}
}
