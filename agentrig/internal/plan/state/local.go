package state

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
)

// The records of what was made from private sources are kept out of git. They
// would give away those files' names, and every other clone would drop them.
const (
	// LocalDir holds them.
	LocalDir    = ".agentrig/local"
	localPath   = LocalDir + "/state.json"
	localIgnore = LocalDir + "/.gitignore"
)

// IsLocal reports whether a key's record is kept out of git.
func (s *State) IsLocal(key string) bool { return s.local[key] }

// loadLocal adds the local records. Without readable ones, their outputs are known by their content alone.
func (s *State) loadLocal(p *plan.Plan) error {
	file, err := p.Read(localPath)
	var local State
	if err != nil || json.Unmarshal(file.Data, &local) != nil {
		return err
	}
	if local.Version > singleFile {
		return plan.NewerFormat(localPath, local.Version, singleFile)
	}
	s.local = map[string]bool{}
	for _, key := range slices.AppendSeq(slices.Clone(local.Adopted), maps.Keys(local.Outputs)) {
		s.local[key] = true
	}
	s.Adopted, s.Outputs = append(s.Adopted, local.Adopted...), union(s.Outputs, local.Outputs)
	return nil
}

// split returns the part of the state that is committed, and the part that is not.
func (s *State) split() (committed, local *State) {
	if len(s.local) == 0 {
		return s, &State{}
	}
	committed, local = new(*s), &State{Outputs: map[string]Fingerprint{}}
	committed.Adopted, committed.Outputs = nil, map[string]Fingerprint{}
	partOf := map[bool]*State{false: committed, true: local}
	for key, record := range s.Outputs {
		partOf[s.local[key]].Outputs[key] = record
	}
	for _, key := range s.Adopted {
		part := partOf[s.local[key]]
		part.Adopted = append(part.Adopted, key)
	}
	return committed, local
}

func saveLocal(p *plan.Plan, local *State) error {
	if len(local.Outputs)+len(local.Adopted) == 0 {
		return RemoveLocal(p)
	}
	data, err := local.encode()
	if err != nil {
		return err
	}
	if err := p.WriteText(plan.Change{Path: localIgnore, Cosmetic: true}, "*\n"); err != nil {
		return err
	}
	return p.WriteText(plan.Change{Path: localPath, Phase: plan.Record, Cosmetic: true}, string(data))
}

// RemoveLocal stages the removal of the records that are kept out of git.
func RemoveLocal(p *plan.Plan) error {
	for _, name := range []string{localPath, localIgnore} {
		if err := p.Remove(plan.Change{Path: name, Phase: plan.Record, Cosmetic: true}); err != nil {
			return err
		}
	}
	return nil
}
