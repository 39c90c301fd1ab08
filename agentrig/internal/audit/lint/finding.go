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
	MissingHook      = "missing-hook"
	WrongManager     = "wrong-package-manager"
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

// Harm says how much a finding matters.
type Harm string

// The degrees of harm.
const (
	Critical Harm = "critical" // it does damage outside the agent
	High     Harm = "high"     // something that was set up does not work
	Medium   Harm = "medium"   // an agent is misled
	Low      Harm = "low"      // tokens are wasted
)

// A RuleInfo describes a rule.
type RuleInfo struct {
	Rule    string
	Summary string
	Harm    Harm
}

// Rules describes every rule, the most harmful first.
var Rules = []RuleInfo{
	{Secret, "An agent file holds a secret", Critical},
	{InvalidFile, "An agent file cannot be read", High},
	{MissingHook, "A hook runs a script that does not exist", High},
	{InvalidMCP, "An MCP entry is invalid", High},
	{OverLimit, "Text lies past an agent's limit", High},
	{InvalidSkill, "A skill is invalid", High},
	{WrongManager, "Instructions install with another package manager than the repository's", Medium},
	{MissingCommand, "Instructions name a script or target that does not exist", Medium},
	{StaleOutput, "A compiled file differs from its source", Medium},
	{DeadGlob, "A rule's glob matches no file", Medium},
	{MissingPath, "Instructions name a path that does not exist", Medium},
	{BrokenLink, "A link or import leads nowhere", Medium},
	{AlwaysLoadedSize, "Much text is added to every prompt", Low},
	{DuplicateText, "An agent loads the same text twice", Low},
	{EmptyFile, "An agent file has no text", Low},
}

func rank(rule string) int {
	return slices.IndexFunc(Rules, func(info RuleInfo) bool { return info.Rule == rule })
}

// HarmOf returns the harm of a rule's findings.
func HarmOf(rule string) Harm { return Rules[rank(rule)].Harm }

// CountsFor reports whether a finding fails the probe that is named after a rule.
// The wider rules stand for the narrower too, which a repository's checks.json need not name.
func CountsFor(probe string, f finding.Finding) bool {
	return f.Code == probe || probe == MissingPath && f.Code == MissingHook ||
		probe == MissingCommand && f.Code == WrongManager
}

func ruleNames() []string {
	var names []string
	for _, info := range Rules {
		names = append(names, info.Rule)
	}
	return names
}

// IsRule reports whether name is that of a rule.
func IsRule(name string) bool { return rank(name) >= 0 }

func newFinding(rule, path string, line int, message, fix string) finding.Finding {
	severity := finding.SeverityWarning
	if harm := HarmOf(rule); harm == Critical || harm == High {
		severity = finding.SeverityError
	}
	return finding.Finding{Severity: severity, Code: rule, Path: path, Line: line, Message: message, Hint: fix}
}

// Findings is a list of findings as agentrig reports them.
type Findings []finding.Finding

// MarshalJSON calls a finding's code its rule, and its hint its fix.
func (list Findings) MarshalJSON() ([]byte, error) {
	type reported struct {
		Rule    string `json:"rule"`
		Harm    Harm   `json:"harm"`
		Path    string `json:"path"`
		Line    int    `json:"line"`
		Message string `json:"message"`
		Fix     string `json:"fix"`
	}
	rows := make([]reported, len(list))
	for i, f := range list {
		rows[i] = reported{f.Code, HarmOf(f.Code), f.Path, f.Line, f.Message, f.Hint}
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
