package source

import (
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// GuardsFile holds the deny list and the hooks.
const GuardsFile = ".agentrig/guards.yml"

// ReadGuards reads one guards file. One that is missing has no entries.
func ReadGuards(p *plan.Plan, file string) (guard.Set, error) {
	text, err := p.Source(file)
	if err != nil {
		return guard.Set{}, err
	}
	return guard.Parse(file, text)
}

func (s *Set) loadGuards(p *plan.Plan) {
	file := p.AsSpelled(GuardsFile)
	guards, err := ReadGuards(p, file)
	s.report(file, err)
	s.Guards.Add(guards)
	if misnamed := p.AsSpelled(".agentrig/guards.yaml"); p.Exists(misnamed) {
		s.report(misnamed, exitcode.New("bad_name", "%s would guard nothing under this name", misnamed).
			WithHint("rename it to %s", GuardsFile))
	}
}
