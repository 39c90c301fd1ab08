package mine

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const (
	minWords  = 3 // besides filler
	maxPrompt = 32 << 10
)

var filler = strings.Fields(`a an the and or of to in on for with from by is it this that some more also as at
	fix fixes fixed fixing bug bugs bugfix issue issues problem feat feature chore wip misc minor small various stuff things
	add adds added update updates updated change changes changed improve improved cleanup clean up tweak refactor
	test tests testing code review comments feedback address pr broken failing work now again removed`)

// checkFair rejects a prompt that says too little, or gives the answer away.
func (c *candidate) checkFair(text string) error {
	if n := informativeWords(text); n < minWords {
		return reject(VagueMessage, "%.80q says too little", text)
	}
	if len(text) > maxPrompt {
		return reject(TooLarge, "the message has %d bytes; the limit is %d", len(text), maxPrompt)
	}
	if strings.Contains(text, "diff --git ") || strings.Contains(text, "\n@@ -") {
		return reject(MessageHasPatch, "it holds a diff")
	}
	lines, quoted := statements(c.code), 0
	squeezed := withoutSpace(text)
	for _, line := range lines {
		if strings.Contains(squeezed, line) {
			quoted++
		}
	}
	if quoted > 0 && 2*quoted >= len(lines) {
		return reject(MessageHasPatch, "it quotes %d of the %d new lines of code", quoted, len(lines))
	}
	return nil
}

func informativeWords(text string) int {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	}) {
		// In these scripts no space sets words apart, and one has about two characters.
		if runes := []rune(word); unicode.In(runes[len(runes)-1], unicode.Han, unicode.Hiragana,
			unicode.Katakana, unicode.Thai) {
			for pair := range slices.Chunk(runes, 2) {
				words[string(pair)] = true
			}
		} else if len(runes) > 1 && !slices.Contains(filler, word) {
			words[word] = true
		}
	}
	return len(words)
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// addedLines returns the lines that a change's new side has and its old side has not, trimmed.
func addedLines(c workspace.Change) (lines []string) {
	if c.Binary() {
		return nil
	}
	old := map[string]bool{}
	for line := range strings.Lines(string(c.Old.Content())) {
		old[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(string(c.New.Content())) {
		if line = strings.TrimSpace(line); !old[line] {
			lines = append(lines, line)
		}
	}
	return lines
}

func isComment(line string) bool {
	return slices.ContainsFunc([]string{"//", "#", "/*", "*", `"""`}, func(mark string) bool {
		return strings.HasPrefix(line, mark)
	})
}

// statements returns the new lines that do something, without their spaces. A
// prompt may well repeat a comment or a function's signature.
func statements(code workspace.Diff) (lines []string) {
	for _, c := range code {
		for _, line := range addedLines(c) {
			first, _, _ := strings.Cut(line, " ")
			heading := slices.Contains([]string{"func", "def", "function", "class", "type", "export"}, first) &&
				strings.ContainsAny(line[len(line)-1:], "{:")
			if squeezed := strings.TrimSuffix(withoutSpace(line), ";"); len(squeezed) >= 8 &&
				!isComment(line) && !heading {
				lines = append(lines, squeezed)
			}
		}
	}
	return lines
}

// isNewIn reports whether text is in the new side of a diff and nowhere in the old.
func isNewIn(diff workspace.Diff, text string) bool {
	has := func(f *workspace.File) bool { return bytes.Contains(f.Content(), []byte(text)) }
	return slices.ContainsFunc(diff, func(c workspace.Change) bool { return has(c.New) }) &&
		!slices.ContainsFunc(diff, func(c workspace.Change) bool { return has(c.Old) })
}
