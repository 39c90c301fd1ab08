package frontmatter

import (
	"strconv"
	"strings"
)

func blockItems(text string) []string {
	var items []string
	for line := range strings.Lines(text) {
		item := strings.TrimSpace(stripComments(strings.TrimPrefix(line, "-")))
		items = appendItem(items, item)
	}
	return items
}

// splitItems splits at the commas and line ends that are outside quotes and braces.
func splitItems(text string) []string {
	items := make([]string, 0, strings.Count(text, ",")+1)
	hasBraces := strings.Contains(text, "}")
	start, depth := 0, 0
	for i := range unquotedBytes(text) {
		switch c := text[i]; {
		case c == '{' && hasBraces:
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '\n' || c == ',' && depth == 0:
			items, start = appendItem(items, text[start:i]), i+1
		}
	}
	return appendItem(items, text[start:])
}

// plainItems reads a list over several lines in one pass and without copying it, since a hook reads
// long ones on every prompt. It gives up at a comment, a bracket or a quoted item.
func plainItems(lines string) (items []string, ok bool) {
	if strings.Contains(lines, "#") || strings.Contains(lines, "[") || strings.Contains(lines, "{") {
		return nil, false
	}
	isBlock := strings.HasPrefix(strings.TrimSpace(lines), "-")
	items = make([]string, 0, strings.Count(lines, ",")+strings.Count(lines, "\n"))
	for line := range strings.Lines(lines) {
		if isBlock {
			if line, ok = strings.CutPrefix(strings.TrimSpace(line), "- "); !ok {
				return nil, false
			}
		}
		for line != "" {
			end := strings.IndexByte(line, ',')
			if end < 0 || isBlock {
				end = len(line)
			}
			item := strings.TrimSpace(line[:end])
			if line = line[min(end+1, len(line)):]; item == "" {
				continue
			}
			if isQuote(item[0]) || isNull(item) {
				return nil, false
			}
			items = append(items, item)
		}
	}
	return items, len(items) > 0
}

func appendItem(items []string, item string) []string {
	item = strings.TrimSpace(item)
	if quoted, rest, ok := cutQuoted(item); ok && rest == "" {
		item = quoted
	}
	if item == "" {
		return items
	}
	return append(items, item)
}

// stripComments drops each comment of a list. "c#", "issue #12" and an item such as "#urgent" are not comments.
func stripComments(text string) string {
	if !strings.Contains(text, "#") {
		return text
	}
	lines := strings.Split(text, "\n")
	for n, line := range lines {
		for i := range unquotedBytes(line) {
			if startsComment(line, i) {
				lines[n] = line[:i]
				break
			}
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func startsComment(line string, i int) bool {
	if line[i] != '#' || i == 0 || !isBlank(line[i-1]) {
		return false
	}
	if i+1 == len(line) || isBlank(line[i+1]) {
		return true
	}
	isNumber := '0' <= line[i+1] && line[i+1] <= '9'
	inBrackets := line[0] == '[' && line[len(line)-1] == ']' &&
		!strings.HasSuffix(strings.TrimRight(line[:i], " \t"), "]")
	return !isNumber && !inBrackets && !startsItem(line, i)
}

// startsItem reports whether only blanks lie between text[i] and the start of its list item.
func startsItem(text string, i int) bool {
	before := strings.TrimRight(text[:i], " \t")
	return before == "" || strings.ContainsAny(before[len(before)-1:], ",[\n")
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// closingBracket returns the index of the ] that closes the [ at the start of text, or -1.
func closingBracket(text string) int {
	depth := 0
	for i := range unquotedBytes(text) {
		switch text[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// unquotedBytes yields the indexes of text outside quoted items. A quote counts
// only at the start of an item, so that the apostrophe in "that's it" opens nothing.
func unquotedBytes(text string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < len(text); i++ {
			if isQuote(text[i]) && startsItem(text, i) {
				if end := closingQuote(text[i:]); end > 0 {
					i += end
					continue
				}
			}
			if !yield(i) {
				return
			}
		}
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// closingQuote returns the index of the quote that ends the string opening text, or -1.
func closingQuote(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i
		}
	}
	return -1
}

// cutQuoted reads the quoted string that opens text, and returns what follows it.
func cutQuoted(text string) (value, rest string, ok bool) {
	if text == "" || !isQuote(text[0]) {
		return "", "", false
	}
	end := closingQuote(text)
	if end < 0 {
		return "", "", false
	}
	value, rest = text[1:end], strings.TrimSpace(text[end+1:])
	if text[0] == '\'' {
		return strings.ReplaceAll(value, "''", "'"), rest, true
	}
	// Backslashes that are no escapes, as in "src\*.cs", stay as typed.
	if unescaped, err := strconv.Unquote(text[:end+1]); err == nil {
		value = unescaped
	}
	return value, rest, true
}
