// Package marker finds and replaces the named blocks of AGENTS.md, which lie between
// <!-- AGENTRIG:name:start --> and <!-- AGENTRIG:name:end -->. Blocks may nest.
package marker

import "strings"

const tag = "AGENTRIG:"

// Block is one named block of a text with LF line endings.
type Block struct {
	// Content is what stands between the markers, without surrounding blank lines.
	Content string
	// Line is the line of the start marker, from 1.
	Line int

	start, end int
}

// Find returns the first complete block of that name.
func Find(text, name string) (Block, bool) {
	start, inner := comment(text, 0, name+":start")
	if start < 0 {
		return Block{}, false
	}
	innerEnd, end := comment(text, inner, name+":end")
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

// Broken reports whether text has only one of a block's markers, or has them in the wrong order.
func Broken(text, name string) bool {
	if _, ok := Find(text, name); ok {
		return false
	}
	start, _ := comment(text, 0, name+":start")
	end, _ := comment(text, 0, name+":end")
	return start >= 0 || end >= 0
}

// comment returns the bounds of the first marker with that label at or after from, or -1.
// A marker quoted as inline code is prose.
func comment(text string, from int, label string) (start, end int) {
	for {
		at := strings.Index(text[from:], tag+label)
		if at < 0 {
			return -1, -1
		}
		at += from
		from = at + len(tag) + len(label)
		before, opens := strings.CutSuffix(strings.TrimRight(text[:at], " \t"), "<!--")
		after, closes := strings.CutPrefix(strings.TrimLeft(text[from:], " \t"), "-->")
		if opens && closes && !strings.HasSuffix(before, "`") {
			return len(before), len(text) - len(after)
		}
	}
}

// Wrap returns content between the markers of that name.
func Wrap(name, content string) string {
	return "<!-- " + tag + name + ":start -->\n" + content + "\n<!-- " + tag + name + ":end -->"
}

// Set replaces the content of a block, or adds the block at the end of text.
func Set(text, name, content string) string {
	if block, ok := Find(text, name); ok {
		return text[:block.start] + Wrap(name, content) + text[block.end:]
	}
	if text != "" {
		text = strings.TrimSuffix(text, "\n") + "\n\n"
	}
	return text + Wrap(name, content) + "\n"
}

// Remove deletes a block with its markers and the blank line that Set put before it.
func Remove(text, name string) string {
	block, ok := Find(text, name)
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

// Is reports whether a line consists of a marker.
func Is(line string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "<!--")
	return ok && strings.HasPrefix(strings.TrimSpace(rest), tag) && strings.Index(rest, "-->") == len(rest)-len("-->")
}

// Defuse keeps markers quoted in a text from ending the block that the text is put in.
func Defuse(text string) string {
	parts := strings.Split(text, tag)
	for i, part := range parts[:len(parts)-1] {
		if strings.HasSuffix(strings.TrimRight(part, " \t"), "<!--") {
			parts[i] += `\`
		}
	}
	return strings.Join(parts, tag)
}

// TrailingBlocks returns the offset from which a text holds nothing but blocks.
func TrailingBlocks(text string) int {
	for {
		body := strings.TrimRight(text, " \t\n")
		last := body[strings.LastIndex(body, "\n")+1:]
		_, label, _ := strings.Cut(last, tag)
		name, _, ends := strings.Cut(label, ":end")
		block, ok := Find(body, name)
		if !ends || !ok || block.end != len(body) {
			return len(text)
		}
		text = text[:block.start]
	}
}
