// Package markdown holds what agentrig needs to know about Markdown: where code and marked blocks
// are, where links point, which differences are only layout, and how two versions of a text merge.
package markdown

import (
	"iter"
	"strings"
)

// Line is one line of a text, with its line ending.
type Line struct {
	Text string
	// Code is set for the lines of a fenced block, the fences included.
	Code bool
	// Fence is set for the line that opens or closes such a block, and Language for all of its lines.
	Fence    bool
	Language string
}

// Lines yields the lines of a text with LF line endings. Unlike CommonMark, and like a model, it takes a
// fence for one at any indentation and inside any tag. The fingerprints in the state depend on that.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		open, language := "", ""
		for line := range strings.Lines(text) {
			before := open
			if open = fenceAfter(open, line); before == "" {
				_, info := cutFence(line)
				language, _, _ = strings.Cut(strings.TrimSpace(info), " ")
			}
			if !yield(Line{Text: line, Code: before != "" || open != "", Fence: before != open, Language: language}) {
				return
			}
		}
	}
}

// WithFenceClosed ends a code block that is still open at the end of a text with
// no final line break, so that it cannot swallow what is put after it.
func WithFenceClosed(text string) string {
	opening, open := "", ""
	for line := range strings.Lines(text) {
		if open == "" {
			opening = line
		}
		open = fenceAfter(open, line)
	}
	if open == "" {
		return text
	}
	indent, _, _ := strings.Cut(opening, open)
	return text + "\n" + indent + open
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

// WithoutComments drops the HTML comments that stand on lines of their own, as Claude Code does.
func WithoutComments(text string) string {
	var out strings.Builder
	inside := false
	for line := range Lines(text) {
		trimmed := strings.TrimSpace(line.Text)
		if inside || !line.Code && strings.HasPrefix(trimmed, "<!--") {
			_, rest, closed := strings.Cut(trimmed, "-->")
			inside = !closed
			out.WriteString(rest)
			continue
		}
		out.WriteString(line.Text)
	}
	return out.String()
}
