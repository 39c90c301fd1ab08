package target

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

// CommandForm writes and reads commands as one agent stores them.
type CommandForm struct {
	*agent.CommandForm
	agent *agent.Agent
}

// CommandForms returns the form in which the agent gets commands, and then any other that it reads.
func (a *Target) CommandForms() []*CommandForm {
	var forms []*CommandForm
	for _, form := range []*agent.CommandForm{a.Commands, a.AlsoCommands} {
		if form != nil {
			forms = append(forms, &CommandForm{form, a.Agent})
		}
	}
	return forms
}

// Title returns a command's name as the agent's files have it.
func (f *CommandForm) Title(name string) string {
	switch {
	case f.Skill:
		return strings.ReplaceAll(roleName(&source.Role{Name: name}), "_", "-")
	case f.Flat:
		return strings.ReplaceAll(name, "/", "-")
	}
	return name
}

// Path returns where a command goes.
func (f *CommandForm) Path(name string) string { return f.Dirs[0] + "/" + f.Title(name) + f.Extension }

// NameOf returns the name of the command in a file below dir, or "" if the file holds none.
func (f *CommandForm) NameOf(dir, file string) string {
	name, ok := strings.CutSuffix(strings.TrimPrefix(file, dir+"/"), f.Extension)
	if !ok || !source.IsRuleFile(name+".md") || f.Flat && strings.Contains(name, "/") {
		return ""
	}
	return name
}

// tomlCommand is the TOML form of a command.
type tomlCommand struct {
	Description string `toml:"description"`
	Prompt      string `toml:"prompt,multiline"`
}

// Render returns a command's file. The comment goes where it is no part of the prompt.
func (f *CommandForm) Render(command *source.Command, comment string) string {
	prompt := f.spell(command) + "\n"
	own := command.KeysFor(f.agent)
	switch {
	case f.Bare && own == "":
		return prompt
	case f.Bare:
		comment = ""
	case f.Extension == ".toml":
		data, _ := toml.Marshal(tomlCommand{command.Summary(), prompt}) // strings always encode
		return comment + string(data)
	}
	var h header
	h.WriteString(comment)
	if f.Skill {
		h.quoted("name", f.Title(command.Name))
	}
	h.quoted("description", command.Summary())
	if f.Hint {
		h.quoted(source.HintKey, command.Hint)
	}
	if f.Skill && !strings.Contains(own, source.ManualKey) {
		h.bare(source.ManualKey, "true")
	}
	h.WriteString(own)
	return h.fenced() + "\n" + prompt
}

// Parse reads one of the agent's files as a source. Its error says what the sources could not hold.
func (f *CommandForm) Parse(file, text string) (source.Command, error) {
	command, err := f.split(file, text)
	if err != nil {
		return command, err
	}
	command.Body = source.TrimBody(f.unspell(&command))
	if f.Variable != "" && strings.Contains(command.Body, f.Variable) {
		return command, errors.New("no other agent has its " + f.Variable + "…} variables")
	}
	command.Extra = slices.DeleteFunc(command.Extra, f.isImplied)
	switch {
	case len(command.Extra) == 0:
	case f.CommandForm != f.agent.Commands:
		return command, errors.New("it would lose its key " + command.Extra[0].Key)
	case slices.ContainsFunc(command.Extra, func(field frontmatter.Field) bool { return field.Key == "arguments" }):
		return command, errors.New("no other agent has named arguments")
	case !f.OwnsKeys:
		command.Extra = []frontmatter.Field{blockOf(f.agent.ID, command.Extra)}
	}
	return command, nil
}

func (f *CommandForm) split(file, text string) (source.Command, error) {
	if f.Extension != ".toml" {
		return source.ParseCommand(file, text)
	}
	var command tomlCommand
	if err := tomlfile.Unmarshal([]byte(text), &command); err != nil {
		return source.Command{}, err
	}
	if command.Prompt == "" {
		return source.Command{}, errors.New("it has no prompt")
	}
	return source.Command{Path: file, Description: command.Description, Body: source.TrimBody(command.Prompt)}, nil
}

// isImplied reports whether a field says only what holds for every command that the agent is given as a skill.
func (f *CommandForm) isImplied(field frontmatter.Field) bool {
	return f.agent.Commands.Skill && (field.Key == "name" ||
		slices.Contains([]string{source.ManualKey + "=true", "mode=agent", "agent=agent"}, field.Key+"="+field.Text()))
}

// blockOf returns fields as one, indented under a key.
func blockOf(key string, fields []frontmatter.Field) frontmatter.Field {
	var block strings.Builder
	for _, field := range fields {
		for line := range strings.Lines(field.Source) {
			block.WriteString("  " + line)
		}
	}
	return frontmatter.Field{Key: key, Source: key + ":\n" + block.String()}
}

// SkipsFirstArgument reports whether a command that was read in this form uses numbers and not the first, as
// happens when its author counted from 1 and the agent counts from 0.
func (f *CommandForm) SkipsFirstArgument(command *source.Command) bool {
	return f.FromZero && takesNumbered(command, 1) && !strings.Contains(command.Body, "$1")
}

// CommandText returns a command as a source file.
func CommandText(command *source.Command) string {
	var h header
	h.quoted("description", command.Description)
	h.quoted(source.HintKey, command.Hint)
	h.WriteString(command.Targets.Line())
	for _, field := range command.Extra {
		h.WriteString(strings.TrimLeft(field.Source, " \t"))
	}
	if h.Len() == 0 && !strings.HasPrefix(command.Body, "---") {
		return command.Body + "\n"
	}
	return h.fenced() + "\n" + command.Body + "\n"
}

// PolicyPath returns where the policy of a command goes, if the agent needs one to hide it from the model.
func (f *CommandForm) PolicyPath(name string) string {
	if !f.Skill || !f.agent.ManualSkills.ByPolicy {
		return ""
	}
	return (&source.Skill{Dir: path.Dir(f.Path(name))}).PolicyPath()
}
