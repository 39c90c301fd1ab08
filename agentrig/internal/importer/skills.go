package importer

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

func (m *importer) importSkills() error {
	var dirs, paths []string
	var skills []source.Skill
	for _, agent := range m.agents {
		for _, dir := range agent.SkillDirs {
			if dir == source.SkillsDir || slices.Contains(dirs, dir) {
				continue
			}
			found, problems := source.SkillsIn(m.p, dir)
			for _, problem := range problems {
				m.note(problem.Path, "not imported: "+problem.Err.Error())
			}
			dirs, skills = append(dirs, dir), append(skills, found...)
		}
	}
	skills = slices.DeleteFunc(skills, func(skill source.Skill) bool {
		if m.p.IsLink(skill.Dir) && !m.build.IsSource(skill.Path) {
			m.note(skill.Dir,
				"not imported, because it is a link; link to that folder from "+source.SkillsDir+" to share it")
		}
		if m.p.IsLink(skill.Dir) || m.build.IsSource(skill.Path) {
			return m.p.IsLink(skill.Dir)
		}
		flaw := skill.Typo
		if _, ours := m.state.Outputs[skill.Path]; flaw == nil && !ours {
			flaw = source.CheckIntact(m.ctx, m.p, skill.Files...)
		}
		if flaw != nil {
			m.note(skill.Dir, "not imported: "+flaw.Error())
		}
		return flaw != nil
	})
	for _, skill := range skills {
		paths = append(paths, skill.Files...)
	}
	files := m.skillFiles(paths)
	for _, skill := range skills {
		if err := m.importSkill(skill, files); err != nil {
			return err
		}
	}
	return nil
}

// skillFiles returns the files to import, by path. A link inside a skill stands for
// its content. It has no resolved path here, since neither it nor what it leads to is removed.
func (m *importer) skillFiles(paths []string) map[string]found {
	files := map[string]found{}
	var linked []found
	paths = slices.DeleteFunc(paths, func(name string) bool {
		resolved, _ := m.p.Resolve(name)
		home, _ := m.p.Resolve(skillFolder(name))
		isLinked := m.p.IsLink(name) || !strings.HasPrefix(resolved, home+"/")
		if isLinked && !m.build.IsSource(name) {
			linked = append(linked, found{path: name, resolved: resolved})
		}
		return isLinked
	})
	for _, file := range m.withoutIgnored(linked, skillSource) {
		files[file.path] = found{path: file.path}
	}
	for _, file := range m.written(paths, skillSource) {
		files[file.path] = file
	}
	return files
}

// skillSource returns the source for a file of an agent's skills folder, such as .claude/skills.
func skillSource(name string) string {
	return source.SkillsDir + strings.TrimPrefix(name, path.Dir(skillFolder(name)))
}

// skillFolder returns the folder of the skill that such a file belongs to.
func skillFolder(name string) string {
	above, below, _ := strings.Cut(name, "/skills/")
	return above + "/skills/" + topOf(below)
}

func (m *importer) importSkill(skill source.Skill, files map[string]found) error {
	home := source.SkillsDir + "/" + skill.Name
	if m.isTargeted(skill) {
		home = source.TargetedSkillsDir + "/" + skill.Name
	}
	main, importsMain := files[skill.Path]
	if importsMain && main.edited == nil {
		home = m.homeOfSkill(skill, files)
	} else if !m.p.Exists(home) {
		return nil // the skill is gone, or is not being imported; files added to it stay where they are
	}
	item := Item{From: skill.Dir, To: home}
	tookAny := false
	for _, name := range skill.Files {
		file, ok := files[name]
		if !ok {
			continue
		}
		to := home + strings.TrimPrefix(name, skill.Dir)
		if file.edited != nil {
			to, item.Edit = file.edited.Source, true
		} else if to != skillSource(name) && !m.mayMove(name, to) {
			continue
		}
		took, err := m.importSkillFile(file, to)
		if err == nil && took {
			tookAny, err = true, m.removeSkillFile(file, to)
		}
		if err != nil {
			return err
		}
	}
	if tookAny {
		m.items = append(m.items, item)
	}
	return nil
}

// isTargeted reports whether a skill in an agent's folder is a copy of one that only some agents get.
func (m *importer) isTargeted(skill source.Skill) bool {
	output := m.outputs[skill.Path]
	return output != nil && strings.HasPrefix(output.Source, source.TargetedSkillsDir+"/")
}

// removeSkillFile removes an imported file, and archives it unless the source now has the very same bytes.
func (m *importer) removeSkillFile(file found, to string) error {
	if file.resolved == "" {
		return nil
	}
	theirs, _ := m.p.Read(file.path) // both have just been read
	if ours, _ := m.p.Read(to); bytes.Equal(ours.Data, theirs.Data) {
		return m.remove(file, to, plan.Nowhere)
	}
	return m.remove(file, to, plan.Archived)
}

// homeOfSkill returns the source folder for a foreign skill: the first of NAME,
// NAME-2 and so on that has no file at odds with the skill's.
func (m *importer) homeOfSkill(skill source.Skill, files map[string]found) string {
	for name, n := skill.Name, 2; ; name, n = skill.Name+"-"+strconv.Itoa(n), n+1 {
		home := source.SkillsDir + "/" + name
		clashes := slices.ContainsFunc(skill.Files, func(file string) bool {
			to := home + strings.TrimPrefix(file, skill.Dir)
			theirs, _ := m.skillData(file, to) // importSkillFile reports this
			ours, _ := m.p.Read(to)
			return files[file].path != "" && ours.Exists && !state.SameButForLayout(to, ours.Data, theirs.Data)
		})
		if clashes {
			continue
		}
		if name != skill.Name {
			m.note(skill.Dir, "differs from the skill of that name in the sources, so it is imported as "+name)
		}
		return home
	}
}

// skillData returns a skill's file as it has to be at another path: a SKILL.md bears its folder's name.
func (m *importer) skillData(from, to string) (plan.File, error) {
	file, err := m.p.Read(from)
	name := path.Base(path.Dir(to))
	if err != nil || path.Dir(path.Dir(to)) != source.SkillsDir || name == path.Base(path.Dir(from)) ||
		!strings.EqualFold(path.Base(to), source.SkillFile) {
		return file, err
	}
	text, err := m.p.Text(from)
	doc, _ := frontmatter.Parse(text) // without a header there is no name to change
	if field, ok := doc.Get("name"); ok {
		file.Data = file.Encode(strings.Replace(text, field.Source, "name: "+name+"\n", 1))
	}
	return file, err
}

// importSkillFile brings one file into the sources, and reports whether it could.
func (m *importer) importSkillFile(file found, to string) (bool, error) {
	theirs, err := m.skillData(file.path, to)
	if err != nil {
		return false, err
	}
	ours, err := m.p.Read(to)
	if err != nil || ours.Exists && state.SameButForLayout(to, ours.Data, theirs.Data) {
		return true, err
	}
	change := plan.Change{
		Path: to, Data: theirs.Data, Executable: theirs.Executable, OwnerOnly: theirs.IsOwnerOnly(),
		Keep: plan.Archived, Reason: "imported",
	}
	if !ours.Exists || file.edited != nil && m.state.Outputs[file.path].Covers(to, ours.Data) &&
		!hasConflict(theirs.Data) {
		return true, m.p.Write(change)
	}
	ourText, ourErr := textfile.Decode(to, ours.Data)
	if _, theirErr := textfile.Decode(file.path, theirs.Data); ourErr != nil || theirErr != nil || path.Ext(to) != ".md" {
		// Lines of two programs or pictures cannot be mixed.
		if change.Path = m.freeName(to); !m.mayMove(file.path, change.Path) {
			return false, nil
		}
		m.note(change.Path, "is the version from "+file.path+", which differs from "+to+"; keep one of them")
		return true, m.p.Write(change)
	}
	text, ok := m.text(file)
	if !ok {
		return false, nil
	}
	e := edit{after: source.TrimBody(text)}
	if file.edited != nil {
		e.before, e.known = m.original(file.edited)
		back := func(text string) string {
			return markdown.Unrebase(text, ourText, path.Dir(to), path.Dir(file.path), compile.BesideSkills(m.p))
		}
		e.before, e.after = back(source.TrimBody(e.before)), back(e.after)
	}
	merged, err := m.applyTo(to, source.TrimBody(ourText), e)
	if err != nil {
		return false, err
	}
	return true, m.writeSource(to, merged+"\n")
}

func hasConflict(data []byte) bool {
	_, _, conflicted := markdown.ConflictSides(string(data))
	return conflicted
}

// freeName returns an unused path beside a file.
func (m *importer) freeName(file string) string {
	extension := path.Ext(file)
	for n := 2; ; n++ {
		if name := strings.TrimSuffix(file, extension) + "-" + strconv.Itoa(n) + extension; !m.p.Exists(name) {
			return name
		}
	}
}
