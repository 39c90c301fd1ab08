package mode

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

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
		if looksLikeRegexp(term) || looksLikeGlob(term) {
			report(finding.Warning("literal_pattern", "%q looks like a pattern, but is matched literally", term).
				WithHint(`put a regular expression under "patterns", or a word under "words" to match its forms`))
		} else if strings.ContainsAny(term, "|、，") {
			report(finding.Warning("joined_terms", "%q is one literal term, not a choice", term).
				WithHint(`separate terms with ","`))
		}
	}
	for _, term := range slices.Concat(m.Openers, m.Words, m.Ignores, m.Unless) {
		if looksLikeRegexp(term) || slices.ContainsFunc(strings.Fields(term), looksLikeGlob) {
			report(finding.Warning("literal_pattern", "%q looks like a pattern, but is matched as a phrase", term).
				WithHint(`a phrase knows only "one|other" and a * between words; use "patterns" for more`))
		}
	}
	for _, pattern := range m.Patterns {
		if _, err := match.Compile(pattern); err != nil {
			if invalid, ok := errors.AsType[*syntax.Error](err); ok {
				err = errors.New(invalid.Code.String())
			}
			report(finding.Error("bad_pattern", "the pattern %q is ignored: %v", pattern, err).
				WithHint(`write it in RE2 syntax, in single quotes, on a line of its own that starts with "- "`))
		} else if strings.Contains(pattern, "\b") {
			report(finding.Error("bad_pattern", `in double quotes, the \b of %q is a backspace`, pattern).
				WithHint("use single quotes"))
		}
	}
	return findings
}

// looksLikeRegexp spares the marks of ordinary terms, such as "c++", "feat(api)" and "why?".
func looksLikeRegexp(term string) bool {
	signs := []string{`\b`, `\d`, `\s`, `\w`, `\.`, ".*", ".+", "(?", ")?", "]+", "]*", "]?", "a-z", "0-9"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(term, sign) }) ||
		len(term) > 1 && (term[0] == '^' || strings.HasSuffix(term, "$")) ||
		len(term) > 2 && term[0] == '/' && strings.HasSuffix(term, "/") && strings.Contains(term, "|") ||
		strings.HasSuffix(term, "s?") && !strings.Contains(term, " ")
}

func looksLikeGlob(term string) bool {
	return strings.Count(term, "*") == 1 && len(term) > len("a*")
}
