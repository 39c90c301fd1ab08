package match

import "strings"

// gap stands in for a code block, so that no term matches across one.
const gap = "\n\n"

// withoutFences drops fenced code blocks. Besides Markdown's own, it knows the
// fences that people type in a chat box: opened at the end of a sentence, or
// closed on the last line of the code.
func withoutFences(prompt string) string {
	if !strings.Contains(prompt, "```") && !strings.Contains(prompt, "~~~") {
		return prompt
	}
	var prose strings.Builder
	var open fence
	var offset, openedAt int
	for line := range strings.Lines(prompt) {
		if open.marker == "" {
			open, openedAt = openingFence(line), offset
			prose.WriteString(line[:open.column])
		} else if rest, ok := open.closedBy(line); ok {
			open = fence{}
			prose.WriteString(gap + rest)
		}
		offset += len(line)
	}
	if open.afterText { // never closed, so the sentence only mentioned backticks
		prose.WriteString(prompt[openedAt+open.column:])
	}
	return prose.String()
}

type fence struct {
	marker    string // the run of backticks or tildes; empty if the line opens nothing
	column    int    // how much of the opening line is prose
	afterText bool
}

func openingFence(line string) fence {
	marker, column := "~~~", len(line)-len(strings.TrimLeft(line, " \t"))
	if !strings.HasPrefix(line[column:], marker) {
		marker, column = "```", strings.Index(line, "```")
	}
	if column < 0 {
		return fence{column: len(line)}
	}
	info := strings.TrimLeft(line[column:], marker[:1])
	afterText := strings.TrimSpace(line[:column]) != ""
	if strings.Contains(info, marker[:1]) || afterText && strings.Contains(strings.TrimSpace(info), " ") {
		return fence{column: len(line)}
	}
	return fence{marker: line[column : len(line)-len(info)], column: column, afterText: afterText}
}

// closedBy reports whether line ends the block, and returns the prose after it.
func (f fence) closedBy(line string) (rest string, ok bool) {
	text := strings.TrimSpace(line)
	rest = strings.TrimLeft(text, f.marker[:1])
	switch starts := strings.HasPrefix(text, f.marker); {
	case f.marker[0] == '~': // compilers underline with tildes
		return "", starts && rest == ""
	case starts && strings.HasPrefix(rest, " "):
		return rest + "\n", true
	}
	return "", strings.HasSuffix(text, f.marker)
}
