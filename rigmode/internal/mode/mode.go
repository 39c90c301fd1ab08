// Package mode loads work modes, which are Markdown files whose front matter says which prompts
// their text belongs with, and finds their terms in a prompt. It also holds the starter modes.
package mode

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Mode is one mode file.
type Mode struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Path        string   `json:"path"`
	Source      Source   `json:"source"`
	Triggers    []string `json:"triggers"`
	// Excludes are the terms that veto the mode.
	Excludes []string `json:"excludes"`
	// Always attaches the mode without a trigger.
	Always bool `json:"always"`
	// Cooldown is the number of prompts that skip the mode once it has attached.
	Cooldown int    `json:"cooldown"`
	Body     string `json:"-"`
}

// parse reads the text of a mode file. The mode is nil if the file is none.
func parse(path, text string) (*Mode, []finding.Finding) {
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

	m := &Mode{Name: stem, Path: path, Body: strings.TrimSpace(doc.Body)}
	var findings []finding.Finding
	for _, field := range doc.Fields {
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
func (m *Mode) CanAttach() bool { return m.Always || len(m.Triggers) > 0 }

// lint returns what is amiss with the mode as a whole.
func (m *Mode) lint() (findings []finding.Finding) {
	report := func(f finding.Finding) { findings = append(findings, f.At(m.Path, 0)) }
	if !m.CanAttach() {
		report(finding.Error("no_trigger", "the mode has no usable trigger").
			WithHint(`put "triggers: one, another" or "always: true" between two --- lines at the top`))
	}
	if m.Name != stemOf(m.Path) {
		report(finding.Warning("name_mismatch", "the name %q differs from the file's", m.Name).
			WithHint("rename the file, or drop the name key"))
	}
	if m.Body == "" {
		report(finding.Warning("empty_mode", "the mode has no text").
			WithHint("write its instructions below the front matter"))
	}
	for _, term := range slices.Concat(m.Triggers, m.Excludes) {
		if strings.ContainsAny(term, "|、，") {
			report(finding.Warning("joined_terms", "%q is one literal term, not a choice", term).
				WithHint(`separate terms with ","`))
		}
	}
	return findings
}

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
	case "always":
		m.Always, err = field.Bool()
	case "cooldown":
		if m.Cooldown, err = field.Int(); m.Cooldown < 0 {
			m.Cooldown, err = 0, errors.New("cooldown cannot be negative")
		}
	default:
		return []finding.Finding{finding.UnknownKey(field.Key,
			[]string{"name", "description", "triggers", "excludes", "always", "cooldown"})}
	}
	if err != nil {
		return []finding.Finding{
			finding.Error("bad_value", "%v", err).WithHint("correct it; until then the key is ignored"),
		}
	}
	return nil
}

// sameAs reports whether two modes attach the same text to the same prompts.
func (m *Mode) sameAs(other *Mode) bool {
	return m.Body == other.Body && m.Always == other.Always && m.Cooldown == other.Cooldown &&
		slices.Equal(m.Triggers, other.Triggers) && slices.Equal(m.Excludes, other.Excludes)
}
