package target

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// RuleForm is how one agent stores a rule.
type RuleForm struct {
	// Dirs are the folders that the agent reads. Rules are written to the first.
	Dirs      []string
	Extension string
	// Flat is set if the agent does not look into subfolders.
	Flat bool
	// InSubfolders is set if a subfolder of the repository may have rules of its own.
	InSubfolders bool
	Reading      source.Reading
	// Activations are those that the form can express, besides Always.
	Activations []source.Activation
	// IgnoresScope is set if the agent loads a rule on every prompt, whatever scope its author gave it.
	IgnoresScope bool
	// Excludes is set if a glob may start with "!".
	Excludes bool
	// Passes names front matter that only this agent understands, and that is copied from the source.
	Passes   []string
	MaxChars int

	header func(*header, *source.Rule)
}

var (
	allActivations = []source.Activation{source.Files, source.Auto, source.Manual}

	claudeRules = &RuleForm{
		Dirs: []string{".claude/rules"}, Extension: ".md", InSubfolders: true, Excludes: true,
		Reading: source.Reading{ScopeKey: "paths"}, Activations: []source.Activation{source.Files},
		header: func(h *header, rule *source.Rule) {
			h.list("paths", scope(rule))
			h.quoted("applyTo", source.NoFile) // Copilot reads this folder too, and has its own copy
		},
	}
	copilotRules = &RuleForm{
		Dirs: []string{".github/instructions"}, Extension: ".instructions.md",
		Reading: source.Reading{ScopeKey: "applyTo", OptIn: true}, Activations: allActivations,
		Passes: []string{"name", "excludeAgent"},
		header: func(h *header, rule *source.Rule) {
			h.quoted("description", trigger(rule))
			// Without applyTo the Copilot CLI would load the rule on every prompt.
			h.quoted("applyTo", cmp.Or(commaList(scope(rule)), source.NoFile))
		},
	}
	cursorRules = &RuleForm{
		Dirs: []string{".cursor/rules"}, Extension: ".mdc", InSubfolders: true,
		Reading: source.Reading{ScopeKey: "globs", OptIn: true, BareIsOff: true}, Activations: allActivations,
		header: func(h *header, rule *source.Rule) {
			// This is not YAML: Cursor would take quotes as part of the pattern.
			h.bare("description", strings.Join(strings.Fields(trigger(rule)), " "))
			h.bare("globs", commaList(scope(rule)))
			h.bare("alwaysApply", "false")
		},
	}
	windsurfRules = &RuleForm{
		Dirs: []string{".devin/rules", ".windsurf/rules"}, Extension: ".md", Flat: true, MaxChars: 12000,
		Reading: source.Reading{ScopeKey: "globs", OptIn: true}, Activations: allActivations,
		header: func(h *header, rule *source.Rule) {
			h.bare("trigger", map[source.Activation]string{
				source.Files: "glob", source.Auto: "model_decision", source.Manual: "manual",
			}[rule.Activation])
			h.quoted("description", rule.Description)
			h.quoted("globs", commaList(scope(rule)))
		},
	}
	// Cline loads a scoped rule on every prompt, so none is written for it.
	clineRules = &RuleForm{
		Dirs: []string{".clinerules", ".cline/rules"}, Extension: ".md", Flat: true,
		Reading: source.Reading{ScopeKey: "paths", Switch: true}, IgnoresScope: true,
	}
	kiroRules = &RuleForm{
		Dirs: []string{".kiro/steering"}, Extension: ".md", Flat: true,
		Reading: source.Reading{ScopeKey: "fileMatchPattern"}, Activations: allActivations,
		header: func(h *header, rule *source.Rule) {
			h.bare("inclusion", map[source.Activation]string{
				source.Files: "fileMatch", source.Auto: "auto", source.Manual: "manual",
			}[rule.Activation])
			h.list("fileMatchPattern", included(scope(rule)))
			if rule.Activation == source.Auto {
				h.quoted("name", path.Base(rule.Name))
				h.quoted("description", rule.Description)
			}
		},
	}
	// Junie's rules always apply, so none is written for it.
	junieRules = &RuleForm{
		Dirs: []string{".junie/rules"}, Extension: ".md", Flat: true, Reading: source.Reading{ScopeKey: "none"},
	}
)

// RuleForms returns every form of rule that the agent loads.
func (a *Agent) RuleForms() []*RuleForm {
	if a.Rules == nil {
		return a.AlsoReads
	}
	return append([]*RuleForm{a.Rules}, a.AlsoReads...)
}

// Expresses reports whether the form can load a rule under that condition.
func (f *RuleForm) Expresses(activation source.Activation) bool {
	return f != nil && slices.Contains(f.Activations, activation)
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

// Header returns the front matter for a rule, fences included.
func (f *RuleForm) Header(rule *source.Rule) string {
	var h header
	f.header(&h, rule)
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

// trigger returns the description, unless it would let the agent load a manual rule by itself.
func trigger(rule *source.Rule) string {
	if rule.Activation == source.Manual {
		return ""
	}
	return rule.Description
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
