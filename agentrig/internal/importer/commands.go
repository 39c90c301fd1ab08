package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// commandHome is how a file holds a command: in which form, under which name, and where compile will put it.
type commandHome struct {
	form           *target.CommandForm
	name, compiled string
}

func (home commandHome) source() string { return source.CommandsDir + "/" + home.name + ".md" }

// importCommands has to precede importSkills, since some agents get a command as a skill.
func (m *importer) importCommands() error {
	paths, homes, err := m.findCommands()
	if err != nil {
		return err
	}
	m.p.Preload(paths)
	for _, file := range m.written(paths, func(name string) string { return homes[name].source() }) {
		text, ok := m.text(file)
		if !ok {
			continue
		}
		command, err := homes[file.path].form.Parse(file.path, text)
		switch {
		case err != nil:
			m.note(file.path, "not imported: "+err.Error())
			err = nil
		case m.p.IsLink(file.path):
			m.note(file.path,
				"not imported, because it is a link; link to its file from "+source.CommandsDir+" to share it")
		case command.Body == "":
			m.note(file.path, "not imported, because it has no text")
		case file.edited != nil:
			err = m.takeCommandBack(file, homes[file.path].form, command)
		default:
			err = m.addCommand(file, homes[file.path], command)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *importer) findCommands() (paths []string, homes map[string]commandHome, err error) {
	homes = map[string]commandHome{}
	for _, agent := range m.agents {
		forms := agent.CommandForms()
		for _, form := range forms {
			for _, dir := range form.Dirs {
				files, err := m.p.Walk(dir)
				if err != nil {
					return nil, nil, err
				}
				for _, file := range files {
					resolved, _ := m.p.Resolve(file) // the walk has resolved it
					output := m.outputs[resolved]
					isOurs := output != nil && output.Kind == compile.CommandFile && output.Status != compile.Foreign
					if name := form.NameOf(dir, file); name != "" && (isOurs || !form.Skill) {
						paths, homes[file] = append(paths, file), commandHome{form, name, forms[0].Path(name)}
					}
				}
			}
		}
	}
	return paths, homes, nil
}

// addCommand makes a source of a foreign command, or merges it with its namesake if they say the same.
// One that differs stays with its agent, since people know a command by its name.
func (m *importer) addCommand(file found, home commandHome, command source.Command) error {
	to := m.sourceOfCommand(home)
	command.Body = m.moved(command.Body, file.path, to)
	text := target.CommandText(&command)
	if to = m.p.AsSpelled(to); m.p.Exists(to) {
		known, err := source.ReadCommand(m.p, to)
		if err != nil {
			return err
		}
		if markdown.Normalize(known.Body) != markdown.Normalize(command.Body) || !mergeCommand(&known, command) {
			m.note(file.path, "not imported, because it differs from "+to+"; delete it to have that compiled here")
			return nil
		}
		text = target.CommandText(&known)
	}
	if home.form.SkipsFirstArgument(&command) {
		m.note(to, "has $2 where "+file.path+" had $1, which its agent takes for the second argument; "+
			"here $1 is the first")
	}
	if err := m.writeSource(to, text); err != nil {
		return err
	}
	if home.compiled != file.path {
		m.adopt(home.compiled)
	}
	return m.done(file, to)
}

// sourceOfCommand returns the source that compiles to a command's place: a flat folder has git/push as git-push.
func (m *importer) sourceOfCommand(home commandHome) string {
	if home.form.Flat && strings.Contains(home.name, "-") && !m.p.Exists(home.source()) {
		for _, file := range m.filesIn([]string{source.CommandsDir}) {
			if name := strings.TrimPrefix(file, source.CommandsDir+"/"); home.form.Title(name) == home.name+".md" {
				return file
			}
		}
	}
	return home.source()
}

// mergeCommand adds the front matter of other to a command, and reports whether none of it was at odds.
func mergeCommand(command *source.Command, other source.Command) bool {
	command.Description, command.Hint = cmp.Or(command.Description, other.Description), cmp.Or(command.Hint, other.Hint)
	for _, field := range other.Extra {
		switch at := slices.IndexFunc(command.Extra, hasKeyOf(field)); {
		case at < 0:
			command.Extra = append(command.Extra, field)
		case command.Extra[at].Source != field.Source:
			return false
		}
	}
	return true
}

func hasKeyOf(field frontmatter.Field) func(frontmatter.Field) bool {
	return func(other frontmatter.Field) bool { return strings.EqualFold(other.Key, field.Key) }
}

// takeCommandBack makes the edits to a compiled command in its source.
func (m *importer) takeCommandBack(file found, form *target.CommandForm, after source.Command) error {
	to := file.edited.Source
	original, known := m.original(file.edited)
	before, _ := form.Parse(file.path, cmp.Or(original, string(file.edited.Data))) // agentrig wrote these
	e := edit{m.moved(before.Body, file.path, to), m.moved(after.Body, file.path, to), known}
	if err := m.applyToBody(to, e); err != nil {
		return err
	}
	command, err := source.ReadCommand(m.p, to)
	if err != nil {
		return err
	}
	unchanged := target.CommandText(&command)
	if after.Description != before.Description {
		command.Description = after.Description
	}
	if after.Hint != before.Hint {
		command.Hint = after.Hint
	}
	for _, field := range slices.Concat(before.Extra, after.Extra) {
		isSame := func(other frontmatter.Field) bool { return other.Source == field.Source }
		was, is := slices.ContainsFunc(before.Extra, isSame), slices.ContainsFunc(after.Extra, isSame)
		if was != is {
			command.Extra = slices.DeleteFunc(command.Extra, hasKeyOf(field))
		}
		if is && !was {
			command.Extra = append(command.Extra, field)
		}
	}
	if text := target.CommandText(&command); text != unchanged {
		if err := m.writeSource(to, text); err != nil {
			return err
		}
	}
	return m.done(file, to)
}
