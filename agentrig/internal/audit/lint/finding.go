// Package lint finds what is wrong in a repository's agent files, whether or
// not agentrig wrote them. It would rather miss a fault than raise a false alarm.
package lint

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/finding"
)

// The rules, whose names are the codes of their findings.
const (
	MissingPath      = "missing-path"
	MissingCommand   = "missing-command"
	BrokenLink       = "broken-link"
	DeadGlob         = "dead-glob"
	InvalidSkill     = "invalid-skill"
	InvalidMCP       = "invalid-mcp"
	InvalidFile      = "invalid-file"
	DuplicateText    = "duplicate-text"
	OverLimit        = "over-limit"
	AlwaysLoadedSize = "always-loaded-size"
	StaleOutput      = "stale-output"
	EmptyFile        = "empty-file"
	Secret           = "secret"
)

// A RuleInfo describes a rule.
type RuleInfo struct {
	Rule     string
	Summary  string
	Severity finding.Severity
}

// Rules describes every rule.
var Rules = []RuleInfo{
	{MissingPath, "Instructions name a path that does not exist", finding.SeverityWarning},
	{MissingCommand, "Instructions name a script or target that does not exist", finding.SeverityWarning},
	{BrokenLink, "A link or import leads nowhere", finding.SeverityWarning},
	{DeadGlob, "A rule's glob matches no file", finding.SeverityWarning},
	{InvalidSkill, "A skill is invalid", finding.SeverityError},
	{InvalidMCP, "An MCP entry is invalid", finding.SeverityError},
	{InvalidFile, "An agent file cannot be read", finding.SeverityError},
	{DuplicateText, "An agent loads the same text twice", finding.SeverityWarning},
	{OverLimit, "Text lies past an agent's limit", finding.SeverityError},
	{AlwaysLoadedSize, "Much text is added to every prompt", finding.SeverityWarning},
	{StaleOutput, "A compiled file differs from its source", finding.SeverityWarning},
	{EmptyFile, "An agent file has no text", finding.SeverityWarning},
	{Secret, "An agent file holds a secret", finding.SeverityError},
}

func ruleNames() []string {
	var names []string
	for _, info := range Rules {
		names = append(names, info.Rule)
	}
	return names
}

// IsRule reports whether name is that of a rule.
func IsRule(name string) bool { return slices.Contains(ruleNames(), name) }

func newFinding(rule, path string, line int, message, fix string) finding.Finding {
	severity := Rules[slices.IndexFunc(Rules, func(info RuleInfo) bool { return info.Rule == rule })].Severity
	return finding.Finding{Severity: severity, Code: rule, Path: path, Line: line, Message: message, Hint: fix}
}

// Findings is a list of findings as agentrig reports them.
type Findings []finding.Finding

// MarshalJSON calls a finding's code its rule, and its hint its fix.
func (list Findings) MarshalJSON() ([]byte, error) {
	type reported struct {
		Rule    string `json:"rule"`
		Path    string `json:"path"`
		Line    int    `json:"line"`
		Message string `json:"message"`
		Fix     string `json:"fix"`
	}
	rows := make([]reported, len(list))
	for i, f := range list {
		rows[i] = reported{f.Code, f.Path, f.Line, f.Message, f.Hint}
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(rows)
	return out.Bytes(), err
}

var errorLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?::|: line )(\d+)`) })

// Unreadable returns the finding for a file that cannot be read or parsed.
func Unreadable(path string, err error) finding.Finding {
	message, _, _ := strings.Cut(err.Error(), "\n")
	f := newFinding(InvalidFile, path, 1, message, "correct the file")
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
