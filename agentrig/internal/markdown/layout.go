// Package markdown holds what agentrig does with Markdown: it keeps marked blocks, moves links,
// says which differences are only layout, and merges two versions of a text.
package markdown

import "strings"

// Normalize reduces a text to what a formatter leaves alone. Two texts with the same
// normal form differ only in layout: wrapping, blank lines, bullets, numbering, emphasis
// marks, escapes, table padding, or the quotes of front matter. Code keeps its indentation.
//
// Stored fingerprints are made from the result, so it may never change, not even with a parser's
// next release. That is why this file finds fences and bullets by itself, and for no other use.
func Normalize(text string) string {
	out := make([]byte, 0, len(text))
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		if header, body, closed := strings.Cut(rest, "\n---\n"); closed {
			out, text = append(out, normalizeHeader(header)...), body
		}
	}
	fence, indent := "", ""
	wasCode := false
	for line := range strings.Lines(text) {
		before := fence
		fence = fenceAfter(fence, line)
		isCode := before != "" || fence != ""
		switch {
		case !isCode:
			out = appendProse(out, strings.TrimSpace(line))
		case !wasCode:
			indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			fallthrough
		default:
			out = appendCode(out, strings.TrimPrefix(line, indent))
		}
		wasCode = isCode
	}
	return string(out)
}

// fenceAfter returns the fence that is open after line, given the one before it. "" is none.
func fenceAfter(open, line string) string {
	switch fence, info := cutFence(line); {
	case open == "":
		return fence
	case strings.HasPrefix(fence, open) && info == "":
		return ""
	default:
		return open
	}
}

// cutFence splits a fence line into its run of backticks or tildes and what follows.
func cutFence(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], info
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
