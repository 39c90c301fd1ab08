// Package lint finds what is wrong in a repository's agent files, whether or
// not agentrig wrote them. It would rather miss a fault than raise a false alarm.
package lint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Rule names one kind of finding.
type Rule string

// The rules.
const (
	MissingPath      Rule = "missing-path"
	MissingCommand   Rule = "missing-command"
	BrokenLink       Rule = "broken-link"
	DeadGlob         Rule = "dead-glob"
	InvalidSkill     Rule = "invalid-skill"
	InvalidMCP       Rule = "invalid-mcp"
	InvalidFile      Rule = "invalid-file"
	DuplicateText    Rule = "duplicate-text"
	OverLimit        Rule = "over-limit"
	AlwaysLoadedSize Rule = "always-loaded-size"
	StaleOutput      Rule = "stale-output"
	EmptyFile        Rule = "empty-file"
	Secret           Rule = "secret"
)

// A RuleInfo describes a rule.
type RuleInfo struct {
	Rule    Rule
	Summary string
	Severe  bool
}

// Rules describes every rule.
var Rules = []RuleInfo{
	{MissingPath, "Instructions name a path that does not exist", false},
	{MissingCommand, "Instructions name a script or target that does not exist", false},
	{BrokenLink, "A link or import leads nowhere", false},
	{DeadGlob, "A rule's glob matches no file", false},
	{InvalidSkill, "A skill is invalid", true},
	{InvalidMCP, "An MCP entry is invalid", true},
	{InvalidFile, "An agent file cannot be read", true},
	{DuplicateText, "An agent loads the same text twice", false},
	{OverLimit, "Text lies past an agent's limit", true},
	{AlwaysLoadedSize, "Much text is added to every prompt", false},
	{StaleOutput, "A compiled file differs from its source", false},
	{EmptyFile, "An agent file has no text", false},
	{Secret, "An agent file holds a secret", true},
}

func ruleNames() []string {
	var names []string
	for _, info := range Rules {
		names = append(names, string(info.Rule))
	}
	return names
}

// Known reports whether r is one of the rules.
func (r Rule) Known() bool { return slices.Contains(ruleNames(), string(r)) }

// A Finding is one fault, with its place and its cure.
type Finding struct {
	Rule    Rule   `json:"rule"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

var errorLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?::|: line )(\d+)`) })

// Unreadable returns the finding for a file that cannot be read or parsed.
func Unreadable(path string, err error) Finding {
	message, _, _ := strings.Cut(err.Error(), "\n")
	f := Finding{Rule: InvalidFile, Path: path, Line: 1, Message: message, Fix: "correct the file"}
	if _, rest, named := strings.Cut(message, path); named {
		if match := errorLine().FindStringSubmatch(rest); match != nil {
			f.Line, _ = strconv.Atoi(match[1]) // these are digits
			rest = rest[len(match[0]):]
		}
		if detail, ok := strings.CutPrefix(rest, ": "); ok {
			f.Message = detail
		}
	}
	return f
}
