package markdown

import "strings"

const markerTag = "AGENTRIG:"

// Block is a named part of a text with LF line endings, which lies between
// <!-- AGENTRIG:name:start --> and <!-- AGENTRIG:name:end -->. Blocks may nest.
type Block struct {
	// Content is what stands between the markers, without surrounding blank lines.
	Content string
	// Line is the line of the start marker, from 1.
	Line int

	start, end int
}

// FindBlock returns the first complete block of that name.
func FindBlock(text, name string) (Block, bool) {
	start, inner := findMarker(text, 0, name+":start")
	if start < 0 {
		return Block{}, false
	}
	innerEnd, end := findMarker(text, inner, name+":end")
	if innerEnd < 0 {
		return Block{}, false
	}
	return Block{
		Content: strings.Trim(text[inner:innerEnd], "\n"),
		Line:    1 + strings.Count(text[:start], "\n"),
		start:   start,
		end:     end,
	}, true
}

// HasBrokenBlock reports whether text has only one of a block's markers, or has them in the wrong order.
func HasBrokenBlock(text, name string) bool {
	if _, ok := FindBlock(text, name); ok {
		return false
	}
	start, _ := findMarker(text, 0, name+":start")
	end, _ := findMarker(text, 0, name+":end")
	return start >= 0 || end >= 0
}

// findMarker returns the bounds of the first marker with that label at or after from, or -1.
// A marker quoted as inline code is prose.
func findMarker(text string, from int, label string) (start, end int) {
	for {
		at := strings.Index(text[from:], markerTag+label)
		if at < 0 {
			return -1, -1
		}
		at += from
		from = at + len(markerTag) + len(label)
		before, opens := strings.CutSuffix(strings.TrimRight(text[:at], " \t"), "<!--")
		after, closes := strings.CutPrefix(strings.TrimLeft(text[from:], " \t"), "-->")
		if opens && closes && !strings.HasSuffix(before, "`") {
			return len(before), len(text) - len(after)
		}
	}
}

// WrapBlock returns content between the markers of that name.
func WrapBlock(name, content string) string {
	return "<!-- " + markerTag + name + ":start -->\n" + content + "\n<!-- " + markerTag + name + ":end -->"
}

// SetBlock replaces the content of a block, or adds the block at the end of text.
func SetBlock(text, name, content string) string {
	if block, ok := FindBlock(text, name); ok {
		return text[:block.start] + WrapBlock(name, content) + text[block.end:]
	}
	if text != "" {
		text = strings.TrimSuffix(text, "\n") + "\n\n"
	}
	return text + WrapBlock(name, content) + "\n"
}

// RemoveBlock deletes a block with its markers and the blank line that SetBlock put before it.
func RemoveBlock(text, name string) string {
	block, ok := FindBlock(text, name)
	if !ok {
		return text
	}
	before, after := text[:block.start], strings.TrimPrefix(text[block.end:], "\n")
	switch {
	case before == "":
		after = strings.TrimPrefix(after, "\n")
	case strings.HasSuffix(before, "\n\n") && (after == "" || after[0] == '\n'):
		before = before[:len(before)-1]
	}
	return before + after
}

// IsMarker reports whether a line consists of a marker.
func IsMarker(line string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "<!--")
	return ok && strings.HasPrefix(strings.TrimSpace(rest), markerTag) &&
		strings.Index(rest, "-->") == len(rest)-len("-->")
}

// EscapeMarkers keeps markers quoted in a text from ending the block that the text is put in.
func EscapeMarkers(text string) string {
	parts := strings.Split(text, markerTag)
	for i, part := range parts[:len(parts)-1] {
		if strings.HasSuffix(strings.TrimRight(part, " \t"), "<!--") {
			parts[i] += `\`
		}
	}
	return strings.Join(parts, markerTag)
}

// TrailingBlocks returns the offset from which a text holds nothing but blocks.
func TrailingBlocks(text string) int {
	for {
		body := strings.TrimRight(text, " \t\n")
		last := body[strings.LastIndex(body, "\n")+1:]
		_, label, _ := strings.Cut(last, markerTag)
		name, _, ends := strings.Cut(label, ":end")
		block, ok := FindBlock(body, name)
		if !ends || !ok || block.end != len(body) {
			return len(text)
		}
		text = text[:block.start]
	}
}

// WithoutBlocks deletes every complete block.
func WithoutBlocks(text string) string {
	for _, rest := range strings.Split(text, markerTag)[1:] {
		if name, _, ok := strings.Cut(rest, ":start"); ok {
			text = RemoveBlock(text, name)
		}
	}
	return text
}
