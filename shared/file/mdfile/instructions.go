package mdfile

import (
	"strings"
	"unicode"
)

// Imports returns the paths that a text includes with the @path syntax, outside code, once each.
func Imports(text string) []string {
	var paths []string
	seen := map[string]bool{}
	MapSpans(text, MayImport, func(span Span) string {
		if span.Kind != Prose {
			return ""
		}
		for word := range strings.FieldsSeq(span.Text) {
			if target, ok := strings.CutPrefix(word, "@"); ok && target != "" && !seen[target] {
				paths, seen[target] = append(paths, strings.TrimRight(target, ".,;:)")), true
			}
		}
		return ""
	})
	return paths
}

// MayImport reports, without parsing, whether a word of the text starts with @.
func MayImport(text string) bool {
	for {
		before, after, found := strings.Cut(text, "@")
		if !found || before == "" || unicode.IsSpace(rune(before[len(before)-1])) {
			return found
		}
		text = after
	}
}

// WithoutComments drops the HTML comments that start their lines, as Claude Code does.
func WithoutComments(text string) string {
	if !strings.Contains(text, "<!--") {
		return text
	}
	var out strings.Builder
	for block := range Blocks(text) {
		if block.Kind == Comment {
			_, block.Text, _ = strings.Cut(strings.TrimSpace(block.Text), "-->")
		}
		out.WriteString(block.Text)
	}
	return out.String()
}

// WithFenceClosed ends a code block that is still open at the end of a text with
// no final line break, so that it cannot swallow what is put after it.
func WithFenceClosed(text string) string {
	if !mayHaveFence(text) {
		return text
	}
	for block := range Blocks(text) {
		if block.unclosed {
			at := strings.IndexAny(block.Text, "`~")
			before, opening := block.Text[:at], block.Text[at:]
			if block.Item {
				before = strings.Repeat(" ", at)
			}
			return text + "\n" + before + strings.TrimSuffix(opening, strings.TrimLeft(opening, opening[:1]))
		}
	}
	return text
}
