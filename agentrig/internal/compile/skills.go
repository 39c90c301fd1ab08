package compile

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

func (b *Build) renderSkills(agent *target.Target) ([]*Output, error) {
	var outputs []*Output
	hasShared := agent.HasSkillsAsPlugin(b.p)
	for _, skill := range b.Sources.Skills {
		if hasShared && !skill.IsApart() {
			continue
		}
		dir := b.skillDirFor(agent, &skill)
		if dir == "" {
			if skill.IsApart() && skill.Targets.Has(agent.ID) && agent.OwnSkillDir() == "" {
				b.note(skill.Path, agent, "does not get this skill, because it reads only "+source.SkillsDir)
			}
			continue
		}
		copies, err := b.copySkill(agent, &skill, dir)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, copies...)
	}
	return outputs, nil
}

func (b *Build) copySkill(agent *target.Target, skill *source.Skill, dir string) ([]*Output, error) {
	var outputs []*Output
	b.p.Preload(skill.Files)
	for _, name := range skill.Files {
		file, err := b.p.Read(name)
		if err != nil {
			return nil, err
		}
		if name == skill.PolicyPath() {
			var isUsers bool
			if file, isUsers = b.withoutPolicy(name, file); !isUsers {
				continue
			}
		}
		output := &Output{
			Kind: SkillFile, Path: dir + strings.TrimPrefix(name, path.Dir(skill.Dir)), Agent: agent,
			Source: name, Data: file.Data, Executable: file.Executable,
			OwnerOnly: b.private[name] && file.IsOwnerOnly(),
		}
		if name == skill.Path {
			b.standardise(output)
		}
		if strings.EqualFold(path.Ext(name), ".md") && bytes.Contains(output.Data, []byte("../")) &&
			utf8.Valid(output.Data) {
			output.Data = []byte(markdown.Rebase(string(output.Data), path.Dir(name), path.Dir(output.Path),
				BesideSkills(b.p)))
		}
		outputs = append(outputs, output)
	}
	if skill.Manual && agent.ManualSkills.ByPolicy {
		outputs = withPolicy(outputs, agent, skill, dir)
	}
	return outputs, nil
}

// skillDirFor returns the folder in which an agent needs a copy of a skill, or "" if it needs none.
func (b *Build) skillDirFor(agent *target.Target, skill *source.Skill) string {
	switch {
	case !skill.Targets.Has(agent.ID):
		return ""
	case !skill.IsApart():
		return agent.SkillCopy
	case slices.ContainsFunc(b.addressees(skill.Targets), func(other *target.Target) bool {
		return other != agent && slices.Contains(agent.SkillDirs, other.OwnSkillDir())
	}):
		return "" // it reads that agent's copy
	}
	return agent.OwnSkillDir()
}

// standardise gives the copy of a SKILL.md the name and encoding that agents insist on.
func (b *Build) standardise(output *Output) {
	plain := utf8.Valid(output.Data) && !strings.HasPrefix(string(output.Data), "\ufeff")
	if !plain {
		text, _ := b.p.Text(output.Source) // it was read as a source
		output.Data = []byte(text)
	}
	if !plain || path.Base(output.Path) != source.SkillFile {
		output.Path = path.Dir(output.Path) + "/" + source.SkillFile
		if strings.HasPrefix(output.Source, source.TargetedSkillsDir+"/") {
			return
		}
		b.note(output.Source, nil,
			"some agents read this folder directly, and need SKILL.md in capitals, as UTF-8 without a byte order mark")
	}
}

// BesideSkills finds the sources outside the skills folder, such as rules and wiki pages.
// Only links to these differ in a skill's copy.
func BesideSkills(p *plan.Plan) markdown.Locate {
	return func(name string) (string, bool) {
		beside := strings.HasPrefix(name, path.Dir(source.SkillsDir)+"/") &&
			!strings.HasPrefix(name+"/", source.SkillsDir+"/")
		return name, beside && p.InRepository(name)
	}
}
