package frontmatter

import (
	"fmt"
	"strconv"
	"strings"
)

// Text returns the value as a string, without quotes, a trailing comment or
// surrounding space. A block after | keeps its lines; others are joined by spaces.
func (f Field) Text() string {
	if f.isBlock() {
		return f.block()
	}
	text := f.joined(" ")
	if quoted, rest, ok := cutQuoted(text); ok && (rest == "" || rest[0] == '#') {
		return quoted
	}
	// "#12" in prose is text, so only "# " starts a comment here.
	if i := strings.Index(" "+text+" ", " # "); i >= 0 {
		text = strings.TrimSpace(text[:i])
	}
	if isNull(text) {
		return ""
	}
	return text
}

// Bool returns the value as a truth value. An empty one is false.
func (f Field) Bool() (bool, error) {
	word, _, _ := strings.Cut(f.Text(), " #")
	switch strings.ToLower(word) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off", "":
		return false, nil
	}
	return false, fmt.Errorf("%s must be true or false, not %q", f.Key, f.Text())
}

// Int returns the value as a whole number.
func (f Field) Int() (int, error) {
	word, _, _ := strings.Cut(f.Text(), " #")
	n, err := strconv.Atoi(word)
	if err != nil {
		return 0, fmt.Errorf("%s must be a whole number, not %q", f.Key, f.Text())
	}
	return n, nil
}

// List returns the items of a value typed as `a, b`, `"a, b"`, `[a, b]` or a
// block of "- a" lines. Commas inside braces, as in *.{ts,tsx}, do not split.
func (f Field) List() []string {
	if f.inline == "" {
		if items, ok := plainItems(f.nested); ok {
			return items
		}
	}
	return f.anyList()
}

func (f Field) anyList() []string {
	if f.isBlock() {
		return splitItems(f.block())
	}
	text := f.joined("\n")
	// Text copied from a page may have a no-break space after its dashes.
	if strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "-\n") || strings.HasPrefix(text, "-\u00a0") {
		return blockItems(text)
	}
	if quoted, rest, ok := cutQuoted(text); ok && (rest == "" || rest[0] == '#') {
		return splitItems(quoted)
	}
	text = stripComments(text)
	if isNull(text) {
		return nil
	}
	if strings.HasPrefix(text, "[") && closingBracket(text) == len(text)-1 {
		text = text[1 : len(text)-1]
	}
	return splitItems(text)
}

func isNull(text string) bool { return text == "null" || text == "~" }

func (f Field) isBlock() bool {
	indicator, _, _ := strings.Cut(f.inline, " #")
	indicator = strings.TrimRight(indicator, "+-123456789 ")
	return indicator == "|" || indicator == ">"
}

func (f Field) block() string {
	content := strings.TrimLeft(f.nested, "\n")
	indent := content[:len(content)-len(strings.TrimLeft(content, " \t"))]
	text := strings.TrimSpace(strings.ReplaceAll("\n"+content, "\n"+indent, "\n"))
	if f.inline[0] == '|' {
		return text
	}
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = strings.ReplaceAll(paragraph, "\n", " ")
	}
	return strings.Join(paragraphs, "\n")
}

// joined returns the value's lines, trimmed, without blank ones and comment lines.
func (f Field) joined(separator string) string {
	var lines []string
	if f.inline != "" && f.inline != "#" && !strings.HasPrefix(f.inline, "# ") {
		if f.nested == "" {
			return f.inline
		}
		lines = append(lines, f.inline)
	}
	for line := range strings.Lines(f.nested) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, separator)
}
