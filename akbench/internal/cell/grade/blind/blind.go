// Package blind takes out of an agent's work whatever would tell a judge which variant did it.
package blind

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Marker stands in for whatever is hidden, be it a name or a passage.
const Marker = "[hidden]"

// How many words in a row make a quotation. Code that follows an instruction's example repeats more of it by right.
const (
	quotedInProse = 6
	quotedInFiles = 12
)

// makers are words by which a model names itself or its maker.
var makers = []string{
	"claude", "anthropic", "opus", "sonnet", "haiku", "openai", "chatgpt", "gpt", "deepseek", "qwen", "llama",
	"mistral", "grok",
}

// A Variant is what sets one run's conditions apart from another's.
type Variant struct {
	// Names are those of its agent, model, runtime, plugins, skills and servers.
	Names []string
	// Texts are its instructions, and Files the paths that its plugins put in the workspace or took from it.
	Texts, Files []string
}

// A Mask hides one variant.
type Mask struct {
	inProse, inFiles filter
	files, steering  []string
}

type filter struct {
	names    *regexp.Regexp
	length   int
	passages map[string]bool
}

// New returns the mask of v. What the task itself says is the same in every variant, and so is left alone.
func New(v Variant, task string) *Mask {
	task = strings.ToLower(task)
	inTask := func(name string) bool {
		return name == "" || regexp.MustCompile(wholeWord(strings.ToLower(name))).MatchString(task)
	}
	known := slices.Clone(makers)
	for _, client := range agent.Clients() {
		known = append(known, client.ID, client.Program)
	}
	steering := slices.DeleteFunc(append(agent.HarnessFiles().Paths(), "SKILL.md"), inTask)
	known = slices.Concat(slices.DeleteFunc(known, inTask), steering)
	own := slices.DeleteFunc(slices.Clone(v.Names), inTask)
	// A plugin called "tests" must not cost the code of its arm that word.
	distinctive := slices.DeleteFunc(slices.Clone(own), func(name string) bool {
		return !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	})
	return &Mask{
		inProse: newFilter(slices.Concat(known, own), quotedInProse, v.Texts, task),
		inFiles: newFilter(slices.Concat(known, distinctive), quotedInFiles, v.Texts, task),
		files:   slices.DeleteFunc(slices.Clone(v.Files), inTask), steering: steering,
	}
}

func wholeWord(name string) string {
	pattern := regexp.QuoteMeta(name)
	isWord := func(b byte) bool { return b < unicode.MaxASCII && word.Match([]byte{b}) }
	if isWord(name[0]) {
		pattern = `\b` + pattern
	}
	if isWord(name[len(name)-1]) {
		pattern += `\b`
	}
	return pattern
}

var word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\PL\p{Han}\p{Hiragana}\p{Katakana}]+|\pN+`)

func newFilter(names []string, length int, texts []string, task string) filter {
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for i, name := range names {
		names[i] = wholeWord(name)
	}
	// A name goes with the rest of its path, and with the version and the further names that follow it.
	name := `(?:` + strings.Join(names, "|") + `)(?:[-./]\w+)*`
	f := filter{
		names:  regexp.MustCompile(`(?i)` + name + `(?: (?:` + name + `|Code\b|CLI\b|\d+\.\d+))*`),
		length: length, passages: map[string]bool{},
	}
	for _, text := range texts {
		f.eachPassage(text, func(passage string, _, _ int) { f.passages[passage] = true })
	}
	f.eachPassage(task, func(passage string, _, _ int) { delete(f.passages, passage) })
	return f
}

// eachPassage visits each run of f.length words, whatever their case and whatever stands between them.
func (f filter) eachPassage(text string, visit func(passage string, start, end int)) {
	spans := word.FindAllStringIndex(text, -1)
	words := make([]string, len(spans))
	for i, span := range spans {
		words[i] = strings.ToLower(text[span[0]:span[1]])
		if first := i + 1 - f.length; first >= 0 {
			visit(strings.Join(words[first:i+1], " "), spans[first][0], span[1])
		}
	}
}

func (f filter) apply(text string) string {
	var b strings.Builder
	done := 0
	if len(f.passages) > 0 {
		f.eachPassage(text, func(passage string, start, end int) {
			if !f.passages[passage] {
				return
			}
			if start >= done {
				b.WriteString(text[done:start] + Marker)
			}
			done = end
		})
	}
	return f.names.ReplaceAllLiteralString(b.String()+text[done:], Marker)
}

// Message returns what the agent said, without the variant's names and without quotations of its texts.
func (m *Mask) Message(text string) string { return m.inProse.apply(text) }

// Patch does the same for a diff, and leaves out credentials and the files that steer agents.
func (m *Mask) Patch(diff workspace.Diff, screen *redact.Screen) string {
	shown := slices.DeleteFunc(slices.Clone(diff), func(c workspace.Change) bool {
		return slices.Contains(m.files, c.Path) || Among(m.steering, c.Path)
	})
	return m.inFiles.apply(string(screen.ValuesOnly().Bytes(shown.Patch(), nil)))
}

// Among reports whether file is, or lies in, one of the places, at the top or in any folder.
func Among(places []string, file string) bool {
	return slices.ContainsFunc(places, func(place string) bool {
		return strings.Contains("/"+file+"/", "/"+path.Clean(place)+"/")
	})
}
