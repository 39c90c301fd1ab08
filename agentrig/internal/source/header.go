package source

import (
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// SplitHeader parts a text into its front matter, with the delimiters, and the rest.
func SplitHeader(text string) (header, body string) {
	doc, _ := frontmatter.Parse(text) // an unclosed header counts as text
	return strings.TrimSuffix(text, doc.Body), doc.Body
}
