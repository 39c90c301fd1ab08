package guard

import (
	"slices"
	"strconv"
	"strings"
)

// Lacks returns the entries of other that the set does not cover, in whatever spelling or grouping.
func (s *Set) Lacks(other Set) Set {
	var lacking Set
	for _, deny := range other.Deny {
		if !slices.ContainsFunc(slices.Concat(s.Deny, lacking.Deny), deny.isPartOf) {
			lacking.Deny = append(lacking.Deny, deny)
		}
	}
	for _, hook := range other.Hooks {
		if !slices.ContainsFunc(slices.Concat(s.Hooks, lacking.Hooks), hook.Same) {
			lacking.Hooks = append(lacking.Hooks, hook)
		}
	}
	return lacking
}

func (d Deny) isPartOf(other Deny) bool {
	words, _ := d.Words() // a guard for paths has none
	otherWords, _ := other.Words()
	within := func(patterns, others []string) bool {
		return !slices.ContainsFunc(patterns, func(text string) bool {
			return !slices.ContainsFunc(others, func(other string) bool {
				return ParsePattern(other) == ParsePattern(text)
			})
		})
	}
	return slices.Equal(words, otherWords) && within(d.Read, other.Read) && within(d.Edit, other.Edit)
}

// Append returns the text of a guards file with more entries, and all else as it was typed.
// It reports whether the file's layout allowed that.
func Append(text string, more Set) (string, bool) {
	before, err := Parse("", text)
	var denies, hooks []string
	for _, d := range more.Deny {
		denies = append(denies, entry("command", scalar(d.Command), "read", list(d.Read), "edit", list(d.Edit),
			"reason", scalar(d.Reason)))
	}
	for _, h := range more.Hooks {
		hooks = append(hooks, entry("event", string(h.Event), "globs", list(h.Globs), "run", scalar(h.Run)))
	}
	text = appendItems(appendItems(text, "deny", denies), "hooks", hooks)
	after, errAfter := Parse("", text)
	return text, err == nil && errAfter == nil &&
		len(after.Deny) == len(before.Deny)+len(denies) && len(after.Hooks) == len(before.Hooks)+len(hooks)
}

// appendItems puts items at the end of the list under a top-level key, indented like those that it has.
func appendItems(text, key string, items []string) string {
	if len(items) == 0 {
		return text
	}
	var lines []string
	if text != "" {
		lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.ToLower(line), key+":") })
	if start < 0 {
		start, lines = len(lines), append(lines, key+":")
	}
	lines[start] = strings.Replace(lines[start], ": []", ":", 1)
	end, indent := start+1, "  "
	for i := start + 1; i < len(lines); i++ {
		content := strings.TrimLeft(lines[i], " ")
		if content == "" || content[0] == '#' {
			continue
		}
		if content == lines[i] && content[0] != '-' {
			break
		}
		if end == start+1 {
			indent = strings.TrimSuffix(lines[i], content)
		}
		end = i + 1
	}
	for i, item := range items {
		lines = slices.Insert(lines, end+i, indent+"- "+item)
	}
	return strings.Join(lines, "\n") + "\n"
}

// entry returns a mapping on one line, of the keys that have a value.
func entry(pairs ...string) string {
	var fields []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			fields = append(fields, pair[0]+": "+pair[1])
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func scalar(text string) string {
	if text == "" {
		return ""
	}
	return strconv.Quote(text) // whose escapes YAML shares
}

func list(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = scalar(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
