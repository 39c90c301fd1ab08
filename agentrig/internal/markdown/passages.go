package markdown

import (
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// selfContained is the length from which a paragraph is taken to mean the same under any heading.
const selfContained = 20

// passage is a heading, a paragraph, a list item with its children, a numbered list, or a fenced block.
type passage struct {
	text  string
	gap   string // the blank lines before it
	level int    // of a heading; 0 for anything else
	// context is the normal form of the heading above it, which is empty under the title,
	// and of the line that leads into it, such as "Never:".
	context              string
	code, item, numbered bool
}

// leadsIn reports whether the passage introduces the list or code that follows.
func (p passage) leadsIn() bool {
	return p.level == 0 && !p.code && !p.item && strings.HasSuffix(strings.TrimRight(p.text, "*_ \t\n"), ":")
}

// isPortable reports whether the passage means the same wherever it stands. A list item
// does not: "Push to main" reads one way under "Never", and another under "For a hotfix".
func (p passage) isPortable(normalized string) bool {
	return p.level > 0 || !p.code && !p.leadsIn() && len(normalized) >= selfContained && (!p.item || p.context == "")
}

// NewPassages returns the passages of text that known lacks, each under its headings and lead-in.
func NewPassages(known, text string) string {
	type placed struct{ context, normalized string }
	anywhere, inContext := map[string]bool{}, map[placed]bool{}
	for _, p := range passages(known) {
		normalized := Normalize(p.text)
		anywhere[normalized], inContext[placed{p.context, normalized}] = true, true
	}

	var out strings.Builder
	var pending []passage // headings and a lead-in that were met, but not written yet
	skipped := false
	for _, p := range passages(text) {
		normalized := Normalize(p.text)
		for len(pending) > 0 && p.closes(pending[len(pending)-1]) {
			pending = pending[:len(pending)-1]
		}
		if inContext[placed{p.context, normalized}] || p.isPortable(normalized) && anywhere[normalized] {
			if skipped = skipped || p.gap != ""; p.level > 1 || p.leadsIn() {
				pending = append(pending, p)
			}
			continue
		}
		for _, above := range pending {
			out.WriteString("\n" + above.text)
		}
		if p.gap == "" && (skipped || len(pending) > 0) {
			p.gap = "\n"
		}
		out.WriteString(p.gap + p.text)
		pending, skipped = nil, false
	}
	return strings.Trim(out.String(), "\n")
}

// closes reports whether the passage ends the reach of an earlier heading or lead-in.
func (p passage) closes(above passage) bool {
	if above.level == 0 {
		return !p.item && !p.code
	}
	return p.level > 0 && above.level >= p.level
}

func passages(text string) []passage {
	var all []passage
	var current passage
	var body strings.Builder
	flush := func() {
		if body.Len() > 0 {
			current.text = body.String()
			all = append(all, current)
			body.Reset()
		}
	}
	gap := ""
	for block := range mdfile.Blocks(text + "\n") {
		if block.Kind == mdfile.Blank {
			gap = "\n"
			continue
		}
		next := passage{gap: gap, code: block.Kind == mdfile.Code}
		if !block.Nested {
			next.level = block.Level
		}
		// What is indented belongs to the passage above, even where that is too little to nest it.
		nested := block.Text[0] == ' ' || block.Text[0] == '\t'
		if !nested && block.Text[0] != '>' { // a quote stays whole
			next.item, next.numbered = block.Item, block.Numbered
		}
		continues := gap == "" && next.code == current.code && !next.item || next.numbered && current.numbered
		if body.Len() == 0 || next.level > 0 || current.level > 0 || !nested && !continues {
			flush()
			current, gap = next, ""
		}
		body.WriteString(gap + block.Text)
		gap = ""
	}
	flush()
	return withContexts(all)
}

func withContexts(all []passage) []passage {
	section, lead := "", ""
	for i, p := range all {
		if p.level == 1 {
			section = ""
		} else if p.level > 1 {
			section = Normalize(p.text)
		}
		if !p.item && !p.code {
			lead = ""
		}
		all[i].context = section + lead
		if p.leadsIn() {
			lead = "\n" + Normalize(p.text)
		}
	}
	return all
}
