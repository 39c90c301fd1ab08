package markdown

import "strings"

// Normalize reduces a text to what a formatter leaves alone. Two texts with the same
// normal form differ only in layout: wrapping, blank lines, bullets, numbering, emphasis
// marks, escapes, table padding, or the quotes of front matter. Code keeps its indentation.
func Normalize(text string) string {
	out := make([]byte, 0, len(text))
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		if header, body, closed := strings.Cut(rest, "\n---\n"); closed {
			out, text = append(out, normalizeHeader(header)...), body
		}
	}
	indent := ""
	wasCode := false
	for line := range Lines(text) {
		switch {
		case !line.Code:
			out = appendProse(out, strings.TrimSpace(line.Text))
		case !wasCode:
			indent = line.Text[:len(line.Text)-len(strings.TrimLeft(line.Text, " \t"))]
			fallthrough
		default:
			out = appendCode(out, strings.TrimPrefix(line.Text, indent))
		}
		wasCode = line.Code
	}
	return string(out)
}

func normalizeHeader(header string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n\"'", r) {
			return -1
		}
		return r
	}, header) + "\n"
}

func appendCode(out []byte, line string) []byte {
	if fence, info := cutFence(line); fence != "" {
		line = "```" + strings.TrimSpace(info)
	}
	if line = strings.TrimRight(line, " \t\n"); line == "" {
		return out
	}
	return append(append(out, '\n'), line...)
}

func appendProse(out []byte, line string) []byte {
	switch {
	case line == "":
		return out
	case len(line) >= 3 && strings.Trim(line, "-*_=|: ") == "":
		return append(out, " ---"...)
	}
	if rest, ok := cutListMark(line); ok {
		out, line = append(out, " -"...), rest
	}
	gap := true
	for i := range len(line) {
		c := line[i]
		switch {
		case c == ' ' || c == '\t':
			gap = true
			continue
		case c == '\\' && i+1 < len(line) && strings.IndexByte("*_[]<>#$|", line[i+1]) >= 0:
			continue
		case c == '_' && !insideWord(line, i):
			c = '*'
		}
		if gap || c == '|' {
			out = append(out, ' ')
		}
		out, gap = append(out, c), c == '|'
	}
	return out
}

func insideWord(line string, at int) bool {
	isWord := func(i int) bool {
		return i >= 0 && i < len(line) && (line[i]|0x20 >= 'a' && line[i]|0x20 <= 'z' || line[i] >= '0' && line[i] <= '9')
	}
	return isWord(at+1) && (isWord(at-1) || at > 1 && line[at-1] == '\\' && isWord(at-2))
}

// cutListMark returns a list item without its bullet or number.
func cutListMark(line string) (string, bool) {
	rest := strings.TrimLeft(line, "0123456789")
	marks := ".)"
	if len(rest) == len(line) {
		marks = "-*+"
	}
	if len(rest) < 2 || rest[1] != ' ' || strings.IndexByte(marks, rest[0]) < 0 {
		return line, false
	}
	return rest[2:], true
}
