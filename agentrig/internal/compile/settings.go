package compile

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	catalogue "github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// settingMark starts the part of a key in the state that stands for a setting, and not for a server.
const settingMark = "/"

// stageSettings keeps the names that agentrig puts in the agents' own settings up to date.
func (b *Build) stageSettings(context.Context) error {
	for _, agent := range b.all {
		wanted := b.wantedSettings(agent)
		var done []*catalogue.Setting
		for _, setting := range []*catalogue.Setting{
			agent.ManualSkills.BySetting, agent.SkillsOff, agent.ServersOff,
			agent.Instructions.ImportsBy, agent.Instructions.RulesBy,
		} {
			if slices.Contains(done, setting) { // one setting may serve two ends
				continue
			}
			done = append(done, setting)
			if err := b.stageSetting(agent, (*target.Setting)(setting), wanted[setting]); err != nil {
				return err
			}
		}
	}
	return nil
}

// wantedSettings returns the names that each of an agent's settings has to hold.
func (b *Build) wantedSettings(agent *target.Target) map[*catalogue.Setting][]string {
	if !slices.Contains(b.kept, agent) {
		return nil
	}
	wanted := map[*catalogue.Setting][]string{}
	want := func(setting *catalogue.Setting, names ...string) {
		if setting != nil && setting.First != "" && wanted[setting] == nil {
			wanted[setting] = []string{setting.First}
		}
		wanted[setting] = append(wanted[setting], names...)
	}
	if setting := agent.ManualSkills.BySetting; setting != nil {
		want(setting, b.skillsToHide(agent)...)
	}
	want(agent.SkillsOff, b.skillsOfOthers(agent)...)
	want(agent.ServersOff, b.serversOfOthers(agent)...)
	if !b.private[source.InstructionsFile] {
		want(agent.Instructions.ImportsBy, b.alwaysImported()...)
	}
	for _, rule := range b.ownAlwaysOn(agent) {
		want(agent.Instructions.RulesBy, rule.Path)
	}
	return wanted
}

// stageSetting makes a setting hold the wanted names. Of the others, it takes out only those that agentrig put in.
func (b *Build) stageSetting(agent *target.Target, setting *target.Setting, wanted []string) error {
	if setting == nil {
		return nil
	}
	return b.stageNames(agent, agent.FileOf(b.p, setting), setting, wanted)
}

func (b *Build) stageNames(agent *target.Target, file string, setting *target.Setting, wanted []string) error {
	prefix := settingKey(file, setting.Path())
	recorded := b.recordedAfter(prefix)
	if b.leavesAlone(agent) {
		b.keepRecords(prefix)
		b.keepRecords(emptyKey(file))
		return nil
	}
	if len(wanted)+len(recorded) == 0 || !b.mayEdit(agent, file) {
		return nil
	}
	return b.editSettings(file, setting.Path().String(), []safefile.Path{setting.Path()}, func(doc *safefile.JSON) error {
		for _, name := range wanted {
			switch present := setting.Has(doc, name); {
			case present && !slices.Contains(recorded, name): // the user's own
			case present || setting.Add(doc, name):
				b.record(prefix+name, "", []byte(name))
			default:
				b.note(file, agent, fmt.Sprintf("keeps your own %s, which does not get %q", setting.Path(), name))
			}
		}
		for _, name := range recorded {
			if slices.Contains(wanted, name) {
				continue
			}
			if err := setting.Remove(doc, name); err != nil {
				return err
			}
		}
		return nil
	})
}
