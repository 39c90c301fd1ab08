package target

import (
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

// Setting edits a set of names in an agent's JSON settings.
type Setting agent.Setting

// Path returns the keys that lead to the set.
func (s *Setting) Path() safefile.Path { return s.Keys }

// Has reports whether the settings hold a name.
func (s *Setting) Has(doc *safefile.JSON, name string) bool { return s.find(doc, name) != nil }

// find returns where the settings hold a name, or nil. A setting of another shape holds none.
func (s *Setting) find(doc *safefile.JSON, name string) safefile.Path {
	if s.Value != "" {
		var value string
		if _, _ = doc.Get(s.Path().Child(name), &value); value == s.Value {
			return s.Path().Child(name)
		}
		return nil
	}
	var names []string
	_, _ = doc.Get(s.Path(), &names)
	if at := slices.Index(names, name); at >= 0 {
		return s.Path().Index(at)
	}
	return nil
}

// Add puts in a name, and reports whether it could without replacing something that the user set.
func (s *Setting) Add(doc *safefile.JSON, name string) bool {
	if s.Value == "" {
		var only string
		if found, err := doc.Get(s.Path(), &only); found && err == nil && s.First != "" {
			return doc.Set(s.Path(), []string{only, name}) == nil // such a list may be given as its one name
		}
		return doc.Append(s.Path(), name) == nil
	}
	return !slices.Contains(doc.Keys(s.Path()), name) && doc.Set(s.Path().Child(name), s.Value) == nil
}

// Remove takes out a name, and what that leaves empty.
func (s *Setting) Remove(doc *safefile.JSON, name string) error {
	for at := s.find(doc, name); len(at) > 0; {
		if err := doc.Delete(at); err != nil {
			return err
		}
		if at = at[:len(at)-1]; !doc.IsEmpty(at) {
			break
		}
	}
	return nil
}

// FileOf returns the file that holds one of the agent's settings.
func (a *Target) FileOf(p *plan.Plan, s *Setting) string {
	if s.File != "" {
		return s.File
	}
	return ServerFile(p, a.Servers)
}

// Sets reports whether one of the agent's settings, which may be nil, holds a name.
func (a *Target) Sets(p *plan.Plan, setting *agent.Setting, name string) bool {
	if setting == nil {
		return false
	}
	doc, err := ReadSettings(p, a.FileOf(p, (*Setting)(setting)))
	return err == nil && (*Setting)(setting).Has(doc, name)
}

// ExtraInstructions returns the files or globs that the agent's own settings add to its instructions.
func (a *Target) ExtraInstructions(p *plan.Plan) []string {
	setting := a.Instructions.Setting
	if setting == nil {
		return nil
	}
	doc, err := ReadSettings(p, ServerFile(p, a.Servers))
	if err != nil {
		return nil // the agent ignores settings that it cannot read, too
	}
	var one string
	if found, err := doc.Get(setting, &one); found && err == nil {
		return []string{one}
	}
	var many []string
	_, _ = doc.Get(setting, &many)
	return many
}

// SettingsText returns the text that the agent's TOML settings add to every prompt.
func (a *Target) SettingsText(settings string) string {
	var keys map[string]any
	_ = tomlfile.Unmarshal([]byte(settings), &keys) // the agent ignores settings that it cannot read, too
	text, _ := keys[a.Instructions.RulesKey].(string)
	return text
}

// HidesSkill reports whether the agent leaves a skill out of what it offers the model, with the files as they are.
func (a *Target) HidesSkill(p *plan.Plan, skill *source.Skill) bool {
	switch how := a.ManualSkills; {
	case a.Sets(p, a.SkillsOff, skill.Title):
		return true
	case how.ByKey:
		return skill.Manual
	case how.ByPolicy:
		text, _ := p.Text(skill.PolicyPath()) // what cannot be read forbids nothing
		return source.ForbidsImplicitUse(text)
	default:
		return a.Sets(p, how.BySetting, skill.Title)
	}
}
