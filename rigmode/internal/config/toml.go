package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// These bound the work on a file that is not a configuration at all.
const (
	maxSyntaxErrors = 20
	maxKeys         = 100
)

// A setting is a value under its dotted key.
type setting struct {
	key   string
	value any
	line  int // 0 if unknown
}

// readSettings parses text. Each statement that does not parse is reported and
// blanked out, so that a slip in one does not lose the others.
func readSettings(text string) (settings []setting, findings []finding.Finding) {
	if table, err := decode(text); err == nil {
		return flatten("", table, keyLines(text)), nil
	}
	lines := strings.Split(text, "\n")
	for len(findings) < maxSyntaxErrors {
		text = strings.Join(lines, "\n")
		table, err := decode(text)
		if err == nil {
			return flatten("", table, keyLines(text)), findings
		}
		problem := finding.Error("bad_toml", "%s", strings.TrimPrefix(err.Error(), "toml: ")).
			WithHint("correct it; until then that setting is ignored")
		located, ok := errors.AsType[*toml.DecodeError](err)
		if !ok {
			return nil, append(findings, problem.WithHint("correct it; until then the file is ignored"))
		}
		row, _ := located.Position()
		start, end := brokenStatement(lines, min(row, len(lines))-1)
		findings = append(findings, problem.At("", max(start+1, min(row, end))))
		clear(lines[start:end])
	}
	return nil, findings
}

func decode(text string) (table map[string]any, err error) {
	err = tomlfile.UnmarshalUpTo(maxKeys, []byte(text), &table)
	return table, err
}

func parses(lines []string) bool {
	_, err := decode(strings.Join(lines, "\n"))
	return err == nil
}

// brokenStatement returns the lines of the statement to blame for an error in
// lines[row]. An unclosed list shows its fault only where the next one starts.
func brokenStatement(lines []string, row int) (start, end int) {
	start = statementStart(lines, row)
	if start > 0 && !parses(lines[:start]) {
		return statementStart(lines, start-1), start
	}
	if row > start && parses(lines[:row]) {
		start = row // stray text after a whole statement
	}
	end = row + 1
	for end < len(lines) && !startsStatement(lines[end]) {
		end++
	}
	return start, end
}

func statementStart(lines []string, row int) int {
	for row > 0 && !startsStatement(lines[row]) {
		row--
	}
	return row
}

func startsStatement(line string) bool {
	key, _, isPair := strings.Cut(strings.TrimSpace(line), "=")
	return strings.HasPrefix(key, "[") || isPair && !strings.ContainsAny(key, `#"'`)
}

// keyLines maps each name that opens a line to the first such line.
func keyLines(text string) map[string]int {
	numbers, number := map[string]int{}, 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		key, _, _ := strings.Cut(line, "=")
		if key = strings.Trim(key, " \t[]"); startsStatement(line) && numbers[key] == 0 {
			numbers[key] = number
		}
	}
	return numbers
}

func flatten(prefix string, table map[string]any, lineOf map[string]int) []setting {
	var settings []setting
	for key, value := range table {
		if nested, ok := value.(map[string]any); ok && prefix == "" && strings.EqualFold(key, "gate") {
			settings = append(settings, flatten(key+".", nested, lineOf)...)
		} else {
			settings = append(settings, setting{prefix + key, value, cmp.Or(lineOf[prefix+key], lineOf[key])})
		}
	}
	slices.SortFunc(settings, func(a, b setting) int { return cmp.Or(a.line-b.line, strings.Compare(a.key, b.key)) })
	return settings
}
