package native

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

// Found is what the user wrote in one of an agent's files.
type Found struct {
	guard.Set

	// Rest names what a guards file cannot express.
	Rest []string
}

// take adds a guard if it is a valid one, and otherwise names what it was made from.
func (f *Found) take(deny guard.Deny, name string) {
	if deny.Validate() != nil {
		f.Rest = append(f.Rest, name)
		return
	}
	f.Deny = append(f.Deny, deny)
}

// ReadSettings returns the deny rules in an agent's JSON settings, but for any that isOurs selects.
func ReadSettings(form agent.DenyForm, doc *safefile.JSON, isOurs func(list agent.Setting, name string) bool) Found {
	var found Found
	if isOurs == nil {
		isOurs = func(agent.Setting, string) bool { return false }
	}
	switch form.Syntax {
	case agent.ToolPatterns:
		found.readToolPatterns(doc, isOurs)
	case agent.PatternKeys:
		found.readPatternKeys(doc, isOurs)
	default:
	}
	return found
}

func (f *Found) readToolPatterns(doc *safefile.JSON, isOurs func(agent.Setting, string) bool) {
	var rules []string
	_, _ = doc.Get(denyList.Keys, &rules) // a list of another shape denies nothing
	for _, rule := range rules {
		if !isOurs(denyList, rule) {
			tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
			f.take(denyOf(strings.ToLower(tool), pattern), "the deny rule "+rule)
		}
	}
	for _, key := range []string{"allow", "ask"} {
		if path := (safefile.Path{"permissions", key}); slices.Contains(doc.Keys(path[:1]), key) && !doc.IsEmpty(path) {
			f.Rest = append(f.Rest, path.String())
		}
	}
}

func (f *Found) readPatternKeys(doc *safefile.JSON, isOurs func(agent.Setting, string) bool) {
	for _, tool := range doc.Keys(safefile.Path{"permission"}) {
		list := keyedList(tool)
		path := safefile.Path(list.Keys)
		patterns := doc.Keys(path)
		if patterns == nil || !slices.Contains(keyedTools, tool) {
			if tool != "skill" { // compile writes that one
				f.Rest = append(f.Rest, path.String())
			}
			continue
		}
		// The last key that matches wins, so a later one that allows may be an exception.
		var denied []string
		for _, pattern := range patterns {
			var decision string
			if _, _ = doc.Get(path.Child(pattern), &decision); decision == list.Value {
				denied = append(denied, pattern)
				continue
			}
			f.Rest = append(f.Rest, path.String()+" "+quote(pattern))
			denied = slices.DeleteFunc(denied, func(earlier string) bool {
				overlaps := mayOverlap(earlier, pattern) && !isOurs(list, earlier)
				if overlaps {
					f.Rest = append(f.Rest, path.String()+" "+quote(earlier))
				}
				return overlaps
			})
		}
		for _, pattern := range denied {
			if !isOurs(list, pattern) {
				f.take(denyOf(tool, fromWildcards(tool, pattern)), path.String()+" "+quote(pattern))
			}
		}
	}
}

// mayOverlap reports whether two patterns agree up to the first wildcard of either.
func mayOverlap(a, b string) bool {
	a, _, _ = strings.Cut(a, "*")
	b, _, _ = strings.Cut(b, "*")
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// fromWildcards undoes wildcards for a path.
func fromWildcards(tool, pattern string) string {
	if tool == "bash" || pattern == "*" {
		return pattern
	}
	if rest, ok := strings.CutPrefix(pattern, "*/"); ok {
		pattern = "**/" + rest
	}
	if rest, ok := strings.CutSuffix(pattern, "/*"); ok {
		pattern = rest + "/**"
	}
	return pattern
}

// denyOf returns the guard for a tool's pattern, which is empty if there is none.
func denyOf(tool, pattern string) guard.Deny {
	switch {
	case strings.Trim(pattern, "*/") == "": // which switches a tool off
	case tool == "read":
		return guard.Deny{Read: []string{pattern}}
	case tool == "edit" || tool == "write":
		return guard.Deny{Edit: []string{pattern}}
	case tool == "bash":
		command := strings.TrimSuffix(strings.TrimSuffix(pattern, ":*"), " *")
		// A guard covers any further words, which is too wide for the exact "git push" and right for "rm -rf /".
		if command != pattern || strings.HasSuffix(pattern, "*") || strings.Contains(pattern, " -") {
			return guard.Deny{Command: command}
		}
	}
	return guard.Deny{}
}

var prefixCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*pattern\s*=\s*(\[[^\[\]]*\]).*\bdecision\s*=\s*"forbidden"`)
})

var justification = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bjustification\s*=\s*("(?:[^"\\]|\\.)*")`)
})

// ReadRules returns the deny rules in a file of the user's that lies beside agentrig's own.
func ReadRules(form agent.DenyForm, text string) Found {
	var found Found
	if form.Syntax == agent.PolicyRules {
		found.readPolicy(text)
		return found
	}
	for i, call := range strings.Split("\n"+text, "\nprefix_rule(")[1:] {
		var deny guard.Deny
		var words []string
		if match := prefixCall().FindStringSubmatch(call); match != nil && safefile.DecodeJSON(match[1], &words) == nil {
			deny.Command = shellLine(words)
		}
		if match := justification().FindStringSubmatch(call); match != nil {
			deny.Reason, _ = strconv.Unquote(match[1]) // without it, the guard has the usual reason
		}
		found.take(deny, "its rule "+strconv.Itoa(i+1))
	}
	return found
}

func shellLine(words []string) string {
	for i, word := range words {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // a word with a null byte is none
	}
	return strings.Join(words, " ")
}

func (f *Found) readPolicy(text string) {
	var policy struct {
		Rule []struct {
			Decision, DenyMessage string
			CommandPrefix         any
			Modes                 []string
		}
	}
	if tomlfile.Unmarshal([]byte(text), &policy) != nil {
		f.Rest = append(f.Rest, "its text, which is not a policy")
	}
	for i, rule := range policy.Rule {
		prefixes, isList := rule.CommandPrefix.([]any)
		if !isList {
			prefixes = []any{rule.CommandPrefix}
		}
		for _, prefix := range prefixes {
			deny := guard.Deny{Reason: rule.DenyMessage}
			if rule.Decision == "deny" && len(rule.Modes) == 0 {
				deny.Command, _ = prefix.(string)
			}
			f.take(deny, "its rule "+strconv.Itoa(i+1))
		}
	}
}
