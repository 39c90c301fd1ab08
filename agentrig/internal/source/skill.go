package source

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/litter"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

// Skill is a folder with a SKILL.md.
type Skill struct {
	// Name is that of the folder.
	Name string
	Dir  string
	// Path is that of its SKILL.md.
	Path        string
	Description string
	// Files holds the paths of all its files, SKILL.md too.
	Files []string
}

// SkillsIn reads the skills of any skills folder. Folders that start with "." or "_" are drafts.
func SkillsIn(p *plan.Plan, dir string) ([]Skill, []Problem) {
	var set Set
	set.loadSkillsIn(p, dir)
	return set.Skills, set.Problems
}

func (s *Set) loadSkills(p *plan.Plan) { s.loadSkillsIn(p, SkillsDir) }

func (s *Set) loadSkillsIn(p *plan.Plan, dir string) {
	files, err := p.Walk(dir)
	s.report(dir, err)
	files = slices.DeleteFunc(files, isLitter)
	for len(files) > 0 {
		name, _, _ := strings.Cut(strings.TrimPrefix(files[0], dir+"/"), "/")
		skill := Skill{Name: name, Dir: dir + "/" + name}
		count := 1
		for count < len(files) && strings.HasPrefix(files[count], skill.Dir+"/") {
			count++
		}
		skill.Files, files = files[:count], files[count:]
		main := slices.IndexFunc(skill.Files, func(file string) bool { return strings.EqualFold(file, skill.Dir+"/"+SkillFile) })
		if main < 0 || name[0] == '.' || name[0] == '_' {
			continue
		}
		skill.Path = skill.Files[main]
		text, err := p.Text(skill.Path)
		if s.report(skill.Path, err) {
			continue
		}
		doc, _ := frontmatter.Parse(text) // agents load such a skill too, without its description
		skill.Description = doc.Text("description")
		s.Skills = append(s.Skills, skill)
	}
}

// isLitter reports whether a file is one that programs leave in any folder.
func isLitter(file string) bool {
	return plan.IsBackup(file) || slices.ContainsFunc(strings.Split(file, "/"), litter.IsCache)
}
