package generator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

const (
	rulesyncDir      = ".rulesync"
	rulesyncSettings = "rulesync.jsonc"
)

func readRulesync(p *plan.Plan) *Project {
	g := &Project{
		Name: "rulesync", Dir: rulesyncDir, Settings: []string{rulesyncSettings}, p: p,
		Banners: []string{"Please also reference the following", "# Additional Conventions Beyond the Built-in"},
	}
	g.readRulesyncSettings()
	rules := g.markdownIn(rulesyncDir + "/rules")
	if len(rules) == 0 { // its early releases kept them at the top
		rules = slices.DeleteFunc(g.markdownIn(rulesyncDir), func(file string) bool {
			return path.Dir(file) != rulesyncDir || !source.IsRuleFile(file)
		})
	}
	for _, file := range rules {
		g.readRulesyncRule(file)
	}
	g.readSkills(rulesyncDir + "/skills")
	g.readRoles(rulesyncDir + "/subagents")
	for _, file := range g.markdownIn(rulesyncDir + "/commands") {
		if page, ok := g.page(file); ok {
			g.Commands = append(g.Commands,
				Command{file, nameBelow(rulesyncDir+"/commands", file), page.text(), page.targets})
		}
	}
	servers := []string{rulesyncDir + "/mcp.jsonc", rulesyncDir + "/mcp.json", rulesyncDir + "/.mcp.json"}
	g.readServersJSON(servers[max(0, slices.IndexFunc(servers, p.Exists))])
	return g
}

// readRulesyncSettings reads the targets, which are a list or the keys of an object.
func (g *Project) readRulesyncSettings() {
	doc, ok := g.json(rulesyncSettings)
	if !ok {
		return
	}
	var names []string
	if _, err := doc.Get(safefile.Path{source.TargetsKey}, &names); err != nil {
		names = doc.Keys(safefile.Path{source.TargetsKey})
	}
	if agents := agentsOf(names); len(agents) > 0 {
		g.Agents = agents
	}
}

func nameBelow(dir, file string) string {
	return strings.TrimSuffix(strings.TrimPrefix(file, dir+"/"), ".md")
}

func (g *Project) readRulesyncRule(file string) {
	page, ok := g.page(file)
	if !ok {
		return
	}
	body, root := source.TrimBody(page.Body), isTrue(page.Document, "root")
	switch {
	case isTrue(page.Document, "localRoot"):
		g.leave(file, "it is personal")
		return
	case root && page.targets == nil:
		g.Instructions = append(g.Instructions, Instructions{file, ".", body})
		return
	}
	cursor := page.block("cursor")
	rule := source.Rule{
		Path: file, Name: strings.TrimPrefix(nameBelow(rulesyncDir, file), "rules/"), Targets: page.targets, Body: body,
		Description: cmp.Or(page.Text("description"), cursor.Text("description")), Activation: source.Always,
	}
	for _, globs := range [][]string{page.List("globs"), page.block(claudeBlock).List("paths"), cursor.List("globs")} {
		if len(rule.Globs) == 0 {
			rule.Globs = glob.Split(strings.Join(globs, ","))
		}
	}
	if folder := page.block("agentsmd").Text("subprojectPath"); folder != "" && len(rule.Globs) == 0 {
		rule.Globs = glob.Under(path.Clean(folder), []string{"**"})
	}
	switch forClaude := page.targets.Has(agent.ClaudeCode.ID) && g.Agents.Has(agent.ClaudeCode.ID); {
	case root, isTrue(cursor, "alwaysApply") && (len(rule.Globs) == 0 || glob.Everything(rule.Globs)):
		rule.Globs = nil
	case len(rule.Globs) > 0:
		rule.Activation = source.Files
	case !forClaude && rule.Description != "": // the others choose such a rule by its description
		rule.Activation = source.Auto
	}
	if _, err := glob.Expand(rule.Globs); err != nil {
		g.leave(file, err.Error())
		return
	}
	for _, field := range page.block("copilot").Fields {
		if slices.Contains(agent.Copilot.Rules.Passes, field.Key) {
			rule.Extra = append(rule.Extra, field)
		}
	}
	g.Rules = append(g.Rules, rule)
}

func isTrue(doc frontmatter.Document, key string) bool {
	field, _ := doc.Get(key)
	value, _ := field.Bool() // anything else is not true
	return value
}
