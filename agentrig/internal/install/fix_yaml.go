package install

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// maxRepairWork bounds the bytes parsed in search of repairs, so that a large hopeless file is given up quickly.
const maxRepairWork = 4 << 20

// A remedy returns a line as it may have been meant, or unchanged. It also gets the lines above.
type remedy struct {
	name  string
	apply func(line string, above []string) string
}

var remedies = []remedy{
	{"put braces around the keys", braceKeys},
	{"closed the bracket or quote", closeOpen},
	{"added the space after the colon", spaceAfterColon},
	{"quoted the value", quoteValue},
	{"aligned the indentation", alignIndent},
	{"dropped the repeated line", dropRepeat},
}

var (
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\s*(?:- )?[\w.-]+: +)(\S.*?)( +#.*)?$`)
	})
	laterKey   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,?\s+([a-z_]+: )`) })
	tightColon = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s*[\w.-]+:)([^\s/])`) })
)

// repairSyntax returns a repaired text that parses, and what was done to it. If it finds none, it returns nothing.
func repairSyntax(text string) (repaired string, done []string) {
	if strings.Contains(text, "\n=======") {
		return "", nil // a merge conflict is a decision, and no slip
	}
	m := yamlRepairer{lines: strings.Split(text, "\n")}
	if m.replaceTabs() {
		done = append(done, "replaced the tabs that indent")
	}
	for at := m.fault(); at != sound; {
		var step string
		if at, step = m.advance(at); step == "" {
			return "", nil
		}
		done = append(done, step)
	}
	return strings.Join(m.lines, "\n"), done
}

type yamlRepairer struct {
	lines []string
	work  int
}

// sound is the place of the fault in a text without one.
const sound = math.MaxInt

// fault returns the index of the line at which parsing fails.
func (m *yamlRepairer) fault() int {
	text := strings.Join(m.lines, "\n")
	m.work += len(text)
	_, err := yamlfile.Parse("", text)
	if err == nil {
		return sound
	}
	if located, ok := errors.AsType[*yamlfile.Error](err); ok {
		return min(max(located.Line-1, 0), len(m.lines)-1)
	}
	return 0
}

// advance makes the one repair near the fault that lets parsing get furthest.
func (m *yamlRepairer) advance(fault int) (next int, step string) {
	const reach = 3 // a parser often notices a slip some lines after it
	next = fault
	var best []string
	original := m.lines
	for at := min(fault+1, len(original)-1); at >= max(fault-reach, 0) && next != sound && m.work < maxRepairWork; at-- {
		for _, remedy := range remedies {
			line := remedy.apply(original[at], original[:at])
			if line == original[at] || strings.HasPrefix(strings.TrimSpace(original[at]), "#") {
				continue
			}
			m.lines = slices.Clone(original)
			m.lines[at] = line
			if reached := m.fault(); reached > next {
				next, best, step = reached, m.lines, fmt.Sprintf("%s on line %d", remedy.name, at+1)
			}
		}
	}
	m.lines = best
	return next, step
}

// replaceTabs turns each indenting tab into two spaces.
func (m *yamlRepairer) replaceTabs() (changed bool) {
	for i, line := range m.lines {
		if indent := indentOf(line); strings.HasPrefix(indent, "\t") {
			m.lines[i], changed = strings.ReplaceAll(indent, "\t", "  ")+line[len(indent):], true
		}
	}
	return changed
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// braceKeys repairs "- from: a  to: b", which early versions of the state machine had.
func braceKeys(line string, _ []string) string {
	parts := assignment().FindStringSubmatch(line)
	if parts == nil || !strings.HasPrefix(strings.TrimSpace(line), "- from:") || !laterKey().MatchString(parts[2]) {
		return line
	}
	indent := indentOf(line)
	return indent + "- { " + parts[1][len(indent)+2:] + laterKey().ReplaceAllString(parts[2], ", $1") + " }" + parts[3]
}

func closeOpen(line string, _ []string) string {
	code, comment, commented := strings.Cut(line, " #")
	if commented {
		comment = " #" + comment
	}
	for _, pair := range []string{"[]", "{}"} {
		if strings.Count(code, pair[:1]) == strings.Count(code, pair[1:])+1 &&
			!strings.HasSuffix(strings.TrimSpace(code), pair[:1]) {
			return strings.TrimRight(code, " ") + pair[1:] + comment
		}
	}
	if parts := assignment().FindStringSubmatch(line); parts != nil && strings.ContainsAny(parts[2][:1], `"'`) &&
		strings.Count(parts[2], parts[2][:1]) == 1 {
		return parts[1] + parts[2] + parts[2][:1] + parts[3]
	}
	return line
}

func spaceAfterColon(line string, _ []string) string {
	return tightColon().ReplaceAllString(line, "$1 $2")
}

// quoteValue repairs a plain value that has a colon in it, or that starts with a sign of YAML's own.
func quoteValue(line string, _ []string) string {
	parts := assignment().FindStringSubmatch(line)
	if parts == nil || strings.ContainsAny(parts[2][:1], `[{"'|>`) ||
		!strings.Contains(parts[2]+" ", ": ") && !strings.ContainsAny(parts[2][:1], "*@`%") {
		return line
	}
	return parts[1] + strconv.Quote(parts[2]) + parts[3]
}

// alignIndent gives a line the indentation of the one before, where both are finished entries of one kind.
func alignIndent(line string, above []string) string {
	for _, previous := range slices.Backward(above) {
		content := strings.TrimSpace(previous)
		if content == "" || content[0] == '#' {
			continue
		}
		isItem := strings.HasPrefix(strings.TrimSpace(line), "- ")
		if assignment().MatchString(previous) && assignment().MatchString(line) && (content[0] == '-') == isItem &&
			len(indentOf(line)) > 0 {
			return indentOf(previous) + strings.TrimLeft(line, " \t")
		}
		break
	}
	return line
}

func dropRepeat(line string, above []string) string {
	if indentOf(line) == "" && assignment().MatchString(line) && slices.Contains(above, line) {
		return ""
	}
	return line
}

// setYAMLValue replaces the plain value of a top-level key, keeping its comment. It reports whether it could.
func setYAMLValue(text, key, value string) (string, bool) {
	documents, err := yamlfile.Parse("", text)
	if err != nil || len(documents) == 0 || documents[0].Get(key) == nil {
		return "", false
	}
	old := documents[0].Get(key)
	lines := strings.Split(text, "\n")
	at := min(max(old.Line-1, 0), len(lines)-1)
	written := regexp.MustCompile(`(^|:\s)(\s*)["']?` + regexp.QuoteMeta(old.Text) + `["']?(\s*(?:[,}#].*)?)$`)
	lines[at] = written.ReplaceAllString(lines[at], "${1}${2}"+value+"${3}")
	text = strings.Join(lines, "\n")
	documents, err = yamlfile.Parse("", text)
	return text, err == nil && len(documents) > 0 && documents[0].Get(key) != nil && documents[0].Get(key).Text == value
}
