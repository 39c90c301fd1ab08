package clitest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Examples follows a tool's README and docs, each page from top to bottom.
// What happens to a block depends on its opening fence:
//
//	```sh                      it is run, and has to succeed; cd and export last
//	```yaml title="a/b.yml"    it is saved under that name; ~/ is the home folder
//	```text output             the sh block before it has to print that; see [unprinted]
//	```text                    it is an illustration, and is left alone
//
// Any other block fails the test, so no example goes untried unnoticed.
type Examples struct {
	Tool string
	// Skip names the pages that another test tries.
	Skip []string
	// Start returns the shell for a page, such as "README.md" or "docs/reference/modes.md".
	Start func(t *testing.T, page string) *Shell
	// Edits holds, for text in an sh block that cannot run here as it stands, what runs instead.
	Edits map[string]string
	// Load has to show that the tool accepts a file just saved, given its title.
	Load func(t *testing.T, shell *Shell, title string)
}

// Run follows the pages, in parallel.
func (e Examples) Run(t *testing.T) {
	t.Helper()
	var scripts strings.Builder
	for _, path := range Pages(e.Tool) {
		blocks := blocksOf(t, path)
		page, _ := filepath.Rel(filepath.Join(Root(), e.Tool), path)
		if slices.Contains(e.Skip, page) || !slices.ContainsFunc(blocks, func(b block) bool { return b.fence != "text" }) {
			continue
		}
		scripts.WriteString(strings.Join(ShellBlocks(t, path), ""))
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			e.follow(t, e.Start(t, page), blocks)
		})
	}
	for old := range e.Edits {
		if !strings.Contains(scripts.String(), old) {
			t.Errorf("no example has %q any more", old)
		}
	}
}

func (e Examples) follow(t *testing.T, shell *Shell, blocks []block) {
	t.Helper()
	var printed string
	for _, b := range blocks {
		switch title := b.title(); {
		case b.fence == "text":
		case b.fence == "text output":
			if line := unprinted(b.text, strings.ReplaceAll(printed, shell.Home, shownHome)); line != "" {
				t.Errorf("the page shows %q, but the commands printed:\n%s", line, printed)
			}
		case title != "":
			shell.Write(t, title, b.text)
			e.Load(t, shell, title)
		case b.fence == "sh":
			for old, instead := range e.Edits {
				b.text = strings.ReplaceAll(b.text, old, instead)
			}
			printed = shell.carryOn(t, b.text)
		default:
			t.Errorf("this %q block needs a title, or to be marked as output:\n%s", b.fence, b.text)
		}
	}
}

// block is a fenced block of a page.
type block struct {
	fence string // what follows the opening backquotes
	text  string
}

func (b block) title() string {
	_, quoted, _ := strings.Cut(b.fence, " title=")
	return strings.Trim(quoted, `"`)
}
