package importer

import (
	"cmp"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// original returns an edited output as agentrig wrote it, if that can still be had:
// from a source that has not changed since, or from the last commit.
func (m *importer) original(output *compile.Output) (string, bool) {
	record := m.state.Outputs[output.Path]
	data := output.Data
	if output.Kind == compile.Copy && !record.Covers(output.Path, data) {
		data = []byte(m.build.Sources.Instructions) // only its blocks are due to change
	}
	if !record.Covers(output.Path, data) {
		data = git.Committed(m.ctx, m.p.Root(), output.Path)[output.Path]
	}
	text, err := textfile.Decode(output.Path, data)
	if err != nil || !record.Covers(output.Path, data) {
		return "", false
	}
	return text, true
}

// edit is a change to a text that came from a source, with links as the source has them.
type edit struct {
	before, after string
	// known is set if before could be had.
	known bool
}

// applyTo returns a source's text with the edit made. Where that is in doubt, it keeps the lines of both.
func (m *importer) applyTo(name, text string, e edit) (string, error) {
	var merged string
	var clean bool
	if e.known {
		var err error
		if merged, clean, err = markdown.Merge(m.ctx, e.before+"\n", text+"\n", e.after+"\n"); err != nil {
			return "", err
		}
	} else {
		merged = markdown.Union(text, e.after)
	}
	if merged = source.TrimBody(merged); !clean && merged != text {
		m.note(name, "changed as well as its compiled copy, so it now has the lines of both; read it over")
	}
	return merged, nil
}

// applyToBody makes an edit to the text below a source's front matter.
func (m *importer) applyToBody(name string, e edit) error {
	text, err := m.p.Text(name)
	if err != nil {
		return err
	}
	doc, _ := frontmatter.Parse(text) // an unclosed header counts as text
	if path.Base(name) == source.InstructionsFile {
		doc.Body = text
	}
	body := source.TrimBody(doc.Body)
	merged, err := m.applyTo(name, body, e)
	if err != nil || merged == body {
		return err
	}
	at := len(text) - len(doc.Body) + strings.Index(doc.Body, body)
	return m.writeSource(name, text[:at]+merged+"\n")
}

// moved returns the body of a compiled or foreign file as it has to read in a source.
func (m *importer) moved(body, from, to string) string {
	return markdown.Rebase(compile.WithoutBanner(body), path.Dir(from), path.Dir(to), m.locate)
}

// locate finds a link's target, which may itself be moving into the sources.
func (m *importer) locate(name string) (string, bool) {
	if to, ok := m.moves[name]; ok {
		return m.p.Mention(to), true
	}
	return m.p.Mention(name), m.p.Exists(name)
}

// text reads a file to import. One that is not text, or that git left in conflict, is noted and left alone.
func (m *importer) text(file found) (string, bool) {
	text, err := m.p.Text(file.path)
	if err != nil {
		m.note(file.path, "not imported: "+err.Error())
		return "", false
	}
	if _, _, conflicted := markdown.ConflictSides(text); conflicted && m.state.Outputs[file.path] != "" {
		m.note(file.path,
			`not imported, because it has merge conflicts; resolve those of its source, then run "agentrig compile --force"`)
		return "", false
	}
	if err := source.CheckIntact(m.ctx, m.p, file.path); err != nil {
		m.note(file.path, "not imported: "+err.Error())
		return "", false
	}
	return text, true
}

// importRoles takes back edits to the subagents' prompts. A subagent whose settings
// were edited becomes the user's own, since a role could not say the same for every agent.
func (m *importer) importRoles() error {
	var paths []string
	for _, output := range m.build.Outputs {
		if output.Status == compile.Edited && m.roleForm(output.Path) != nil {
			paths = append(paths, output.Path)
		}
	}
	for _, file := range m.written(paths, func(string) string { return source.RolesDir }) {
		if text, ok := m.text(file); ok {
			if err := m.importRole(file, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *importer) roleForm(name string) *target.RoleForm {
	for _, agent := range m.agents {
		if agent.Roles != nil && path.Dir(name) == agent.Roles.Dir {
			return agent.Roles
		}
	}
	return nil
}

func (m *importer) importRole(file found, text string) error {
	form := m.roleForm(file.path)
	settings, prompt, err := form.Split(text)
	if err == nil && file.edited != nil {
		original, known := m.original(file.edited)
		wantedSettings, _, _ := form.Split(cmp.Or(original, string(file.edited.Data))) // agentrig wrote these
		_, before, _ := form.Split(original)
		if sameSettings(settings, wantedSettings) {
			to := file.edited.Source
			if err := m.applyToBody(to,
				edit{m.moved(before, file.path, to), m.moved(prompt, file.path, to), known}); err != nil {
				return err
			}
			return m.done(file, to)
		}
	}
	m.release(file.path)
	m.note(file.path, "is now your own subagent, and no longer follows a role; delete it to have it compiled again")
	return m.writeSource(file.path, compile.WithoutBanner(text)+"\n")
}

func sameSettings(a, b string) bool {
	return markdown.Normalize("---\n"+a+"\n---\n") == markdown.Normalize("---\n"+b+"\n---\n")
}
