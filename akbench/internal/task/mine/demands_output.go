package mine

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// demandedOutput returns the new lines of the snapshots and other texts with which the tests compare output. Most
// matter only if the solution writes text in a new way, and otherwise follow from the code that is there. Help and
// changed snapshots always do, since a change of logic is enough to lay them out differently.
func (c *candidate) demandedOutput() (lines []string) {
	texts := c.newTexts()
	_, tests := c.edits()
	// What the tests had before is in the repository, and what they put in themselves needs no guessing.
	var known strings.Builder
	for _, l := range tests.before {
		known.WriteString(l.raw + "\n")
	}
	add := func(found ...string) {
		for _, l := range found {
			if len(lines) <= maxOutputLines && strings.TrimSpace(l) != "" && !strings.Contains(known.String(), l) &&
				!demands().placeholder.MatchString(l) {
				lines = appendNew(lines, l)
			}
		}
	}
	if len(texts) > 0 {
		add(reworded(tests)...)
	}
	for _, l := range tests.added {
		if !demands().expected.MatchString(l.bare) && !demands().output.MatchString(l.opener) {
			known.WriteString(strings.Join(l.texts, "\n") + "\n")
		}
	}
	writesAnew := slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(text, " ") || demands().blanks.MatchString(text)
	})
	for _, file := range c.tests {
		if writesAnew || file.Old != nil && demands().snapshot.MatchString(file.Path) {
			add(expectedLines(file)...)
		}
	}
	for _, l := range tests.added {
		if demands().help.MatchString(l.opener) {
			add(l.texts...)
		}
	}
	for _, text := range texts {
		add(examplesOf(text, tests.added)...)
	}
	return lines
}

// reworded returns the sentences in which the tests change a small part, as they do when a message changes.
func reworded(tests edit) (texts []string) {
	const minLength, most = 16, 1000
	sentences := func(lines []line) (all []string) {
		for _, l := range lines {
			for _, text := range l.texts {
				if len(text) >= minLength && len(all) < most && strings.Contains(text, " ") &&
					!demands().title.MatchString(l.bare) {
					all = append(all, text)
				}
			}
		}
		return all
	}
	old := sentences(tests.removed)
	for _, text := range sentences(tests.added) {
		if slices.ContainsFunc(old, func(was string) bool { return 3*sharedEnds(was, text) >= 2*max(len(was), len(text)) }) {
			texts = append(texts, text)
		}
	}
	return texts
}

// sharedEnds counts the bytes with which two texts start or end alike.
func sharedEnds(a, b string) int {
	limit, start, end := min(len(a), len(b)), 0, 0
	for start < limit && a[start] == b[start] {
		start++
	}
	for start+end < limit && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}

// examplesOf returns a few expected values that show a layout such as "%s [%s]", which no words would give away.
func examplesOf(format string, tests []line) (examples []string) {
	const enough = 3
	fixed := demands().blanks.Split(format, -1)
	if !isLayout(format) || len(fixed) == 1 || !strings.ContainsAny(strings.Join(fixed, ""), ` [(<"',|`) {
		return nil
	}
	fits := func(text string) bool {
		for _, part := range fixed {
			var found bool
			if _, text, found = strings.Cut(text, part); !found {
				return false
			}
		}
		return true
	}
	for _, l := range tests {
		if l.opener == "" && demands().expected.MatchString(l.bare) && !demands().title.MatchString(l.bare) {
			for _, text := range l.texts {
				if len(examples) < enough && fits(text) && !strings.Contains(text, `\n`) {
					examples = appendNew(examples, text)
				}
			}
		}
	}
	return examples
}

// expectedLines returns the lines of a test's file that are output to compare with.
func expectedLines(file workspace.Change) (lines []string) {
	if file.Binary() {
		return nil
	}
	if demands().snapshot.MatchString(file.Path) {
		return strings.Split(string(file.New.Content()), "\n")
	}
	inExample := false
	for _, l := range readLines(file.Path, file.New) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(l.raw), "//")
		switch {
		case isComment && inExample:
			lines = append(lines, strings.TrimPrefix(comment, " "))
		case demands().output.MatchString(l.opener):
			lines = append(lines, l.texts...)
		case demands().expected.MatchString(l.bare) && !demands().title.MatchString(l.bare):
			for _, text := range l.texts {
				if strings.Contains(text, `\n`) {
					lines = append(lines, strings.Split(text, `\n`)...)
				}
			}
		}
		inExample = isComment && (inExample || strings.TrimSpace(comment) == "Output:")
	}
	return lines
}
