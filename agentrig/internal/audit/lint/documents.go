package lint

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

type kind int

const (
	instructions kind = iota
	imported
	ruleFile
	skill
	prompt // a command or a subagent
)

// A document is one file of instructions that a person maintains.
type document struct {
	path string
	kind kind
	// base is the subfolder whose own rule this is, or "".
	base string
	// text has blank lines in place of compiled blocks, whose faults belong to their sources.
	text      string
	hasBlocks bool
	// rule has the body of any document, and the scope of a rule.
	rule source.Rule
}

var nestedNames = []string{source.InstructionsFile, "CLAUDE.md", "GEMINI.md", "AGENTS.override.md"}

// A library collects documents, each once however many links and copies it has.
type library struct {
	*prober
	docs    []document
	seen    map[string]bool   // resolved paths
	holders map[string]string // the first path with each text
}

// documents returns the instruction files, rules, skills, commands and subagents of every agent, sources first.
func (p *prober) documents() []document {
	l := &library{prober: p, seen: map[string]bool{}, holders: map[string]string{}}
	l.instructions(source.InstructionsFile, instructions)
	l.instructions(evaldir.Context, imported)
	l.rules(source.RulesDir, agent.Reading{}, source.IsRuleFile)
	l.skills(source.SkillsDir)
	l.skills(source.TargetedSkillsDir)
	for _, agent := range target.All {
		for _, name := range slices.Concat(agent.Instructions.Root...) {
			l.instructions(name, instructions)
		}
		for _, form := range agent.RuleForms() {
			for _, dir := range form.Dirs {
				l.rules(dir, form.Reading, func(file string) bool { return form.Holds(dir, file) })
			}
		}
		for _, dir := range agent.SkillDirs {
			l.skills(dir)
		}
	}
	harness := agent.HarnessFiles()
	for _, dir := range slices.Concat([]string{source.RolesDir, source.CommandsDir}, harness.Subagents,
		harness.Commands) {
		l.prompts(dir)
	}
	for _, file := range p.tree.Files {
		if slices.Contains(nestedNames, path.Base(file)) && p.isOwnFolder(path.Dir(file)) {
			l.instructions(file, instructions)
		} else if strings.Contains(file, "/.") {
			l.nestedRule(file)
		}
	}
	return l.docs
}

// nestedRule reads a file if it is a rule in a subfolder's own rule folder.
func (l *library) nestedRule(file string) {
	for _, agent := range target.All {
		form := agent.Rules
		if form == nil || !form.InSubfolders {
			continue
		}
		base, _, found := strings.Cut(file, "/"+form.Dirs[0]+"/")
		if found && form.Holds(base+"/"+form.Dirs[0], file) && l.isOwnFolder(base) {
			l.rule(base, file, form.Reading)
		}
	}
}

// exampleFolders hold agent files that are written for some other project, or for a past or future state of this one.
var exampleFolders = []string{
	"template", "templates", "_templates", "example", "examples", "samples", "specs", "archive", "archived",
}

func (p *prober) isOwnFolder(dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if name := path.Base(dir); !workspace.IsOwnFolder(name) || slices.Contains(exampleFolders, name) ||
			glob.Match(p.config.Ignore, dir) {
			return false
		}
	}
	return true
}

// read returns a file as a document, unless it is compiled or has been read.
func (l *library) read(name string, k kind) (document, bool) {
	if l.plan.Kind(name) == plan.Missing && l.plan.IsLink(name) {
		l.danglingLink(name)
	}
	resolved, err := l.plan.Resolve(name)
	if err != nil || l.seen[resolved] || l.plan.Kind(name) != plan.Regular || l.state.Outputs[name] != "" {
		return document{}, false
	}
	l.seen[resolved] = true
	text, err := l.plan.Text(name)
	if err != nil {
		l.findings = append(l.findings, Unreadable(name, err))
		return document{}, false
	}
	if holder := l.holders[text]; holder != "" && strings.TrimSpace(text) != "" && !strings.HasPrefix(text, "@") {
		l.copied[holder] = true
		return document{}, false
	}
	l.holders[text] = name
	doc := document{path: name, kind: k, text: withoutCompiledBlocks(text)}
	front, _ := frontmatter.Parse(doc.text) // an unclosed header is part of the body
	doc.hasBlocks, doc.rule.Body = doc.text != text, front.Body
	return doc, true
}

func (p *prober) danglingLink(name string) {
	if _, err := p.plan.Resolve(name); err == nil {
		p.add(BrokenLink, name, 1, "point it to a file that exists, or delete it", "this symbolic link leads nowhere")
	}
}

func withoutCompiledBlocks(text string) string {
	for _, name := range []string{compile.RulesBlock, compile.IndexBlock} {
		if block, ok := markdown.FindBlock(text, name); ok && block.Content != "" {
			start := len(strings.Join(strings.SplitAfter(text, "\n")[:block.Line], ""))
			text = text[:start] + strings.Replace(text[start:], block.Content,
				strings.Repeat("\n", strings.Count(block.Content, "\n")), 1)
		}
	}
	return text
}

func (l *library) instructions(name string, k kind) {
	doc, ok := l.read(name, k)
	if !ok {
		return
	}
	l.docs = append(l.docs, doc)
	for _, file := range mdfile.Imports(doc.text) {
		if path.Ext(file) == ".md" {
			l.instructions(path.Join(path.Dir(name), file), imported)
		}
	}
}

func (l *library) rules(dir string, reading agent.Reading, holds func(string) bool) {
	files, _ := l.plan.Walk(dir) // as many as can be found
	for _, file := range files {
		if holds(file) {
			l.rule("", file, reading)
		}
	}
}

func (l *library) rule(base, file string, reading agent.Reading) {
	doc, ok := l.read(file, ruleFile)
	if !ok {
		return
	}
	if rule, err := source.ParseRule(file, doc.text, reading); err == nil {
		doc.rule = rule
	} else {
		l.findings = append(l.findings, Unreadable(file, err))
	}
	doc.base = base
	l.docs = append(l.docs, doc)
}

func (l *library) prompts(dir string) {
	if path.Base(dir) == "skills" { // some agents take commands as skills, which have been read as such
		return
	}
	files, _ := l.plan.Walk(dir) // as many as can be found
	for _, file := range files {
		if extension := path.Ext(file); extension != ".md" && extension != ".toml" || path.Base(file) == "README.md" {
			continue
		}
		if doc, ok := l.read(file, prompt); ok {
			l.docs = append(l.docs, doc)
		}
	}
}

func (l *library) skills(dir string) {
	skills, problems := source.SkillsIn(l.plan, dir)
	for _, problem := range problems {
		if !errors.Is(problem.Err, plan.ErrOutside) {
			l.findings = append(l.findings, Unreadable(problem.Path, problem.Err))
		}
	}
	for _, s := range skills {
		if doc, ok := l.read(s.Path, skill); ok {
			l.docs = append(l.docs, doc)
		}
	}
}
