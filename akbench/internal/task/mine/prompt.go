package mine

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// A prompt states a task.
type prompt struct {
	text   string
	origin string // such as "the commit message"
	model  string // that wrote it, if one did
}

// A commit's message tells what was done, so the prompt must ask for it.
const request = "Implement the change that is described below.\n\n"

// writtenPrompt returns the first fair prompt among what people wrote: the
// linked issue, the pull request, the commit message. If none is fair, it
// returns the last, and why not.
func (m *Miner) writtenPrompt(ctx context.Context, c *candidate) (p prompt, unfair error) {
	for _, p = range append(m.forge.discussions(ctx, c.Message), prompt{text: c.Message, origin: "the commit message"}) {
		subject, body, _ := strings.Cut(m.History.clean(p.text), "\n")
		p.text = strings.TrimSpace(withoutGaps(subject) + "\n" + body)
		if unfair = c.checkFair(p.text); unfair == nil {
			break
		}
	}
	p.text = request + p.text
	return p, unfair
}

// What leads to the fix: a number of an issue or pull request, or a link into a forge.
const (
	forgeLink = `<?https?://[^\s<>()]*/(?:commits?|pulls?|pull-requests|issues|compare|merge_requests|discussions|releases|tree|blob|\+|cl)/[^\s<>()]*[^\s<>().,;:]>?`
	reference = `(?:` + forgeLink + `|(?:\b[\w.-]+/[\w.-]+|\B)#\d{1,6}\b|\bGH-\d+\b)`
	closing   = `\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)`
)

var patterns = sync.OnceValue(func() (p struct{ dropped, links, references, hashes, gaps *regexp.Regexp }) {
	pointer := `(?:` + closing +
		`|\b(?:refs?|see(?: also)?|related(?: to)?|follow[- ]?up(?: to)?|updates?|part of|issue))`
	list := reference + `(?:(?:,| and| &)? *` + reference + `)*`
	p.dropped = regexp.MustCompile(`(?im)` + strings.Join([]string{
		`<!--(?s:.*?)-->`,
		`^[ \t]*(?:[\w-]+-by|change-id|reviewed-on|git-svn-id|piperorigin-revid|differential revision|cc):.*$`,
		`^[ \t]*\(cherry picked from .*$`,
		`^[ \t]*[-*] \[[ x]\] .*$`, // a template's checklist
		`^-{5,}$`,
		`^[-* \t]*(?:` + pointer + `:? *)?` + list + `[. \t]*$`,
		` *\((?:` + pointer + `:? *)?` + list + `\)`,
		`[,;]? +` + closing + `:? *` + list + `\.?$`,
	}, "|"))
	p.links = regexp.MustCompile(`\[([^\]\n]*)\]\(` + forgeLink + `\)`)
	p.references = regexp.MustCompile(reference)
	p.hashes = regexp.MustCompile(`(?:\b[Cc]ommit )?\b[0-9a-f]{7,64}\b`)
	p.gaps = regexp.MustCompile(`[ \t]*\n(?:[ \t]*\n)+`)
	return p
})

const removed = "[removed]"

// clean takes out of a text what would lead an agent to the published fix, and what says nothing.
func (h *History) clean(text string) string {
	return clean(text, h.isCommit)
}

func clean(text string, isCommit func(hex string) bool) string {
	p := patterns()
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "")
	text = p.dropped.ReplaceAllString(p.links.ReplaceAllString(text, "$1"), "")
	text = withoutReferences(text)
	text = p.hashes.ReplaceAllStringFunc(text, func(hex string) string {
		if len(hex) == 40 || strings.Contains(hex, " ") || isCommit(hex) {
			return removed
		}
		return hex
	})
	text = strings.TrimSpace(p.gaps.ReplaceAllString(text, "\n\n"))
	if i := strings.LastIndex(text, "\n\n"); i > 0 && strings.HasSuffix(text, ":") &&
		!strings.Contains(text[i+2:], "\n") {
		return text[:i] // the heading of a list of links
	}
	return text
}

// subjectGap matches the marks of what was removed from a subject, with the words and signs that only led to them.
var subjectGap = sync.OnceValue(func() *regexp.Regexp {
	marks := regexp.QuoteMeta(removed) + `(?:(?:,| and| &)? *` + regexp.QuoteMeta(removed) + `)*`
	lead := `(?:\b(?:issues?|bug|pr|pull request|commit|see|refs?|in|from|for|of|by|to|on|per|since|after|with|as) +)*`
	return regexp.MustCompile(`(?i) *[(\[][^()\[\]]*` + marks + `[^()\[\]]*[)\]]|[ ,;-]*` + lead + marks + `(?:'s)?`)
})

// withoutGaps makes a cleaned subject read as if it had never held a reference.
func withoutGaps(subject string) string {
	if !strings.Contains(subject, removed) {
		return subject
	}
	return strings.Trim(subjectGap().ReplaceAllString(subject, ""), " :,;-")
}

// title is the commit's subject, or the prompt's first line if the subject was little more than a reference.
func (h *History) title(subject string, p prompt) string {
	title := withoutGaps(h.clean(subject))
	if informativeWords(title) == 0 {
		first, _, _ := strings.Cut(strings.TrimPrefix(p.text, request), "\n")
		title = cmp.Or(withoutGaps(strings.TrimLeft(first, "# ")), title)
	}
	return output.Clip(title, 120)
}

func withoutReferences(text string) string {
	var out strings.Builder
	for block := range mdfile.Blocks(text) {
		for span := range block.Spans() {
			references := patterns().references
			if span.Kind == mdfile.Code { // There, #333 is more likely a colour.
				references = forgeLinks()
			}
			out.WriteString(references.ReplaceAllString(span.Text, removed))
		}
	}
	return out.String()
}

var forgeLinks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(forgeLink) })
