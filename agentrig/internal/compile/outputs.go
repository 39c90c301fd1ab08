package compile

import (
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// Output is one file that agentrig wants.
type Output struct {
	Kind  Kind
	Path  string
	Agent *target.Target
	// Source is the file that people should edit.
	Source     string
	Data       []byte
	Executable bool
	// OwnerOnly is set for the copy of a private file that other users cannot read.
	OwnerOnly bool
	Status    Status
	// Present is what is there now.
	Present plan.File

	// skipped is set if only agents outside this run want the file.
	skipped bool
}

const (
	bannerStart = "<!-- Compiled by agentrig from "
	bannerEnd   = ". Edit that file. -->"
)

func banner(from string) string { return bannerStart + from + bannerEnd + "\n" }

// WithoutBanner returns the body of a compiled file without the line that names its source.
func WithoutBanner(body string) string {
	if before, rest, ok := strings.Cut(body, bannerStart); ok {
		_, after, _ := strings.Cut(rest, "-->")
		body = before + strings.TrimLeft(after, "\n")
	}
	return source.TrimBody(body)
}

// locator finds link targets in the plan.
func locator(p *plan.Plan) markdown.Locate {
	return func(name string) (string, bool) { return p.Mention(name), p.InRepository(name) }
}

// moved returns a source's text as it has to read in another file.
func (b *Build) moved(text, from, to string) string {
	return markdown.Rebase(text, path.Dir(from), path.Dir(to), locator(b.p))
}
