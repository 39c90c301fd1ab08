package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

// ManualKey is the front matter by which only the user may start a skill.
const ManualKey = "disable-model-invocation"

// Skill is a folder with a SKILL.md.
type Skill struct {
	// Name is that of the folder.
	Name string
	Dir  string
	// Path is that of its SKILL.md.
	Path        string
	Description string
	// Title is what the agents call it: the name in its front matter, or else Name.
	Title string
	// Manual is set if only the user may start it. Typo says why that cannot be told.
	Manual  bool
	Typo    error
	Targets Targets
	// Files holds the paths of all its files, SKILL.md too.
	Files []string
}

// IsApart reports whether the skill stands where no agent reads it directly.
func (s *Skill) IsApart() bool { return path.Dir(s.Dir) == TargetedSkillsDir }

// SkillsIn reads the skills of any skills folder. Folders that start with "." or "_" are drafts.
func SkillsIn(p *plan.Plan, dir string) ([]Skill, []Problem) {
	var set Set
	set.loadSkillsIn(p, dir)
	return set.Skills, set.Problems
}

func (s *Set) loadSkills(p *plan.Plan) {
	s.loadSkillsIn(p, SkillsDir)
	s.loadSkillsIn(p, TargetedSkillsDir)
	for _, skill := range s.Skills {
		s.report(skill.Path, skill.Typo)
	}
}

func (s *Set) loadSkillsIn(p *plan.Plan, dir string) {
	files, err := p.Walk(dir)
	s.report(dir, err)
	files = slices.DeleteFunc(files, isStrayFile)
	for len(files) > 0 {
		name, _, _ := strings.Cut(strings.TrimPrefix(files[0], dir+"/"), "/")
		skill := Skill{Name: name, Dir: dir + "/" + name}
		count := 1
		for count < len(files) && strings.HasPrefix(files[count], skill.Dir+"/") {
			count++
		}
		skill.Files, files = files[:count], files[count:]
		main := slices.IndexFunc(skill.Files, func(file string) bool {
			return strings.EqualFold(file, skill.Dir+"/"+SkillFile)
		})
		if main < 0 || name[0] == '.' || name[0] == '_' {
			continue
		}
		skill.Path = skill.Files[main]
		text, err := p.Text(skill.Path)
		if s.report(skill.Path, err) {
			continue
		}
		doc, _ := frontmatter.Parse(text) // agents load such a skill too, without its description
		skill.Title, skill.Description = cmp.Or(doc.Text("name"), name), doc.Text("description")
		skill.Manual, skill.Typo = isManual(skill.Path, doc)
		skill.readTargets(p, doc)
		s.Skills = append(s.Skills, skill)
	}
}

// readTargets is strict only in agentrig's own folder. Elsewhere the key may be another program's.
func (s *Skill) readTargets(p *plan.Plan, doc frontmatter.Document) {
	var err error
	s.Targets, err = FrontMatterTargets(s.Path, doc)
	switch {
	case s.IsApart():
		for _, field := range doc.Fields {
			err = cmp.Or(err, unknownKey(s.Path, field.Line, field.Key, []string{TargetsKey}))
		}
		s.Typo = cmp.Or(s.Typo, err)
	case err != nil && path.Dir(s.Dir) == SkillsDir:
		p.Note(plan.Note{Path: s.Path, Message: "goes to every agent, because its targets are not a list of agents"})
	}
}

// isManual reads the one restriction that a skill can have. Its other keys are the agents' own business.
func isManual(file string, doc frontmatter.Document) (bool, error) {
	if field, ok := doc.Get(ManualKey); ok {
		manual, err := field.Bool()
		if err != nil {
			return false, exitcode.New("bad_skill", "%s:%d: %w", file, field.Line, err).WithHint("correct that line")
		}
		return manual, nil
	}
	for _, field := range doc.Fields {
		if err := unknownKey(file, field.Line, field.Key, []string{ManualKey}); err != nil {
			return false, err
		}
	}
	return false, nil
}

// PolicyPath returns where Codex looks for its own settings of the skill.
func (s *Skill) PolicyPath() string { return s.Dir + "/agents/openai.yaml" }

// ForbidsImplicitUse reports whether a policy file keeps Codex from offering its skill to the model.
func ForbidsImplicitUse(text string) bool {
	if text == "" {
		return false
	}
	document, err := yamlfile.ParseOne("", text)
	if err != nil {
		return false
	}
	allowed := document.Exact("policy", "allow_implicit_invocation")
	return allowed != nil && allowed.Value() == false
}

// isStrayFile reports whether a file is one that programs leave in any folder.
func isStrayFile(file string) bool {
	return plan.IsBackup(file) || slices.ContainsFunc(strings.Split(file, "/"), toolchain.IsCache)
}
