package compile

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// commentStart opens a command's banner. It is in the header and asks for no edit, since a model could obey that.
const commentStart = "# Compiled by agentrig from "

func commentBanner(from string) string { return commentStart + from + "\n" }

// cutCommentBanner returns a compiled command without its banner, and the source that the banner names.
func cutCommentBanner(text string) (rest, from string) {
	_, after, _ := strings.Cut(text, commentStart)
	from, _, found := strings.Cut(after, "\n")
	if !found {
		return text, ""
	}
	return strings.Replace(text, commentBanner(from), "", 1), strings.TrimSpace(from)
}

func (b *Build) renderCommands(agent *target.Target) ([]*Output, error) {
	var outputs []*Output
	forms := agent.CommandForms()
	for _, command := range b.Sources.Commands {
		if !command.Targets.Has(agent.ID) {
			b.noteCommandOfOthers(agent, &command)
			continue
		}
		if obstacle := b.commandObstacle(&command, forms); obstacle != "" {
			b.noteOnce(command.Path, command.Path, agent, obstacle)
			continue
		}
		form := forms[0]
		output := &Output{Kind: CommandFile, Path: form.Path(command.Name), Agent: agent, Source: command.Path}
		command.Body = b.moved(command.Body, command.Path, output.Path)
		output.Data = []byte(form.Render(&command, commentBanner(command.Path)))
		outputs = append(outputs, output)
		if policy := form.PolicyPath(command.Name); policy != "" && !b.isUsersOwn(output.Path) {
			outputs = append(outputs, &Output{
				Kind: CommandFile, Path: policy, Agent: agent, Source: command.Path,
				Data: []byte(commentBanner(command.Path) + manualPolicy),
			})
		}
	}
	return outputs, nil
}

// noteCommandOfOthers reports an agent that finds a command which is not for it in the folder of another.
func (b *Build) noteCommandOfOthers(agent *target.Target, command *source.Command) {
	for _, other := range b.addressees(command.Targets) {
		if other.Commands != nil &&
			(slices.Contains(agent.SkillDirs, other.Commands.Dirs[0]) || agent.ListsCommands == other.Commands) {
			b.noteOnce(command.Path, command.Path, agent, "also sees this command, in "+other.Commands.Dirs[0])
		}
	}
}

// commandObstacle says why an agent with those forms does not get a command, if so.
func (b *Build) commandObstacle(command *source.Command, forms []*target.CommandForm) string {
	switch {
	case command.Body == "":
		return "does not get this command, because it has no text"
	case len(forms) == 0:
		return "has no commands; name the file in a prompt to use it"
	case forms[0].Title(command.Name) == "":
		return "does not get this command, because its name has no letter or digit"
	case forms[0].Skill && slices.ContainsFunc(b.Sources.Skills, func(skill source.Skill) bool {
		return skill.Title == forms[0].Title(command.Name)
	}):
		return "gets the skill of this name, and not the command"
	}
	for i, form := range forms {
		for j, dir := range form.Dirs {
			if name := dir + "/" + form.Title(command.Name) + form.Extension; i+j > 0 && b.p.Exists(name) {
				return "keeps your own " + name + " in place of this command"
			}
		}
	}
	return ""
}

// isUsersOwn reports whether there is a file in a command's place that agentrig did not write.
func (b *Build) isUsersOwn(name string) bool {
	text, _ := b.p.Text(name) // what is not text has no banner
	return b.p.Exists(name) && b.State.Outputs[name] == "" && !strings.Contains(text, commentStart)
}
