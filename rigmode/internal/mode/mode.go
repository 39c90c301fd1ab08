// Package mode loads work modes, which are Markdown files whose front matter says which prompts
// their text belongs with. It also holds the starter modes.
package mode

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Mode is one mode file.
type Mode struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Source      Source `json:"source"`
	match.Terms
	// Group names the modes of which only the best match attaches.
	Group string `json:"group"`
	// Always attaches the mode without a trigger.
	Always bool `json:"always"`
	// Cooldown is the number of prompts that skip the mode once it has attached.
	Cooldown int `json:"cooldown"`
	// Examples are prompts that must get the mode, and Counterexamples must not.
	Examples        []string `json:"examples"`
	Counterexamples []string `json:"counterexamples"`
	Body            string   `json:"-"`
}

// read fills m from the text of a mode file, and returns it, or nil if the file is no mode.
// The hook has no use for the examples.
func (m *Mode) read(path, text string, withExamples bool) (*Mode, []finding.Finding) {
	stem := stemOf(path)
	doc, err := frontmatter.Parse(text)
	if err != nil {
		return nil, []finding.Finding{
			finding.Error("bad_front_matter", "%v", err).At(path, 0).WithHint("add one after the last key"),
		}
	}
	if !doc.HasHeader && strings.EqualFold(stem, "readme") {
		return nil, nil
	}

	*m = Mode{}
	m.Name, m.Path, m.Body = stem, path, strings.TrimSpace(doc.Body)
	var findings []finding.Finding
	for _, field := range doc.Fields {
		if !withExamples && strings.HasSuffix(field.Key, "examples") {
			continue
		}
		for _, f := range m.set(field) {
			findings = append(findings, f.At(path, field.Line))
		}
	}
	return m, findings
}

func stemOf(path string) string {
	return output.CleanLine(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

// CanAttach reports whether any prompt could call for the mode.
func (m *Mode) CanAttach() bool { return m.Always || m.CanMatch() }

func (m *Mode) set(field frontmatter.Field) []finding.Finding {
	var err error
	switch strings.ToLower(field.Key) {
	case "name":
		if name := field.Text(); name != "" {
			m.Name = output.CleanLine(name)
		}
	case "description":
		m.Description = field.Text()
	case "triggers":
		m.Triggers = field.List()
	case "excludes":
		m.Excludes = field.List()
	case "openers":
		m.Openers, err = match.ValidPhrases(field.List())
	case "words":
		m.Words, err = match.ValidPhrases(field.List())
	case "ignores":
		m.Ignores, err = match.ValidPhrases(field.List())
	case "unless":
		m.Unless, err = match.ValidPhrases(field.List())
	case "patterns":
		m.Patterns, err = match.ValidPatterns(wholeItems(field))
	case "pasted":
		m.Pasted = field.List()
	case "group":
		m.Group = strings.ToLower(field.Text())
	case "examples":
		m.Examples, err = examples(field)
	case "counterexamples":
		m.Counterexamples, err = examples(field)
	case "always":
		m.Always, err = field.Bool()
	case "cooldown":
		if m.Cooldown, err = field.Int(); m.Cooldown < 0 {
			m.Cooldown, err = 0, errors.New("cooldown cannot be negative")
		}
	default:
		return []finding.Finding{finding.UnknownKey(field.Key, []string{
			"name", "description", "triggers", "openers", "words", "patterns", "pasted", "ignores", "excludes",
			"unless", "group", "always", "cooldown", "examples", "counterexamples",
		})}
	}
	if err != nil {
		return []finding.Finding{
			finding.Error("bad_value", "%v", err).WithHint("correct it; until then it is ignored"),
		}
	}
	return nil
}

// wholeItems is [frontmatter.Field.List] for items that often hold a comma, so a quoted value is one item.
func wholeItems(field frontmatter.Field) []string {
	isQuoted := func(text string) bool { return strings.IndexAny(strings.TrimSpace(text), `"'`) == 0 }
	_, typed, _ := strings.Cut(field.Source, ":")
	if text := field.Text(); isQuoted(typed) && text != "" && !isQuoted(text) {
		return []string{text}
	}
	return field.List()
}

func examples(field frontmatter.Field) ([]string, error) {
	const limit = 1000
	prompts := wholeItems(field)
	if len(prompts) > limit {
		return nil, fmt.Errorf("%s has more than the limit of %d prompts", field.Key, limit)
	}
	return prompts, nil
}

// sameAs reports whether two modes attach the same text to the same prompts.
func (m *Mode) sameAs(other *Mode) bool {
	return m.Body == other.Body && m.Always == other.Always && m.Cooldown == other.Cooldown &&
		m.Group == other.Group && reflect.DeepEqual(m.Terms, other.Terms)
}
