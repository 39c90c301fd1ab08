package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// writeMarkdown writes the conclusions as a comment for a pull request.
func (x *exporter) writeMarkdown(_ context.Context, w io.Writer) error {
	e := x.experiment
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n**%s**\n", MarkdownText(cmp.Or(e.Title, e.UID)), MarkdownText(e.Result.Answer))
	if len(e.Result.Warnings) > 0 {
		b.WriteString("\n> [!WARNING]\n")
		for _, warning := range e.Result.Warnings {
			fmt.Fprintf(&b, "> - %s\n", MarkdownText(warning))
		}
	}
	for _, table := range e.Result.Tables() {
		b.WriteString(MarkdownTable(table))
	}
	fmt.Fprintf(&b,
		"\n<sub>akbench, %s: %s on %s. The unit is the task, and crashes and timeouts are failures. Inconclusive "+
			"does not mean equal.</sub>\n",
		MarkdownText(e.UID), output.Count(e.Result.Scored, "run"), output.Count(len(e.Tasks), "task"))
	_, err := io.WriteString(w, b.String())
	return err
}

// MarkdownTable returns a table under its title.
func MarkdownTable(table analysis.Table) string {
	var b strings.Builder
	writeRow := func(cells []string) {
		for _, c := range cells {
			fmt.Fprintf(&b, "| %s ", MarkdownText(c))
		}
		b.WriteString("|\n")
	}
	fmt.Fprintf(&b, "\n### %s\n\n", MarkdownText(table.Title))
	writeRow(table.Header)
	b.WriteString(strings.Repeat("|---", len(table.Header)) + "|\n")
	for _, cells := range table.Rows {
		writeRow(cells)
	}
	return b.String()
}

// MarkdownText keeps text from becoming markup, a link or a mention.
func MarkdownText(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(output.CleanLine(text), "://", ":\u200b//") {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '@' && !endsInWord(b.String()):
			b.WriteString("@\u200b")
		case strings.ContainsRune("\\`*_[]|~&#>", r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// endsInWord tells the @ of pass@3 or id@1.0 from that of a mention.
func endsInWord(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return last < utf8.RuneSelf && (unicode.IsLetter(last) || unicode.IsDigit(last))
}
