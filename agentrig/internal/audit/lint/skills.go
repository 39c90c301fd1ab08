package lint

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// The limits of the Agent Skills format.
const (
	maxSkillName        = 64
	maxSkillDescription = 1024
)

var skillName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`) })

func (p *prober) skill(doc document) {
	invalid := func(line int, fix, format string, args ...any) {
		p.add(InvalidSkill, doc.path, line, fix, format, args...)
	}
	front, err := frontmatter.Parse(doc.text)
	if err != nil || !front.HasHeader {
		invalid(1, "start it with name and description between two lines of ---",
			"the skill has no complete front matter")
		return
	}
	if base := path.Base(doc.path); base != source.SkillFile {
		invalid(1, "rename it", "agents look for %s, not %s", source.SkillFile, base)
	}
	// Only what an agent needs to choose the skill is held to strict YAML.
	for _, key := range []string{"name", "description"} {
		if field, ok := front.Get(key); ok {
			if _, err := yamlfile.Parse(doc.path, field.Source); err != nil {
				invalid(field.Line, "put the value in quotes", "%s is not valid YAML, so some agents drop it", key)
			}
		}
	}

	switch field, _ := front.Get("description"); {
	case field.Text() == "":
		invalid(1, "say what it does and when to use it", "the skill has no description, so no agent will choose it")
	case utf8.RuneCountInString(field.Text()) > maxSkillDescription:
		invalid(field.Line, "shorten it", "the description is longer than %d characters", maxSkillDescription)
	}

	folder := path.Base(path.Dir(doc.path))
	switch field, named := front.Get("name"); {
	case !named && strings.HasPrefix(doc.path, ".claude/"): // Claude Code takes the folder's
	case !named:
		invalid(1, "add name: "+folder, "the skill has no name")
	case len(field.Text()) > maxSkillName || !skillName().MatchString(field.Text()):
		invalid(field.Line, "use up to 64 lowercase letters, digits and hyphens",
			"some agents refuse the name %q", field.Text())
	case field.Text() != folder:
		invalid(field.Line, "rename one of them", "the name %q differs from that of its folder, %s", field.Text(), folder)
	}
}
