package loading

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

func (r *reader) readRules() {
	for _, form := range r.agent.RuleForms() {
		bases := []string{"."}
		if form.InSubfolders {
			bases = append(bases, r.folders()...)
		}
		for _, base := range bases {
			for _, dir := range form.Dirs {
				r.readRuleDir(form, base, path.Join(base, dir))
			}
		}
	}
	r.readRulesInSettings()
	r.readIndexedRules()
}

func (r *reader) readRulesInSettings() {
	if r.agent.Instructions.RulesKey == "" {
		return
	}
	file := target.ServerFile(r.p, r.agent.Servers)
	settings, _ := r.text(file)
	if text := r.agent.SettingsText(settings); text != "" {
		r.add(Item{Path: file, Kind: Rule, When: Always, Text: text})
	}
}

func (r *reader) readRuleDir(form *target.RuleForm, base, dir string) {
	files, _ := r.p.Walk(dir) // as many as can be found
	r.p.Preload(files)
	for _, file := range files {
		if !form.Holds(dir, file) {
			continue
		}
		text, ok := r.text(file)
		rule := r.rules.get(readBy{file, r.agent, form}, func() result[source.Rule] {
			return resultOf(source.ParseRule(file, text, r.readingOf(form, text)))
		})
		when, loaded := r.moment(rule.value, base)
		if form.IgnoresScope {
			doc, _ := frontmatter.Parse(text) // ParseRule reports this
			when, loaded = Always, !source.IsSwitchedOff(doc)
		}
		if !ok || rule.err != nil || !loaded {
			continue
		}
		item := Item{Path: file, Kind: Rule, When: when, Text: rule.value.Body}
		if r.agent.Instructions.DropsComments {
			item.Text = r.withoutComments(item.Text)
		}
		if form.MaxChars > 0 && utf8.RuneCountInString(text) > form.MaxChars {
			item.CutAt = form.MaxChars
		}
		r.add(item)
	}
}

// readingOf returns how the agent reads a rule. In another agent's folder, its own key wins where it is present.
func (r *reader) readingOf(form *target.RuleForm, text string) agent.Reading {
	if own := r.agent.Rules; own != nil && own != form {
		doc, _ := frontmatter.Parse(text) // ParseRule reports this
		if _, ok := doc.Get(own.Reading.ScopeKey); ok {
			return own.Reading
		}
	}
	return form.Reading
}

func (r *reader) moment(rule source.Rule, base string) (When, bool) {
	switch rule.Activation {
	case source.Always:
		if base != "." {
			return WithFile, true
		}
		return Always, true
	case source.Files:
		return WithFile, r.file != "" && glob.Match(rule.Globs, strings.TrimPrefix(r.file, base+"/"))
	default:
		return OnRequest, rule.Activation == source.Auto
	}
}

// readIndexedRules adds the rules that the agent can only learn of from the index in AGENTS.md.
func (r *reader) readIndexedRules() {
	instructions, _ := r.text(source.InstructionsFile)
	for line := range strings.Lines(instructions) {
		name, listed := strings.CutPrefix(line, "- `"+source.RulesDir+"/")
		name, _, closed := strings.Cut(name, "`: ")
		if !listed || !closed {
			continue
		}
		read := r.sourceRules.get(name, func() result[source.Rule] {
			return resultOf(source.ReadRule(r.p, source.RulesDir+"/"+name))
		})
		rule := read.value
		if read.err != nil || !rule.Targets.Has(r.agent.ID) || r.agent.Loads(rule.Activation) {
			continue
		}
		if _, loaded := r.moment(rule, "."); loaded {
			r.add(Item{Path: rule.Path, Kind: Rule, When: OnRequest, Text: rule.Body})
		}
	}
}

func (r *reader) readSkills() {
	first := map[string]string{}
	dirs := r.agent.SkillDirs
	asPlugin := r.agent.HasSkillsAsPlugin(r.p) // whose skills have names of their own
	if asPlugin {
		dirs = append(slices.Clone(dirs), source.SkillsDir)
	}
	for _, dir := range dirs {
		skills := r.skills.get(dir, func() []source.Skill {
			readable, _ := source.SkillsIn(r.p, dir) // agents pass over the others too
			return readable
		})
		for _, skill := range skills {
			if first[skill.Name] != "" && !r.agent.RepeatsSkills && !asPlugin {
				continue
			}
			if first[skill.Name] = skill.Path; r.agent.HidesSkill(r.p, &skill) {
				continue
			}
			r.add(Item{Path: skill.Path, Kind: Skill, When: Always, Text: skill.Name + ": " + skill.Description})
		}
	}
}

func (r *reader) readSubagents() {
	listed := map[string]bool{}
	for _, form := range []*target.RoleForm{r.agent.Roles, r.agent.AlsoRoles} {
		if form != nil {
			r.readSubagentsIn(form, listed)
		}
	}
}

func (r *reader) readSubagentsIn(form *target.RoleForm, listed map[string]bool) {
	names, _ := r.p.List(form.Dir) // as many as can be found
	for _, name := range names {
		stem, isRole := strings.CutSuffix(name, form.Extension)
		if !isRole || listed[stem] {
			continue
		}
		listed[stem] = true
		file := form.Dir + "/" + name
		if text, ok := r.text(file); ok {
			description := r.descriptions.get(readBy{file: file, agent: r.agent}, func() string {
				return form.Description(text)
			})
			if description == "" && form.NeedsDescription {
				continue
			}
			r.add(Item{Path: file, Kind: Subagent, When: Always, Text: stem + ": " + description})
		}
	}
}
