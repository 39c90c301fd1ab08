package lint

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// globs reports a rule that can never load, and a glob into a folder that is
// not there. A spare extension, as in *.{ts,tsx}, harms nobody.
func (p *prober) globs(doc document) {
	rule := doc.rule
	// A bundled rule may be for code that does not exist yet.
	if rule.Activation != source.Files || install.IsTemplate(doc.path, doc.text) {
		return
	}
	patterns := slices.DeleteFunc(slices.Clone(rule.Globs), glob.Negated)
	if len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return p.matches(doc, pattern) }) {
		fix := "correct the glob, or delete the rule"
		if deeper := "**/" + patterns[0]; p.matches(doc, deeper) {
			fix = "write " + deeper + " to match in every folder"
		}
		p.add(DeadGlob, doc.path, rule.GlobsLine, fix, "%s matches no file, so the rule never loads",
			strings.Join(patterns, ", "))
		return
	}
	for _, pattern := range patterns {
		folder, rest := doublestar.SplitPattern(pattern)
		if folder != "." && strings.Contains(rest, "*") && !p.matches(doc, pattern) && !p.tree.IsDir(folder) {
			p.add(DeadGlob, doc.path, rule.GlobsLine, "correct the glob, or remove it",
				"%s matches no file: there is no folder %s", pattern, folder)
		}
	}
}

func (p *prober) matches(doc document, pattern string) bool { return p.example(doc, pattern) != "" }

// example returns a file that one of a rule's globs matches, or "".
func (p *prober) example(doc document, pattern string) string {
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	// Accounts differ on whether editors match a bare *.ts in subfolders, and on where a subfolder's globs start.
	if doc.base != "" || !strings.Contains(pattern, "/") && !strings.HasPrefix(doc.path, source.RulesDir) {
		pattern = "**/" + pattern
	}
	file, known := p.examples[pattern]
	if !known {
		alternatives, _ := glob.Expand([]string{pattern}) // too many is a fault of the rule, reported elsewhere
		for i := 0; i < len(alternatives) && file == ""; i++ {
			file = p.tree.Match(alternatives[i])
		}
		p.examples[pattern] = file
	}
	return file
}
