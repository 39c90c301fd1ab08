package source

import (
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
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

// LoadGuards reads the repository's own guards, and then those of its packs.
func LoadGuards(p *plan.Plan) (guard.Set, error) {
	var s Set
	s.loadGuards(p)
	return s.Guards, s.Err()
}

func (s *Set) loadGuards(p *plan.Plan) {
	files := []string{p.AsSpelled(GuardsFile)}
	packs, err := p.List(PacksDir)
	s.report(PacksDir, err)
	for _, pack := range packs {
		if p.Kind(PacksDir+"/"+pack) == plan.Folder {
			files = append(files, PackGuardsFile(pack))
		}
	}
	for _, file := range files {
		guards, err := ReadGuards(p, file)
		s.report(file, err)
		s.Guards.Add(guards)
	}
}
