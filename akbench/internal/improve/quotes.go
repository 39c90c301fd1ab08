package improve

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A quote is a run of quoteWords words, or a whole shorter line that is not a stock phrase.
const (
	quoteWords     = 8
	shortLineWords = 4
	shortLineBytes = 24
	maxQuotedFile  = 4 * textfile.MiB
)

var testName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(Test[A-Z_]|test_|test[A-Z])\w{4,}`) })

// wording is a text's words in lower case, each between spaces. Case, wrapping and punctuation then hide no quote.
type wording string

func wordingOf(text string) wording {
	return wording(" " + strings.Join(wordsOf(text), " ") + " ")
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (w wording) holds(words []string) bool {
	return strings.Contains(string(w), " "+strings.Join(words, " ")+" ")
}

// novelty is what an edit says, and what the plugin said before it.
type novelty struct {
	added, known wording
	// runs holds each run of quoteWords added words, and names each added name of a test.
	runs, names map[string]bool
}

// findQuote says which task's prompt, tests or solution an edit quotes, or returns "".
// What the original already says is no quote.
func findQuote(diff workspace.Diff, original files, tasks task.Set) (string, error) {
	var added, known []string
	for _, change := range diff {
		lines, _ := changedLines(change)
		added = append(added, lines...)
	}
	for _, file := range original {
		known = append(known, plugin.Text(file))
	}
	text := strings.Join(added, "\n")
	n := novelty{wordingOf(text), wordingOf(strings.Join(known, "\n")), map[string]bool{}, map[string]bool{}}
	for _, name := range testName().FindAllString(text, -1) {
		n.names[name] = true
	}
	for words, i := wordsOf(text), 0; i+quoteWords <= len(words); i++ {
		n.runs[strings.Join(words[i:i+quoteWords], " ")] = true
	}
	for _, t := range tasks {
		// An id of one plain word, such as "bowling", is too common to be a quote.
		if id := wordsOf(t.ID); len(id) > 1 && strings.Contains(text, t.ID) && n.isNew(id) {
			return "it names the task " + t.ID, nil
		}
		texts, err := textsOf(t)
		if err != nil {
			return "", err
		}
		for _, source := range texts {
			if quote := n.quoteOf(source.text); quote != nil {
				return fmt.Sprintf("it quotes %s of the task %s: %q", source.what, t.ID, strings.Join(quote, " ")), nil
			}
		}
	}
	return "", nil
}

func (n novelty) isNew(words []string) bool { return n.added.holds(words) && !n.known.holds(words) }

// quoteOf returns the first words of text that the edit quotes, or nil.
func (n novelty) quoteOf(text string) []string {
	for words, i := wordsOf(text), 0; i+quoteWords <= len(words); i++ {
		if run := words[i : i+quoteWords]; n.runs[strings.Join(run, " ")] && !n.known.holds(run) {
			return run
		}
	}
	for line := range strings.Lines(text) {
		words := wordsOf(line)
		if len(words) >= shortLineWords && len(words) < quoteWords && len(strings.Join(words, " ")) >= shortLineBytes &&
			n.isNew(words) {
			return words
		}
	}
	for _, name := range testName().FindAllString(text, -1) {
		if n.names[name] && !n.known.holds(wordsOf(name)) {
			return []string{name}
		}
	}
	return nil
}

type taskText struct{ what, text string }

// textsOf returns the prompt, and all that the task's folder keeps from the agent.
func textsOf(t *task.Task) ([]taskText, error) {
	texts := []taskText{{"the prompt", t.Statement}, {"the tests", strings.Join(t.RequiredTests, "\n")}}
	source, _ := t.SourcePath()
	err := filepath.WalkDir(t.Dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (path == source || task.IsCacheOrGit(path, entry)):
			return fs.SkipDir
		case !entry.Type().IsRegular() || slices.Contains([]string{t.Path(task.FileName), t.Path(task.PromptFile)}, path):
			return nil
		}
		// What is too large, or is no text, is nothing that an edit could quote.
		if text, err := textfile.Read(path, maxQuotedFile); err == nil {
			name, _ := filepath.Rel(t.Dir, path) // it lies there
			texts = append(texts, taskText{filepath.ToSlash(name), text})
		}
		return nil
	})
	return texts, err
}
