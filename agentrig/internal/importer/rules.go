package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// ruleHome is where a rule file stands: in dir, one of a form's folders, below the subfolder base.
type ruleHome struct {
	agent     *target.Target
	form      *target.RuleForm
	base, dir string
}

// incoming is a foreign rule with the source that it goes to, which is "" if AGENTS.md has it all.
type incoming struct {
	file  found
	agent *target.Target
	form  *target.RuleForm
	base  string
	rule  source.Rule
	to    string
}

func (m *importer) importRules() error {
	paths, homes, err := m.findRules()
	if err != nil {
		return err
	}
	m.p.Preload(paths)
	private := sync.OnceValue(func() map[string]bool { return m.private(paths...) })
	var foreign []incoming
	for _, file := range m.written(paths, func(name string) string {
		return source.RulesDir + "/" + homes[name].nameOf(name) + ".md"
	}) {
		text, ok := m.text(file)
		home := homes[file.path]
		rule := home.read(file.path, text)
		switch typo := rule.Typo(); {
		case !ok:
		case typo != nil:
			m.note(file.path, "not imported: "+typo.Error())
		case m.p.IsLink(file.path):
			m.note(file.path, "not imported, because it is a link; link to its file from "+source.RulesDir+" to share it")
		case file.edited != nil:
			if err := m.takeRuleBack(file, text, home.form); err != nil {
				return err
			}
		default:
			if _, err := glob.Expand(rule.Globs); err != nil {
				m.note(file.path, "not imported, because "+err.Error())
				continue
			}
			// It would go from a file of its own into AGENTS.md.
			if rule.Activation == source.Always && !m.options.IncludeIgnored && private()[file.path] &&
				!m.mayMove(file.path, source.InstructionsFile) {
				continue
			}
			foreign = append(foreign,
				incoming{file: file, agent: home.agent, form: home.form, base: home.base, rule: rule})
		}
	}
	return m.addRules(foreign)
}

func (m *importer) findRules() (paths []string, homes map[string]ruleHome, err error) {
	homes = map[string]ruleHome{}
	for _, home := range m.ruleHomes() {
		files, err := m.p.Walk(home.dir)
		if err != nil {
			return nil, nil, err
		}
		for _, file := range files {
			if home.form.Holds(home.dir, file) {
				paths, homes[file] = append(paths, file), home
			} else if source.IsRuleFile(file) && !m.build.IsSource(file) &&
				!strings.HasPrefix(file, home.dir+"/skills/") {
				m.note(file, "not imported, because its agent does not load it either")
			}
		}
	}
	// A link comes after the file that it may lead to.
	links := slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !m.p.IsLink(file) })
	return append(slices.DeleteFunc(paths, m.p.IsLink), links...), homes, nil
}

func (m *importer) ruleHomes() []ruleHome {
	var homes []ruleHome
	for _, agent := range m.agents {
		for _, form := range agent.RuleForms() {
			if form != agent.Rules && form.Scoped {
				continue // it is another agent's
			}
			bases := []string{"."}
			if form.InSubfolders {
				bases = append(bases, m.subfolders...)
			}
			for _, base := range bases {
				for _, dir := range form.Dirs {
					homes = append(homes, ruleHome{agent, form, base, path.Join(base, dir)})
				}
			}
		}
	}
	return homes
}

// parseRule reads a rule. Front matter that cannot be read becomes part of its text, so that no line is lost.
func parseRule(form *target.RuleForm, file, text string) source.Rule {
	rule, err := source.ParseRule(file, text, form.Reading)
	if err != nil {
		rule, _ = source.ParseRule(file, "", form.Reading)
		rule.Body = source.TrimBody(text)
	}
	return rule
}

// read returns a rule with the name and the globs that it has as a source.
func (home ruleHome) read(file, text string) source.Rule {
	rule := parseRule(home.form, file, text)
	rule.Name = home.nameOf(file)
	if home.base != "." {
		if rule.Activation == source.Always {
			rule.Activation, rule.Globs = source.Files, []string{"**"}
		}
		rule.Globs = glob.Under(home.base, rule.Globs)
	}
	return rule
}

func (home ruleHome) nameOf(file string) string {
	name := strings.TrimPrefix(file, home.dir+"/")
	return path.Join(home.base, ruleName(name[:len(name)-len(home.form.Extension)]))
}

// ruleName changes a name that would not be read as a rule's, such as README.
func ruleName(name string) string {
	if source.IsRuleFile(name + ".md") {
		return name
	}
	return path.Join(path.Dir(name), "rule-"+strings.ToLower(strings.TrimLeft(path.Base(name), ".")))
}

func (m *importer) takeRuleBack(file found, text string, form *target.RuleForm) error {
	to := file.edited.Source
	original, known := m.original(file.edited)
	before, after := parseRule(form, file.path, cmp.Or(original, string(file.edited.Data))), parseRule(form,
		file.path, text)
	if err := m.applyToBody(to,
		edit{m.moved(before.Body, file.path, to), m.moved(after.Body, file.path, to), known}); err != nil {
		return err
	}
	if file.edited.Kind == compile.RuleFile && strings.HasPrefix(strings.TrimSpace(text), "---") {
		if err := m.takeHeaderBack(to, before, after, known); err != nil {
			return err
		}
	}
	return m.done(file, to)
}

// takeHeaderBack makes the changes between two versions of a compiled rule's front matter in its source.
func (m *importer) takeHeaderBack(name string, before, after source.Rule, known bool) error {
	rule, err := source.ReadRule(m.p, name)
	if err != nil {
		return err
	}
	unchanged := rule.Text()
	switch {
	case before.SameScope(after):
	case known:
		rule.Activation, rule.Globs = after.Activation, after.Globs
	default:
		m.note(name, "keeps its own scope; its compiled copy, which is archived, had another")
	}
	if after.Description != before.Description && (known || rule.Description == "") {
		rule.Description = after.Description
	}
	for _, field := range after.Extra {
		if !slices.ContainsFunc(before.Extra, func(old frontmatter.Field) bool {
			return old.Key == field.Key && old.Text() == field.Text()
		}) {
			rule.Extra = append(slices.DeleteFunc(rule.Extra, func(old frontmatter.Field) bool {
				return old.Key == field.Key
			}), field)
		}
	}
	if rule.Text() == unchanged {
		return nil
	}
	return m.writeSource(name, rule.Text())
}

// addRules first gives every rule its place, so that links between them can follow, and then writes them.
func (m *importer) addRules(foreign []incoming) error {
	instructions, err := m.p.Text(source.InstructionsFile)
	if err != nil {
		return err
	}
	places := newRulePlaces(slices.Concat(m.build.Sources.Rules, m.apart),
		markdown.RemoveBlock(instructions, compile.RulesBlock))
	m.keepVersionsApart(foreign)
	m.keepAlwaysOnApart(foreign, places)
	for i := range foreign {
		in := &foreign[i]
		in.to = places.assign(&in.rule, m.moved(in.rule.Body, in.file.path, source.InstructionsFile), m.p.Exists)
	}
	foreign = m.withoutMisplaced(foreign)
	for _, in := range foreign {
		m.moves[in.file.path] = in.to
	}
	for _, in := range foreign {
		in.rule.Body = markdown.Anchor(in.rule.Body, []string{in.base, ".", path.Dir(in.file.path)}, m.locate)
		in.rule.Body = m.moved(in.rule.Body, in.file.path, in.to)
		if err := m.addRule(in); err != nil {
			return err
		}
	}
	for _, in := range foreign {
		if err := m.done(in.file, in.to); err != nil {
			return err
		}
		m.adoptRule(in)
	}
	return nil
}

// withoutMisplaced is withoutIgnored once the rules have their places, since a rule may be renamed or merged into
// another.
func (m *importer) withoutMisplaced(foreign []incoming) []incoming {
	var paths []string
	for _, in := range foreign {
		paths = append(paths, in.file.path, in.to)
	}
	private := m.private(paths...)
	return slices.DeleteFunc(foreign, func(in incoming) bool { return !m.admits(in.file.path, in.to, private) })
}

// adoptRule adopts what gives an imported rule to its agent from now on, which may have another path.
func (m *importer) adoptRule(in incoming) {
	if in.to == source.InstructionsFile {
		return
	}
	isOwnFile := in.rule.Activation == source.Always && in.rule.Targets != nil
	if !isOwnFile && (in.rule.Activation == source.Always || !in.form.Expresses(source.Files)) {
		m.adopt(in.to)
		return
	}
	m.adopt(in.form.Path(strings.TrimSuffix(strings.TrimPrefix(in.to, source.RulesDir+"/"), path.Ext(in.to))))
}

func (m *importer) addRule(in incoming) error {
	switch {
	case in.to == source.InstructionsFile:
		return nil
	case !m.p.Exists(in.to):
		return m.writeSource(in.to, in.rule.Text())
	}
	rule, err := source.ReadRule(m.p, in.to)
	if err != nil {
		return err
	}
	unchanged := rule.Text()
	rule.Body = source.TrimBody(rule.Body + "\n\n" + markdown.NewPassages(rule.Body, in.rule.Body))
	rule.Targets = rule.Targets.With(in.rule.Targets)
	rule.Description = cmp.Or(rule.Description, in.rule.Description)
	if in.rule.Description != "" && !strings.Contains(rule.Description, in.rule.Description) {
		rule.Description += " " + in.rule.Description
	}
	for _, field := range in.rule.Extra {
		if !slices.ContainsFunc(rule.Extra, func(old frontmatter.Field) bool { return old.Key == field.Key }) {
			rule.Extra = append(rule.Extra, field)
		}
	}
	if rule.Text() == unchanged {
		return nil
	}
	return m.writeSource(in.to, rule.Text())
}

// rulePlaces decides which source each incoming rule goes to.
type rulePlaces struct {
	instructions string
	byName       map[string]source.Rule // by lower-case name, since some file systems ignore case
	byText       map[string][]source.Rule
}

func newRulePlaces(rules []source.Rule, instructions string) *rulePlaces {
	places := &rulePlaces{
		instructions: instructions, byName: map[string]source.Rule{}, byText: map[string][]source.Rule{},
	}
	for _, rule := range rules {
		places.add(rule, markdown.Normalize(rule.Body))
	}
	return places
}

func (r *rulePlaces) add(rule source.Rule, normalized string) {
	r.byName[strings.ToLower(rule.Name)] = rule
	r.byText[normalized] = append(r.byText[normalized], rule)
}

// isShared reports whether every agent has a text on every prompt already.
func (r *rulePlaces) isShared(text string) bool {
	return markdown.NewPassages(r.instructions, text) == "" ||
		slices.ContainsFunc(r.byText[markdown.Normalize(text)], func(rule source.Rule) bool {
			return rule.Activation == source.Always && rule.Targets == nil
		})
}

// assign returns the place for a rule, whose text is given as AGENTS.md would have it. Rules
// are merged only if they load under the same conditions, and have the same text, or the same name and no targets.
func (r *rulePlaces) assign(rule *source.Rule, text string, exists func(string) bool) string {
	normalized := markdown.Normalize(text)
	if rule.Activation == source.Always && normalized != "" && markdown.NewPassages(r.instructions, text) == "" {
		return source.InstructionsFile
	}
	if at := slices.IndexFunc(r.byText[normalized], rule.SameScope); at >= 0 && normalized != "" {
		return r.byText[normalized][at].Path
	}
	for name, n := rule.Name, 2; ; name, n = rule.Name+"-"+strconv.Itoa(n), n+1 {
		file := fmt.Sprintf("%s/%s.md", source.RulesDir, name)
		other, taken := r.byName[strings.ToLower(name)]
		switch {
		case taken && rule.SameScope(other) && rule.Targets == nil && other.Targets == nil:
			return other.Path
		case !taken && !exists(file):
			rule.Name, rule.Path = name, file
			r.add(*rule, normalized)
			return file
		}
	}
}
