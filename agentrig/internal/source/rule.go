package source

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// Activation says when a rule is loaded.
type Activation string

// The activations.
const (
	Always Activation = "always"
	Files  Activation = "files"  // when the agent works on a file that Globs match
	Auto   Activation = "auto"   // when the agent finds Description relevant
	Manual Activation = "manual" // when the user names the rule
)

// defaultPriority puts a rule without one after those that have one.
const defaultPriority = 1000

// Rule is one file of instructions with the conditions for loading it.
type Rule struct {
	Path string
	// Name is the path below the rules folder, without its extension.
	Name        string
	Description string
	Globs       []string
	// GlobsLine is where the globs stand in the file, or 0.
	GlobsLine  int
	Activation Activation
	Priority   int
	Targets    Targets
	// Extra holds the front matter that says nothing about activation, priority included.
	Extra []frontmatter.Field
	// Body has no blank lines around it, and no final line break.
	Body string

	badTargets error
}

// ParseRule reads a rule in any agent's front matter, valid YAML or not.
func ParseRule(file, text string, reading agent.Reading) (Rule, error) {
	doc, err := frontmatter.Parse(text)
	if err != nil {
		return Rule{}, exitcode.New("bad_rule", "%s:1: %w", file, err).
			WithHint(`end the front matter with a line of "---"`)
	}
	rule := Rule{Path: file, Description: doc.Text("description"), Priority: defaultPriority, Body: TrimBody(doc.Body)}
	rule.Targets, rule.badTargets = FrontMatterTargets(file, doc)
	heeded := rule.readGlobs(doc, reading)
	var declared Activation
	for _, field := range doc.Fields {
		activation, err := rule.readField(field)
		if err != nil {
			return Rule{}, exitcode.New("bad_rule", "%s:%d: %w", file, field.Line, err).WithHint("correct that line")
		}
		declared = cmp.Or(declared, activation)
	}
	if always, ok := doc.Get("alwaysApply"); ok && declared == "" && reading == (agent.Reading{}) && always.Text() != "" {
		reading.OptIn = true // a Cursor rule, copied to the sources as it was
	}
	rule.Activation = cmp.Or(declared, rule.implied(doc, reading, heeded))
	if rule.Activation == Files && len(rule.Globs) == 0 || rule.Activation == Auto && rule.Description == "" {
		rule.Activation = Manual
	}
	if reading.Switch && IsSwitchedOff(doc) {
		rule.Activation = Manual
	}
	return rule, nil
}

// IsSwitchedOff reports whether front matter turns a rule off, in Cline's words.
func IsSwitchedOff(doc frontmatter.Document) bool {
	return strings.EqualFold(doc.Text("disabled"), "true") || strings.EqualFold(doc.Text("enabled"), "false")
}

// readGlobs fills in the globs, and returns the key that the agent takes them from, if it does.
func (r *Rule) readGlobs(doc frontmatter.Document, reading agent.Reading) (heeded *frontmatter.Field) {
	for _, key := range append([]string{reading.ScopeKey}, scopeKeys...) {
		field, ok := doc.Get(key)
		if !ok {
			continue
		}
		for _, item := range field.List() {
			r.Globs = append(r.Globs, glob.Split(item)...)
		}
		r.Globs = slices.DeleteFunc(r.Globs, func(pattern string) bool { return pattern == agent.NoFile })
		if r.GlobsLine = field.Line; key == reading.ScopeKey || reading.ScopeKey == "" {
			return &field
		}
		return nil
	}
	return nil
}

// readField takes in one field, and returns the activation that it declares, if any.
func (r *Rule) readField(field frontmatter.Field) (Activation, error) {
	switch key := strings.ToLower(field.Key); {
	case key == "description" || key == TargetsKey || isAmong(scopeKeys, key):
		return "", nil
	case key == "alwaysapply":
		if always, err := field.Bool(); !always {
			return "", err
		}
		return Always, nil
	case key == "activation" || isAmong(foreignActivationKeys, key):
		if activation, ok := activations[strings.ToLower(field.Text())]; ok {
			return activation, nil
		}
		if key == "activation" {
			return "", fmt.Errorf("activation must be always, files, auto or manual, not %q", field.Text())
		}
	case key == "priority":
		if priority, err := field.Int(); err == nil {
			r.Priority = priority
		}
	}
	r.Extra = append(r.Extra, field)
	return "", nil
}

// implied returns the activation of a rule that declares none.
func (r *Rule) implied(doc frontmatter.Document, reading agent.Reading, heeded *frontmatter.Field) Activation {
	switch {
	case heeded != nil && len(r.Globs) > 0:
		// Cursor, Claude Code and Cline wait for a file even when every file would do.
		if glob.Everything(r.Globs) && (reading == agent.Reading{} || reading.ScopeKey == "applyTo") {
			return Always
		}
		return Files
	case heeded != nil && strings.EqualFold(heeded.Key, "paths") && heeded.Text() == "[]":
		return Manual
	case doc.HasHeader && reading.OptIn, reading.BareIsOff:
		return Auto
	}
	return Always
}

// TrimBody drops the blank lines around a text.
func TrimBody(body string) string {
	body = strings.TrimRight(body, " \t\n")
	return body[strings.LastIndex(body[:len(body)-len(strings.TrimLeft(body, " \t\n"))], "\n")+1:]
}

// SameScope reports whether two rules are loaded under the same conditions.
func (r *Rule) SameScope(other Rule) bool {
	return r.Activation == other.Activation && (r.Activation != Files || glob.Same(r.Globs, other.Globs))
}

// Text returns the rule as a source file.
func (r *Rule) Text() string {
	var header strings.Builder
	if r.Description != "" {
		fmt.Fprintf(&header, "description: %s\n", strconv.Quote(r.Description))
	}
	implied := Always
	if len(r.Globs) > 0 {
		quoted := make([]string, len(r.Globs))
		for i, pattern := range r.Globs {
			quoted[i] = strconv.Quote(pattern)
		}
		fmt.Fprintf(&header, "globs: [%s]\n", strings.Join(quoted, ", "))
		if !glob.Everything(r.Globs) {
			implied = Files
		}
	}
	if r.Activation != implied || header.Len() == 0 && len(r.Extra)+len(r.Targets) == 0 &&
		strings.HasPrefix(strings.TrimSpace(r.Body), "---") {
		fmt.Fprintf(&header, "activation: %s\n", r.Activation)
	}
	header.WriteString(r.Targets.Line())
	for _, field := range r.Extra {
		header.WriteString(strings.TrimLeft(field.Source, " \t"))
	}
	if header.Len() == 0 {
		return r.Body + "\n"
	}
	return "---\n" + header.String() + "---\n\n" + r.Body + "\n"
}

// IsRuleFile reports whether a path below the rules folder is a rule.
func IsRuleFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return (path.Ext(name) == ".md" || path.Ext(name) == ".mdc") && name != "readme.md" && !strings.HasPrefix(name, ".")
}

func (s *Set) loadRules(p *plan.Plan) {
	files, err := p.Walk(RulesDir)
	s.report(RulesDir, err)
	files = slices.DeleteFunc(files, func(file string) bool { return !IsRuleFile(file) })
	p.Preload(files)
	s.Rules = make([]Rule, 0, len(files))
	for _, file := range files {
		if rule, err := ReadRule(p, file); !s.report(file, err) {
			s.Rules = append(s.Rules, rule)
			rule.noteIgnored(p)
		}
	}
	slices.SortFunc(s.Rules, func(a, b Rule) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), strings.Compare(a.Name, b.Name),
			strings.Compare(a.Path, b.Path))
	})
}

// ReadRule reads one file below the rules folder.
func ReadRule(p *plan.Plan, file string) (Rule, error) {
	text, err := p.Text(file)
	if err != nil {
		return Rule{}, err
	}
	rule, err := ParseRule(file, text, agent.Reading{})
	if err != nil {
		return Rule{}, err
	}
	if err := rule.Typo(); err != nil {
		return Rule{}, err
	}
	if _, err := glob.Expand(rule.Globs); err != nil {
		return Rule{}, exitcode.New("bad_rule", "%s:%d: %w", file, rule.GlobsLine, err).
			WithHint("use wider patterns, or split the rule")
	}
	rule.Name = strings.TrimSuffix(strings.TrimPrefix(file, RulesDir+"/"), path.Ext(file))
	return rule, nil
}
