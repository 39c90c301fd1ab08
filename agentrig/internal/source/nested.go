package source

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
)

func (s *Set) loadNested(ctx context.Context, p *plan.Plan) {
	files := p.FindNested([]string{InstructionsFile}, s.Config.Ignore)
	ignored := p.Ignored(ctx, files)
	for _, file := range p.Staged() {
		if strings.HasSuffix(file, "/"+InstructionsFile) && file[0] != '.' {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	root, _ := p.Resolve(InstructionsFile) // Load has reported any error
	for _, file := range slices.Compact(files) {
		resolved, err := p.Resolve(file)
		removed := !p.Exists(file) && !p.IsLink(file)
		if ignored[file] || resolved == root || errors.Is(err, plan.ErrOutside) || removed ||
			p.Kind(file) == plan.Folder {
			continue
		}
		if text, err := p.Source(file); !s.report(file, err) && TrimBody(text) != "" {
			s.Nested = append(s.Nested, Rule{Path: file, Name: path.Dir(file), Activation: Always, Body: TrimBody(text)})
		}
	}
}
