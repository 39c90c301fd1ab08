package target

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// RuleForm writes and finds rules as one agent stores them.
type RuleForm agent.RuleForm

// RuleForms returns every form of rule that the agent loads.
func (a *Target) RuleForms() []*RuleForm {
	var forms []*RuleForm
	if a.Rules != nil {
		forms = append(forms, a.Rules)
	}
	for _, form := range a.AlsoReads {
		forms = append(forms, (*RuleForm)(form))
	}
	return forms
}

// AlwaysForm returns the form of a rule that this agent alone is to load on every prompt, or nil.
func (a *Target) AlwaysForm() *RuleForm {
	if a.Rules == nil && len(a.AlsoReads) > 0 {
		return (*RuleForm)(a.AlsoReads[0])
	}
	return a.Rules
}

// FormFor returns the agent's own form for a rule that loads under that condition, or nil.
func (a *Target) FormFor(activation source.Activation) *RuleForm {
	switch {
	case activation == source.Always:
		return a.AlwaysForm()
	case a.Rules.Expresses(activation):
		return a.Rules
	}
	return nil
}

// Loads reports whether the agent has a way of its own to load a rule under that condition.
func (a *Target) Loads(activation source.Activation) bool {
	return a.FormFor(activation) != nil ||
		activation == source.Always && (a.Instructions.RulesBy != nil || a.Instructions.RulesKey != "")
}

// Expresses reports whether the form can make a rule load under that condition only.
func (f *RuleForm) Expresses(activation source.Activation) bool {
	if f == nil {
		return false
	}
	return f.Scoped && activation == source.Files ||
		f.OnRequest && (activation == source.Auto || activation == source.Manual)
}

// Path returns where a rule of that name goes.
func (f *RuleForm) Path(name string) string {
	if f.Flat {
		name = strings.ReplaceAll(name, "/", "-")
	}
	return f.Dirs[0] + "/" + name + f.Extension
}

// Holds reports whether the agent takes a file below dir, one of its folders, for a rule.
func (f *RuleForm) Holds(dir, file string) bool {
	return strings.HasSuffix(strings.ToLower(file), f.Extension) && (!f.Flat || path.Dir(file) == dir)
}

// FrontMatter returns the front matter for a rule, fences included.
func (f *RuleForm) FrontMatter(rule *source.Rule) string {
	if f.Header == nil {
		return ""
	}
	var h header
	for _, field := range f.Header {
		switch {
		case field.AutoOnly && rule.Activation != source.Auto:
		case field.Always != "" && rule.Activation == source.Always && field.Unquoted:
			h.bare(field.Key, field.Always)
		case field.Always != "" && rule.Activation == source.Always:
			h.quoted(field.Key, field.Always)
		case field.Holds == agent.GlobList && f.Excludes:
			h.list(field.Key, scope(rule))
		case field.Holds == agent.GlobList:
			h.list(field.Key, included(scope(rule)))
		case field.Unquoted:
			h.bare(field.Key, cmp.Or(valueOf(field, rule), field.Default))
		default:
			h.quoted(field.Key, cmp.Or(valueOf(field, rule), field.Default))
		}
	}
	for _, field := range rule.Extra {
		if slices.Contains(f.Passes, field.Key) && len(field.List()) > 1 && field.Key != "name" {
			h.list(field.Key, field.List())
		} else if slices.Contains(f.Passes, field.Key) {
			h.quoted(field.Key, strings.Join(field.List(), ", "))
		}
	}
	return h.fenced()
}

// scope returns the globs that decide when a rule is loaded.
func scope(rule *source.Rule) []string {
	if rule.Activation != source.Files {
		return nil
	}
	return rule.Globs
}

// valueOf returns what a field of one line holds of a rule.
func valueOf(field agent.Field, rule *source.Rule) string {
	switch field.Holds {
	case agent.GlobLine:
		return commaList(scope(rule))
	case agent.Description, agent.Trigger:
		if field.Holds == agent.Trigger && rule.Activation == source.Manual {
			return ""
		}
		if field.Unquoted {
			return strings.Join(strings.Fields(rule.Description), " ")
		}
		return rule.Description
	case agent.Activation:
		return source.WordsOf(field)[rule.Activation]
	case agent.RuleName:
		return path.Base(rule.Name)
	default:
		return ""
	}
}

func included(globs []string) []string { return slices.DeleteFunc(slices.Clone(globs), glob.Negated) }

// commaList joins globs for an agent that cuts the list at every comma.
func commaList(globs []string) string {
	expanded, _ := glob.Expand(included(globs)) // a rule past the limit does not load
	for i, pattern := range expanded {
		expanded[i] = strings.ReplaceAll(strings.ReplaceAll(pattern, `\,`, "?"), ",", "?")
	}
	return strings.Join(expanded, ",")
}

// header builds front matter. A key with no value is left out.
type header struct{ strings.Builder }

func (h *header) bare(key, value string) {
	if value != "" {
		h.WriteString(key + ": " + value + "\n")
	}
}

func (h *header) quoted(key, value string) {
	if value != "" {
		h.bare(key, strconv.Quote(value))
	}
}

func (h *header) list(key string, values []string) {
	if len(values) > 0 {
		h.WriteString(key + ":\n")
	}
	for _, value := range values {
		h.WriteString("  - " + strconv.Quote(value) + "\n")
	}
}

func (h *header) fenced() string { return "---\n" + h.String() + "---\n" }
