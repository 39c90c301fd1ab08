package generator

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// claudeBlock is the key of rulesync's front matter that holds Claude Code's own.
const claudeBlock = "claudecode"

// A page is a source with front matter, which is for some agent that agentrig knows.
type page struct {
	frontmatter.Document
	targets source.Targets
}

func (g *Project) page(file string) (page, bool) {
	text, ok := g.text(file)
	if !ok {
		return page{}, false
	}
	doc, err := frontmatter.Parse(text)
	if err != nil {
		g.leave(file, err.Error())
		return page{}, false
	}
	read := page{Document: doc}
	if field, ok := doc.Get(source.TargetsKey); ok {
		read.targets = g.narrowed(agentsOf(field.List()))
	}
	if isNone(read.targets) {
		g.leave(file, "it is for no agent that agentrig writes for")
	}
	return read, !isNone(read.targets)
}

// block returns the front matter below one key.
func (p page) block(key string) frontmatter.Document {
	field, _ := p.Get(key)
	doc, _ := frontmatter.Parse("---\n" + source.Block(field) + "---\n") // it has both fences
	return doc
}

// text returns the page as a source of agentrig: with Claude Code's keys at the top, and our names for the agents.
func (p page) text() string {
	if !p.HasHeader {
		return p.Body
	}
	var header strings.Builder
	claude := p.block(claudeBlock)
	for _, field := range p.Fields {
		if _, overridden := claude.Get(field.Key); !overridden && field.Key != claudeBlock &&
			field.Key != source.TargetsKey {
			header.WriteString(field.Source)
		}
	}
	header.WriteString(claude.Header + p.targets.Line())
	if header.Len() == 0 {
		return p.Body
	}
	return "---\n" + header.String() + "---\n" + p.Body
}

func (g *Project) readSkills(dir string) {
	skills, problems := source.SkillsIn(g.p, dir)
	for _, problem := range problems {
		g.leave(problem.Path, problem.Err.Error())
	}
	for _, skill := range skills {
		if skill.Typo != nil {
			g.leave(skill.Dir, skill.Typo.Error())
		} else if page, ok := g.page(skill.Path); ok {
			skill.Targets = page.targets
			g.Skills = append(g.Skills, Skill{skill, page.text()})
		}
	}
}

// roleKeys are the keys of a subagent that a role can express, or that change only how it looks.
var roleKeys = []string{"name", "description", "model", "tools", "color", source.TargetsKey, claudeBlock}

// readRoles takes only the subagents that a role can stand for in full, since a dropped key may be a restriction.
func (g *Project) readRoles(dir string) {
	for _, file := range g.markdownIn(dir) {
		page, ok := g.page(file)
		if !ok {
			continue
		}
		keys := frontmatter.Document{Fields: slices.Concat(page.Fields, page.block(claudeBlock).Fields)}
		role := source.Role{
			Path: file, Name: strings.TrimSuffix(path.Base(file), ".md"), Description: keys.Text("description"),
			Targets: page.targets, Body: source.TrimBody(page.Body),
		}
		if model := keys.Text("model"); model != "inherit" {
			role.Model = model
		}
		var lost []string
		role.Tools, lost = roleTools(keys.List("tools"))
		_, role.Restricted = keys.Get("tools")
		for _, field := range keys.Fields {
			if !slices.Contains(roleKeys, field.Key) && field.Text() != "false" {
				lost = append(lost, field.Key)
			}
		}
		if len(lost) > 0 {
			g.leave(file, "a role cannot express its "+strings.Join(lost, " and "))
			continue
		}
		g.Roles = append(g.Roles, role)
	}
}

// roleTools translates Claude Code's names for tools, which both programs use, and returns the rest.
func roleTools(names []string) (tools, unknown []string) {
	for _, name := range names {
		tool := strings.ToLower(name)
		if slices.Contains(agent.ClaudeCode.Roles.Tools.Web, name) {
			tool = "web"
		}
		switch {
		case !slices.Contains(target.RoleTools, tool):
			unknown = append(unknown, "tool "+name)
		case !slices.Contains(tools, tool):
			tools = append(tools, tool)
		}
	}
	return tools, unknown
}
