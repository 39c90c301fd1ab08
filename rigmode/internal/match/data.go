package match

import "strings"

// placeholder stands for a path or a URL, so that the words around one keep their distance.
const placeholder = "_"

// withoutData drops code blocks, HTML comments, and the lines of logs, diffs and quotations.
func withoutData(prompt string) string {
	if strings.Contains(prompt, "\r") {
		prompt = strings.ReplaceAll(strings.ReplaceAll(prompt, "\r\n", "\n"), "\r", "\n")
	}
	prompt = withoutComments(withoutFences(prompt))
	prose := make([]byte, 0, min(len(prompt)+1, 2*longRequest))
	var inDiff, afterData bool
	// Lines between two of data are data too. So the prose is cut back to dataEnd, if a paragraph has more.
	dataEnd := -1
	for line := range strings.Lines(prompt) {
		content := strings.TrimSpace(line)
		if content == "" {
			prose, dataEnd = append(prose, '\n'), -1
			continue
		}
		inDiff = opensDiff(line) || inDiff && continuesDiff(line)
		isIndented := line[0] == ' ' || line[0] == '\t'
		afterData = inDiff || afterData && isIndented || isOutput(content)
		switch {
		case !afterData:
			prose = append(append(prose, content...), '\n')
		case dataEnd >= 0:
			prose = prose[:dataEnd]
		default:
			prose = append(prose, '\n')
			dataEnd = len(prose)
		}
	}
	return string(prose)
}

func withoutComments(text string) string {
	if !strings.Contains(text, "<!--") {
		return text
	}
	var kept strings.Builder
	for {
		before, comment, _ := strings.Cut(text, "<!--")
		_, after, closed := strings.Cut(comment, "-->")
		if !closed {
			return kept.String() + text
		}
		kept.WriteString(before + " ")
		text = after
	}
}

func opensDiff(line string) bool {
	return hasAnyPrefix(line, "diff --git ", "@@ ", "--- a/", "+++ ") ||
		len(line) > 1 && line[0] == '+' && !isDigit(line[1])
}

func continuesDiff(line string) bool {
	return hasAnyPrefix(line, " ", "\t", "+", "-", `\`, "index ", "new file", "deleted file", "rename ", "similarity ")
}

// isOutput reports whether a trimmed line looks like a program's output or source.
func isOutput(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	switch first {
	case "$", "%", ">", "at", "File", "goroutine", "npm", "Traceback", "Caused", "E":
		return len(first) == 1 || strings.ContainsAny(rest, `(["`) && strings.ContainsAny(line[len(line)-1:], "):") ||
			hasAnyPrefix(rest, "ERR", "WARN", "error", "warn", `"`, "by:", "/")
	case "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "FAILED", "PASS", "Exception":
		return first != "DEBUG" || strings.ContainsAny(rest, ":=[")
	}
	if label, ok := strings.CutSuffix(first, ":"); ok && isLogLabel(label) {
		return true
	}
	return hasAnyPrefix(line, "{", "}", "===", "---", "//", "##[", "error[", "-\t", "-  ",
		"│", "┃", "├", "└", "⎿", "⏺", "●", "❯", "✓", "✔", "✗", "✘", "✖", "×", "⨯") ||
		strings.HasSuffix(line, "{") || strings.HasSuffix(line, ");") || isStamp(first) ||
		len(line) > 1 && line[0] == '-' && isLower(line[1]) && strings.ContainsAny(line, "(=")
}

func isLogLabel(label string) bool {
	switch strings.ToLower(label) {
	case "error", "warning", "warn", "info", "fatal", "panic", "hint", "remote", "fail", "failed":
		return true
	}
	return strings.HasSuffix(label, "Error") || strings.HasSuffix(label, "Exception")
}

// isStamp reports the first word of a log's line: a date, a time, a level in brackets, or a place in a file.
func isStamp(word string) bool {
	if inner, ok := strings.CutPrefix(word, "["); ok {
		// Agents write [Image #1] and [Pasted text #1] into a person's own line.
		return inner != "" && !hasAnyPrefix(inner, "Image", "Pasted", "x]") && !strings.Contains(inner, "](")
	}
	if hasAnyPrefix(word, "time=", "level=", "ts=") {
		return true
	}
	digits := len(word) - len(strings.TrimLeft(word, "0123456789"))
	if digits < len(word) && (digits == 4 && strings.Count(word, word[4:5]) >= 2 || digits == 2 && word[2] == ':') {
		return len(word) >= len("12:34:56")
	}
	place, ok := strings.CutSuffix(word, ":")
	return ok && strings.Contains(place, ".") && strings.ContainsAny(place, ":(") && !strings.Contains(place, "://")
}

// commandName turns a slash command into its name, which says what is asked: /team:review is "review".
func commandName(word string) string {
	name, ok := strings.CutPrefix(word, "/")
	if !ok || name == "" || strings.ContainsAny(name, "/.") {
		return word
	}
	if name = name[strings.LastIndexByte(name, ':')+1:]; name == "" {
		return word
	}
	return name + ":"
}

// writeWithoutPaths writes a word, with the placeholder for a path, a URL or a file's name in it.
// Only ASCII is taken for one, since some scripts put no space around it.
func writeWithoutPaths(text *strings.Builder, word string) {
	for word != "" {
		length := 1
		for length < len(word) && word[length] < 0x80 == (word[0] < 0x80) {
			length++
		}
		part := word[:length]
		if name := strings.TrimRight(part, clauseEnds+")]}>\"'`"); isPath(name) {
			text.WriteString(placeholder)
			part = strings.TrimLeft(part[len(name):], ")]}>\"'`")
		}
		text.WriteString(part)
		word = word[length:]
	}
}

func isPath(word string) bool {
	for i := range len(word) - 1 {
		switch word[i] {
		case '/', '\\', '@':
			return true
		case '.':
			if isLower(word[i+1]) && (i == 0 || word[i-1] != '.') {
				return true
			}
		}
	}
	return len(word) > 1 && word[len(word)-1] == '/'
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
