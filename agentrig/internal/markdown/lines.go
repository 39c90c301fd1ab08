// Package markdown holds what agentrig needs to know about Markdown: where code
// is, where links point, which differences are only layout, and what is new in a text.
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
}

// Lines yields the lines of a text with LF line endings.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		open := ""
		for line := range strings.Lines(text) {
			before := open
			open = fenceAfter(open, line)
			if !yield(Line{line, before != "" || open != ""}) {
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
	switch fence, info := CutFence(line); {
	case open == "":
		return fence
	case strings.HasPrefix(fence, open) && info == "":
		return ""
	default:
		return open
	}
}

// CutFence splits a fence line into its run of backticks or tildes and what follows.
func CutFence(line string) (fence, info string) {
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

// Imports returns the paths that a text includes with the @path syntax, outside code, once each.
func Imports(text string) []string {
	var paths []string
	seen := map[string]bool{}
	mapProse(text, func(prose string) string {
		for word := range strings.FieldsSeq(prose) {
			if target, ok := strings.CutPrefix(word, "@"); ok && target != "" && !seen[target] {
				paths, seen[target] = append(paths, strings.TrimRight(target, ".,;:)")), true
			}
		}
		return prose
	})
	return paths
}

// mapProse rewrites the parts of a text that are neither fenced nor inline code.
func mapProse(text string, rewrite func(string) string) string { return mapSpans(text, 0, rewrite) }

// mapInlineCode rewrites what stands between backticks, outside fenced blocks.
func mapInlineCode(text string, rewrite func(string) string) string {
	return mapSpans(text, 1, rewrite)
}

// mapSpans cuts each line at its backticks, and rewrites every other part, from the first given.
func mapSpans(text string, first int, rewrite func(string) string) string {
	var out strings.Builder
	for line := range Lines(text) {
		if line.Code {
			out.WriteString(line.Text)
			continue
		}
		spans := strings.Split(line.Text, "`")
		for i := first; i < len(spans); i += 2 {
			spans[i] = rewrite(spans[i])
		}
		out.WriteString(strings.Join(spans, "`"))
	}
	return out.String()
}
