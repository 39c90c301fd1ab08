package plugin

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// signPhrases is how many phrases stand for one text.
const signPhrases = 5

// A sign is how a part of a plugin shows in what the model is sent.
type sign struct {
	what    string
	phrases []string
	// text is what the phrases come from, unless they are a name.
	text string
	// own is set where another plugin has some of the text, to passages that it has not.
	own []string
}

// in reports whether text holds most of the phrases, and of the sign's own passages. One alone
// could be chance, and demanding all would miss a file that the agent has shortened.
func (s sign) in(text *sent) bool {
	return mostOf(s.phrases, func(phrase string) bool { return strings.Contains(text.raw, phrase) }) &&
		(len(s.own) == 0 || mostOf(s.own, text.holds))
}

func mostOf(items []string, present func(string) bool) bool {
	seen := 0
	for _, item := range items {
		if present(item) {
			seen++
		}
	}
	return 2*seen > len(items)
}

// sent is a text that reached the model.
type sent struct{ raw, spaced string }

func (s *sent) holds(passage string) bool {
	if s.spaced == "" {
		s.spaced = spaced(words(s.raw))
	}
	return strings.Contains(s.spaced, passage)
}

// textSigns returns a sign for each text file.
func (l *Layout) textSigns(content files) (signs []sign) {
	for _, name := range content.paths() {
		text := textOf(content[name])
		if doc, err := frontmatter.Parse(text); err == nil && strings.HasPrefix(path.Ext(name), ".md") {
			text = doc.Body
		}
		signs = append(signs,
			sign{what: "the text of " + name, phrases: Phrases(text, l.target.Prompt, signPhrases), text: text})
	}
	return signs
}

// Agents also escape some characters.
var unreliable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(rewritten().String() + `|[<>&"'\\\n]`)
})

// Phrases picks the longest stretches of text that reach a model unchanged and
// that are not in known, such as the prompt.
func Phrases(text, known string, most int) []string {
	const shortest, longest = 8, 100
	var found []string
	for _, phrase := range unreliable().Split(text, -1) {
		phrase = strings.TrimSpace(phrase)
		phrase = strings.ToValidUTF8(phrase[:min(len(phrase), longest)], "")
		if len(phrase) >= shortest && !strings.Contains(known, phrase) {
			found = append(found, phrase)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	found = slices.Compact(found)
	return found[:min(len(found), most)]
}

// RequestText returns the strings in a model request, each on a line of its own.
func RequestText(body []byte) string {
	var request any
	if json.Unmarshal(body, &request) != nil {
		return string(body)
	}
	var text strings.Builder
	var collect func(any)
	collect = func(value any) {
		switch value := value.(type) {
		case string:
			text.WriteString("\n" + value)
		case []any:
			for _, item := range value {
				collect(item)
			}
		case map[string]any:
			for key, item := range value {
				if key != "type" { // a word such as input_text would pass for a tool's name
					collect(item)
				}
			}
		}
	}
	collect(request)
	return text.String()
}
