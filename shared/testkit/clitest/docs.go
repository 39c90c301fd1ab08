package clitest

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```([^`\n]*)\n(.*?)^ *```$")
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// Docs checks the root README, the glossary and the docs of app's tool: each call of
// the tool in an sh block is valid, and each relative link leads to a file or a heading.
func Docs(t *testing.T, app *cliapp.App) {
	t.Helper()
	common := []string{filepath.Join(Root(), "README.md"), filepath.Join(Root(), "shared", "GLOSSARY.md")}
	for _, path := range append(Pages(app.Name), common...) {
		for _, block := range ShellBlocks(t, path) {
			for line := range strings.SplitSeq(strings.ReplaceAll(block, "\\\n", " "), "\n") {
				checkCalls(t, app, path, line)
			}
		}
		checkLinks(t, path)
	}
}

// Pages returns the paths of a tool's README, changelog, guide and reference pages.
func Pages(tool string) []string {
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/reference/*.md"} {
		found, _ := filepath.Glob(filepath.Join(Root(), tool, pattern)) // the patterns are valid
		pages = append(pages, found...)
	}
	return pages
}

func blocksOf(t testing.TB, path string) []block {
	t.Helper()
	var blocks []block
	for _, match := range fencedBlock.FindAllStringSubmatch(readPage(t, path), -1) {
		blocks = append(blocks, block{fence: match[1], text: match[2]})
	}
	return blocks
}

// ShellBlocks returns the content of each sh block of the Markdown page at path.
func ShellBlocks(t testing.TB, path string) []string {
	t.Helper()
	var scripts []string
	for _, b := range blocksOf(t, path) {
		if b.fence == "sh" {
			scripts = append(scripts, b.text)
		}
	}
	return scripts
}

func checkLinks(t *testing.T, path string) {
	t.Helper()
	prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(readPage(t, path), ""), "")
	for _, match := range relativeLink.FindAllStringSubmatch(prose, -1) {
		file, anchor := cmp.Or(match[1], filepath.Base(path)), match[2]
		target := filepath.Join(filepath.Dir(path), file)
		if _, err := os.Stat(target); err != nil {
			t.Errorf("%s links to %s: %v", path, file, err)
		} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
			t.Errorf("%s links to #%s, which %s lacks", path, anchor, file)
		}
	}
}

// anchorsOf returns the names by which GitHub links to the headings of a page.
func anchorsOf(t *testing.T, path string) (anchors []string) {
	t.Helper()
	for _, match := range heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(readPage(t, path), ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func readPage(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
