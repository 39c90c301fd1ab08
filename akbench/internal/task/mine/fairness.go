package mine

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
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

var (
	literals = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`")
	})
	// blanks match what a format fills in, and escapes.
	blanks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`%[-+#.\d\[\]]*[a-zA-Z]|\$?\{[^{}]*\}|\\.`)
	})
)

// textsSection lists the new texts of the solution, such as error messages, that
// the tests look for and the prompt does not give. No agent could guess them.
func (c *candidate) textsSection(prompt string) string {
	var newTests []string
	for _, file := range c.tests {
		newTests = append(newTests, addedLines(file)...)
	}
	tests := strings.Join(newTests, "\n")
	var texts []string
	for _, file := range c.code {
		for _, line := range slices.DeleteFunc(addedLines(file), isComment) {
			for _, literal := range literals().FindAllString(line, -1) {
				text := literal[1 : len(literal)-1]
				if !slices.Contains(texts, text) && testsQuote(tests, text) && !promptQuotes(prompt, text) &&
					isNewIn(c.code, text) {
					texts = append(texts, text)
				}
			}
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return "\n\n## Texts that the tests expect\n\n```text\n" + strings.Join(texts, "\n") + "\n```"
}

// testsQuote reports whether tests hold a fixed part of a text, or three words of one.
func testsQuote(tests, text string) bool {
	for _, part := range blanks().Split(text, -1) {
		words := strings.Fields(part)
		for i := range max(len(words)-2, min(len(words), 1)) {
			phrase := strings.Trim(strings.Join(words[i:min(i+3, len(words))], " "), `.,:;'"`)
			if len(phrase) >= 6 && strings.Contains(tests, phrase) {
				return true
			}
		}
	}
	return false
}

// promptQuotes reports whether a prompt holds every fixed part of a text.
func promptQuotes(prompt, text string) bool {
	return !slices.ContainsFunc(blanks().Split(text, -1), func(part string) bool {
		return !strings.Contains(prompt, strings.TrimSpace(part))
	})
}
