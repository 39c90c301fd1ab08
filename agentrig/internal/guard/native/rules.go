package native

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/agent"
)

// policyPriority is near the top of Gemini's range, so that a rule that allows does not win.
const policyPriority = 900

// Rules returns the rules for an agent that reads them from a file of agentrig's own.
func Rules(form agent.DenyForm, guards []guard.Deny) []string {
	switch form.Syntax {
	case agent.PrefixRules:
		return collect(guards, prefixRule)
	case agent.PolicyRules:
		return collect(guards, policyRules)
	default:
		return nil
	}
}

func reasonOf(deny guard.Deny) string {
	return quote(cmp.Or(deny.Reason, "Blocked by the guard: "+deny.String()))
}

func prefixRule(deny guard.Deny) []string {
	words := prefixWords(deny)
	if words == nil {
		return nil
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	return []string{fmt.Sprintf("prefix_rule(pattern=[%s], decision=\"forbidden\", justification=%s)\n",
		strings.Join(words, ", "), reasonOf(deny))}
}

func policyRules(deny guard.Deny) []string {
	var rules []string
	add := func(tools, key, value string) {
		rules = append(rules, fmt.Sprintf("[[rule]]\ntoolName = %s\n%s = %s\ndecision = \"deny\"\npriority = %d\n"+
			"denyMessage = %s\n", tools, key, quote(value), policyPriority, reasonOf(deny)))
	}
	if words := prefixWords(deny); words != nil {
		add(`"run_shell_command"`, "commandPrefix", strings.Join(words, " "))
	}
	for _, expression := range pathExpressions(deny.Read) {
		add(`["read_file", "replace", "write_file"]`, "argsPattern", expression)
	}
	for _, expression := range pathExpressions(deny.Edit) {
		add(`["replace", "write_file"]`, "argsPattern", expression)
	}
	return rules
}

// pathExpressions match a tool's arguments as JSON. They have no quantifier after a group, for
// which Gemini would drop the rule, and cannot tell the repository's root in an absolute path.
func pathExpressions(texts []string) []string {
	var expressions []string
	stars := strings.NewReplacer(`\*\*/`, `(|[^"]*/)`, `\*\*`, `[^"]*`, `\*`, `[^"/]*`, `\?`, `[^"/]`)
	for _, p := range plainPatterns(texts) {
		name, start := strings.TrimSuffix(p.Glob, "/**"), `(|\./)`
		if strings.ContainsAny(name, `[]()\"`) || p.Base == guard.Home || p.Base == guard.Disk {
			continue
		}
		if p.Base == guard.AnyFolder {
			start = `(|[^"]*/)`
		}
		expressions = append(expressions, `"file_path":"`+start+stars.Replace(regexp.QuoteMeta(name))+`["/]`)
	}
	return expressions
}

// quote returns a string that JSON, TOML and Starlark all read the same.
func quote(text string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(strings.ReplaceAll(text, "\x7f", "")) // a text always encodes
	return strings.TrimSpace(quoted.String())
}
