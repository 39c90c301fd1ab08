package install

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// Both go into every prompt, so both are kept short.
const (
	maxSummaryBytes = 160
	maxFolderBytes  = 50
)

var inlineLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([^\]]*)\](\([^)]*\)|\[[^\]]*\])`) })

const stackLabel = "Stack: "

// salesTalk matches the words of a slogan, a greeting or a project generator, none of which help an agent.
var salesTalk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)[!?\p{So}]|:\w+:|https?://|\b(you|your|we|our|welcome|best|ultimate|powerful|blazing\w*|` +
			`lightning|fastest|easiest|beautiful\w*|amazing|awesome|effortless\w*|seamless\w*|supercharg\w+|delightful|` +
			`revolution\w+|next[- ]gen\w*|cutting[- ]edge|world[- ]class|state[- ]of[- ]the[- ]art|all[- ]in[- ]one|unleash|` +
			`unlock|empower\w*|magic\w*|loved|trusted|leading|sponsor\w*|discord|bootstrapped|add a description)\b|#1\b`)
})

// factual returns the first whole sentences of a description, or nothing if they sell more than they tell.
func factual(description string) string {
	const fewestWords = 4
	if text := shorten(description); len(strings.Fields(text)) >= fewestWords && !salesTalk().MatchString(text) {
		return text
	}
	return ""
}

// summarize says in a sentence or two what the repository is, in its own words if it has any.
// It quotes no file that git ignores.
func summarize(ctx context.Context, p *plan.Plan, stacks []toolchain.Stack) string {
	const readme = "README.md"
	files := []string{readme}
	for _, stack := range stacks {
		if stack.Description != "" {
			files = append(files, stack.Manifest)
		}
	}
	ignored := p.Ignored(ctx, files)
	var names []string
	summary := ""
	for _, stack := range stacks {
		names = append(names, stack.Name)
		if summary == "" && !ignored[stack.Manifest] {
			summary = factual(stack.Description)
		}
	}
	if summary == "" && !ignored[readme] {
		summary = factual(firstParagraph(p.Project().Read(readme)))
	}
	if len(names) > 0 {
		summary = strings.TrimSpace(summary + " " + stackLabel + strings.Join(names, ", ") + ".")
	}
	return summary
}

// firstParagraph returns the first prose of a README, passing over titles, badges and HTML.
func firstParagraph(readme string) string {
	const fewestWords = 4
	for block := range mdfile.Blocks(readme) {
		if block.Kind != mdfile.Prose || block.Nested {
			continue
		}
		plain := strings.Trim(inlineLink().ReplaceAllString(block.Text, "$1"), "\n*`")
		if len(strings.Fields(plain)) >= fewestWords && unicode.IsLetter([]rune(plain)[0]) &&
			!strings.ContainsAny(plain, "<|@{!") {
			return strings.NewReplacer("*", "", "`", "").Replace(plain)
		}
	}
	return ""
}

func shorten(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxSummaryBytes {
		text = strings.ToValidUTF8(text[:maxSummaryBytes], "")
		if end := strings.LastIndex(text, ". "); end > 0 {
			return text[:end+1]
		}
		return ""
	}
	if text = strings.TrimRight(text, ".:"); text != "" {
		text += "."
	}
	return text
}

// topFolders returns the first top-level folders that hold the project's own files, and whether there are more.
func topFolders(ctx context.Context, p *plan.Plan) (folders []string, more bool) {
	names, _ := p.List(".") // a root that cannot be listed has failed long before
	names = slices.DeleteFunc(names, func(name string) bool {
		return name[0] == '.' || name == "node_modules" || name == "vendor" || p.Kind(name) != plan.Folder ||
			strings.ContainsAny(name, "`\n")
	})
	ignored := p.Ignored(ctx, names)
	size := 0
	for _, name := range names {
		if ignored[name] {
			continue
		}
		if size += len(name) + len("`/`, "); size > maxFolderBytes {
			return folders, true
		}
		folders = append(folders, name)
	}
	return folders, false
}
