package target

import (
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// ManualSkills is how an agent is kept from offering the model a skill that only the user may start.
// The zero value means that no way is known.
type ManualSkills struct {
	// ByKey is set if it heeds disable-model-invocation.
	ByKey bool
	// ByPolicy is set if it heeds the policy file in the skill's folder.
	ByPolicy bool
	// BySetting names the hidden skills in its settings.
	BySetting *Setting
	// AlsoFromUser is set if the user can then no longer start the skill by its name.
	AlsoFromUser bool
}

// HidesSkill reports whether the agent leaves a skill out of what it offers the model, with the files as they are.
func (a *Agent) HidesSkill(p *plan.Plan, skill *source.Skill) bool {
	switch how := a.ManualSkills; {
	case how.ByKey:
		return skill.Manual
	case how.ByPolicy:
		text, _ := p.Text(skill.PolicyPath()) // what cannot be read forbids nothing
		return source.ForbidsImplicitUse(text)
	case how.BySetting != nil:
		doc, err := a.Settings(p)
		return err == nil && how.BySetting.Has(doc, skill.Title)
	}
	return false
}
