package plugin

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

const skillFile = "SKILL.md"

func clearSkills(_ context.Context, l *Layout, p *placed) error {
	places := harness.Skills
	if source := p.Descriptor.Path; source != "" {
		p.content = nameLoneSkill(p.content, p.top)
		places = nil
		for name := range skillsIn(p.content) {
			for _, dir := range harness.Skills {
				places = append(places, dir+"/"+name)
			}
		}
		if places == nil {
			return Fault("plugin_missing", "there is no %s in %s", skillFile, source).
				WithHint("point path at a skill's folder, or at a folder of skills")
		}
	}
	err := l.takeOwn(p, func(name string) bool { return inAny(name, places...) })
	l.takeTaskSkills(p)
	p.learnSkills(p.content)
	return err
}

// nameLoneSkill puts the files of a single skill under its folder's name.
func nameLoneSkill(content files, source string) files {
	if content[skillFile] == nil {
		return content
	}
	if !fspath.IsDir(source) {
		source = filepath.Dir(source)
	}
	named := files{}
	named.add(filepath.Base(source), content)
	return named
}

// skillsIn returns the files of each skill, by its folder's name.
func skillsIn(content files) map[string]files {
	skills := map[string]files{}
	for _, name := range content.paths() {
		folder := path.Dir(name)
		if path.Base(name) == skillFile && textOf(content[name]) != "" && skills[path.Base(folder)] == nil {
			skills[path.Base(folder)] = content.under(folder)
		}
	}
	return skills
}

// learnSkills notes how each skill shows in a request and in a tool call.
func (p *placed) learnSkills(content files) {
	skills := skillsIn(content)
	for _, folder := range slices.Sorted(maps.Keys(skills)) {
		doc, _ := frontmatter.Parse(textOf(skills[folder][skillFile])) // with a broken header, no agent lists it
		p.skills = append(p.skills, folder, cmp.Or(doc.Text("name"), folder))
		what, description := "the skill "+folder, doc.Text("description")
		p.signs = append(p.signs, sign{what: what, phrases: Phrases(description, "", signPhrases), text: description})
		// Codex lists a skill by its path alone.
		p.signs = append(p.signs, sign{what: what, phrases: []string{"/" + folder + "/" + skillFile + ")"}})
	}
}

func installSkills(_ context.Context, l *Layout, p *placed) (string, error) {
	dir, err := l.tree.follow(l.atStart(l.client.skillsDir))
	skills := skillsIn(p.content)
	if err != nil || len(skills) == 0 {
		return "", err
	}
	into, shown := l.tree.edits, dir
	if l.target.Image != nil {
		into, shown = l.home, "~/"+dir
	}
	for name, skill := range skills {
		into.add(path.Join(dir, name), skill)
	}
	return list(slices.Sorted(maps.Keys(skills))) + " in " + shown, nil
}
