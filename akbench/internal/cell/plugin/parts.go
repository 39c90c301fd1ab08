package plugin

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// restOfHarness names what a harness holds besides its rules, skills and servers.
const restOfHarness = "the rest"

const (
	maxParts      = 500
	bytesPerToken = 4
)

// A Part is a piece of a plugin that can be switched alone: a section, file, rule, skill, server or mode.
type Part struct {
	// Name is its heading, or the name of its file, skill or server.
	Name string
	// Fixed marks what is of no use to switch, such as a bare title.
	Fixed bool

	content files
}

// Tokens estimates what the part adds to a request that holds it. Of a skill, that is only the description.
func (p Part) Tokens() int {
	size, skills := 0, skillsIn(p.content)
	for name, skill := range skills {
		doc, _ := frontmatter.Parse(textOf(skill[skillFile])) // with a broken header, no agent lists it
		size += len(name) + len(doc.Text("description"))
	}
	if len(skills) == 0 {
		for _, file := range p.content {
			size += len(textOf(file))
		}
	}
	return tokensOf(size)
}

func tokensOf(bytes int) int { return (bytes + bytesPerToken - 1) / bytesPerToken }

var safetyWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(never|must not|do not|don['’]t|forbidden|safety|security|secrets?|credentials?|` +
		`destructive|irreversible|production|approval|permission)\b`)
})

// ReadsAsSafety reports whether the part's words suggest that it guards against a rare harm. It errs towards yes.
func (p Part) ReadsAsSafety() bool { return safetyWords().MatchString(p.Text()) }

// Text returns the part's Markdown. A server has none.
func (p Part) Text() string {
	var texts []string
	for _, name := range p.content.paths() {
		if strings.HasPrefix(path.Ext(name), ".md") || len(p.content) == 1 {
			texts = append(texts, textOf(p.content[name]))
		}
	}
	return strings.Join(texts, "\n")
}

// Parts splits the plugin. If its descriptor names parts, it returns only those.
func (l Location) Parts() ([]Part, error) {
	content, err := l.readWhole()
	if err != nil {
		return nil, err
	}
	parts, err := l.split(content)
	if err != nil {
		return nil, err
	}
	if len(parts) > maxParts {
		return nil, Fault("plugin_too_large", "%s has more than %d parts", l.plugin.Path, maxParts).
			WithHint("point at a smaller file or folder")
	}
	names := make([]string, len(parts))
	for i, p := range parts {
		for n := 2; slices.Contains(names[:i], parts[i].Name); n++ {
			parts[i].Name = fmt.Sprintf("%s (%d)", p.Name, n)
		}
		names[i] = parts[i].Name
	}
	wanted := l.plugin.Parts
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s: %w", l.plugin.Path, exitcode.Unknown("part", name, names))
		}
	}
	return slices.DeleteFunc(parts, func(p Part) bool { return len(wanted) > 0 && !slices.Contains(wanted, p.Name) }), nil
}

func (l Location) split(content files) (parts []Part, err error) {
	switch kind := l.plugin.Type; {
	case kind == descriptor.MCPPlugin:
		servers, err := declaredServers(l.plugin, l.Top, content.clone())
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			parts = append(parts, Part{Name: name})
		}
		return parts, err
	case kind == descriptor.InstructionsPlugin && l.isFile():
		name := content.paths()[0]
		return sections(name, textOf(content[name]))
	case kind == descriptor.SkillsPlugin:
		skills := skillsIn(nameLoneSkill(content, l.Top))
		for _, name := range slices.Sorted(maps.Keys(skills)) {
			parts = append(parts, Part{Name: name, content: files{}})
			parts[len(parts)-1].content.add(name, skills[name])
		}
		return parts, nil
	case kind == descriptor.AgentrigPlugin:
		return byOwner(content, harnessPart), nil
	default:
		return byOwner(content, withoutExtension), nil
	}
}

// byOwner gives each file to the part that owner names, or to none.
func byOwner(content files, owner func(file string) string) (parts []Part) {
	owned := map[string]files{}
	for _, file := range content.paths() {
		name := owner(file)
		if name == "" {
			continue
		}
		if owned[name] == nil {
			owned[name] = files{}
			parts = append(parts, Part{Name: name, Fixed: name == restOfHarness, content: owned[name]})
		}
		owned[name][file] = content[file]
	}
	return parts
}

func harnessPart(file string) string {
	if rule, ok := strings.CutPrefix(file, ".agents/rules/"); ok && path.Base(rule) != "README.md" &&
		path.Ext(rule) == ".md" {
		return "rule " + withoutExtension(rule)
	}
	inSkills, ok := strings.CutPrefix(file, ".agents/skills/")
	if skill, _, inFolder := strings.Cut(inSkills, "/"); ok && inFolder {
		return "skill " + skill
	}
	if file == ".mcp.json" {
		return "" // its servers are the parts of an mcp plugin, which can show that they loaded
	}
	return restOfHarness
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// read returns the files of the plugin, or of the parts that its descriptor names.
func (l Location) read() (files, error) {
	if len(l.plugin.Parts) == 0 || l.plugin.Type == descriptor.MCPPlugin {
		return l.readWhole()
	}
	parts, err := l.Parts()
	content := files{}
	for _, p := range parts {
		for name, file := range p.content {
			if earlier := content[name]; earlier != nil { // sections of one file
				file = regular(slices.Concat(earlier.Data, file.Data))
			}
			content[name] = file
		}
	}
	return content, err
}
