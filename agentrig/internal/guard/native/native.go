// Package native spells guards as the agents' own deny rules and ignore files, and reads those back.
//
// These rules match text, so they catch less than the hook does. They are what holds for someone
// who lacks agentrig. A guard that an agent's language would make wider gets no rule there.
package native

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// List is a set of names in an agent's JSON settings.
type List struct {
	agent.Setting

	Names []string
}

var (
	denyList    = agent.Setting{Keys: []string{"permissions", "deny"}}
	policyPaths = agent.Setting{Keys: []string{"policyPaths"}}
	keyedTools  = []string{"bash", "read", "edit"}
)

// UserPolicies is where Gemini looks for the user's own policies, until policyPaths is set.
const UserPolicies = "~/.gemini/policies"

func keyedList(tool string) agent.Setting {
	return agent.Setting{Keys: []string{"permission", tool}, Value: "deny"}
}

// Lists returns every list of an agent's settings that guards may go into, with the names that these need.
func Lists(form agent.DenyForm, guards []guard.Deny) []List {
	switch form.Syntax {
	case agent.ToolPatterns:
		return []List{{denyList, collect(guards, toolPatterns)}}
	case agent.PatternKeys:
		return []List{
			{keyedList("bash"), collect(guards, commandPattern)},
			{keyedList("read"), collect(guards, func(d guard.Deny) []string { return wildcards(d.Read) })},
			{keyedList("edit"), collect(guards, func(d guard.Deny) []string {
				return append(wildcards(d.Read), wildcards(d.Edit)...)
			})},
		}
	case agent.PolicyRules:
		if len(Rules(form, guards)) == 0 {
			return []List{{Setting: policyPaths}}
		}
		return []List{{policyPaths, []string{form.File, UserPolicies}}}
	default:
		return nil
	}
}

// IgnoreLines returns the lines of an ignore file that hide what may not be read.
func IgnoreLines(guards []guard.Deny) []string {
	var withExceptions, plain []string
	for _, deny := range guards {
		patterns, hasException := expanded(deny.Read)
		var lines []string
		for _, p := range patterns {
			line := p.Glob
			switch {
			case p.Base == guard.Root:
				line = "/" + line
			case p.Base != guard.AnyFolder:
				continue
			case line[0] == '#':
				line = `\` + line
			}
			if p.Negated {
				line = "!" + line
			}
			lines = append(lines, line)
		}
		if hasException {
			withExceptions = append(withExceptions, lines...)
		} else {
			plain = append(plain, lines...)
		}
	}
	return append(withExceptions, plain...) // so that an exception does not undo a plain guard
}

// collect gathers the names for each guard, each name once.
func collect(guards []guard.Deny, spell func(guard.Deny) []string) []string {
	var names []string
	for _, deny := range guards {
		for _, name := range spell(deny) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// expanded returns patterns without braces, which no agent's rules have.
func expanded(texts []string) (patterns []guard.Pattern, hasException bool) {
	texts, _ = glob.Expand(texts) // the guards file's reader has checked them
	for _, text := range texts {
		p := guard.ParsePattern(text)
		patterns, hasException = append(patterns, p), hasException || p.Negated
	}
	return patterns, hasException
}

// plainPatterns is expanded for a language that has no exceptions.
func plainPatterns(texts []string) []guard.Pattern {
	if patterns, hasException := expanded(texts); !hasException {
		return patterns
	}
	return nil
}

// prefixWords returns the words of a denied command if they are free of quoting and of wildcards.
// A star would match across words, and so also the text of a commit message.
func prefixWords(deny guard.Deny) []string {
	words, _ := deny.Words() // a guard for paths has none
	if slices.ContainsFunc(words, func(word string) bool {
		return word == "" || strings.ContainsAny(word, " \t*?()\\\"'")
	}) {
		return nil
	}
	return words
}

func commandPattern(deny guard.Deny) []string {
	if words := prefixWords(deny); words != nil {
		return []string{strings.Join(words, " ") + " *"}
	}
	return nil
}

func toolPatterns(deny guard.Deny) []string {
	var rules []string
	for _, pattern := range commandPattern(deny) {
		rules = append(rules, "Bash("+pattern+")")
	}
	starts := [...]string{guard.AnyFolder: "", guard.Root: "/", guard.Home: "~/", guard.Disk: "//"}
	for _, p := range plainPatterns(deny.Read) {
		rules = append(rules, "Read("+starts[p.Base]+p.Glob+")")
	}
	for _, p := range plainPatterns(deny.Edit) {
		rules = append(rules, "Edit("+starts[p.Base]+p.Glob+")")
	}
	return rules
}

// wildcards spells paths for a language whose star also matches a slash, and whose paths start at the root.
func wildcards(texts []string) []string {
	var names []string
	for _, p := range plainPatterns(texts) {
		name, isFolder := strings.CutSuffix(p.Glob, "/**")
		switch {
		case strings.ContainsAny(name, `[\?`), p.Base == guard.Home, p.Base == guard.Disk:
		case p.Base == guard.AnyFolder && strings.LastIndex(name, "*") == 0:
			names = append(names, name)
		case strings.Contains(strings.TrimSuffix(name, "*"), "*"):
		case p.Base == guard.AnyFolder:
			names = append(names, name, "*/"+name)
		case isFolder:
			names = append(names, name+"/*")
		default:
			names = append(names, name)
		}
	}
	return names
}
