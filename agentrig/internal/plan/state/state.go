// Package state reads and stages .agentrig/state.json and .agentrig/records, the
// committed record of what agentrig installed and wrote.
package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
)

// Path is where the state is kept.
const Path = ".agentrig/state.json"

// The versions of the format. The npm package's files have none.
const (
	// singleFile has all the records in state.json. It is read and written until [State.Upgrade].
	singleFile = 1
	version    = 2
)

// The keys of the records that are not outputs start with one of these, as no path from the root does.
const (
	adoptedKey  = "/adopted/"
	templateKey = "/template/"
)

// State is the content of state.json and of the records. Two branches that change one field of state.json
// conflict, so all that comes with everyday work belongs in Adopted, Outputs or Templates.
type State struct {
	// Reconciled comes first, so that a branch which adds it touches no line beside one that an update changes.
	Reconciled       []Decision  `json:"reconciled,omitempty"`
	Version          int         `json:"version"`
	AgentrigVersion  string      `json:"agentrigVersion,omitempty"`
	KnowledgeVersion string      `json:"knowledgeVersion,omitempty"`
	Provider         string      `json:"provider,omitempty"`
	Model            string      `json:"model,omitempty"`
	CreatedAt        string      `json:"createdAt,omitempty"`
	UpdatedAt        string      `json:"updatedAt,omitempty"`
	Installed        []Installed `json:"installed,omitempty"`
	// Adopted lists the outputs and always-on rules that were the user's own before import. Uninstall leaves them in
	// force.
	Adopted []string `json:"adopted,omitempty"`
	// Outputs is keyed by path, or by PATH#PART for a block or a server in a shared file.
	Outputs map[string]Fingerprint `json:"outputs,omitempty"`
	// Templates holds, by path, the template that each installed file descends from. It takes the place of Installed.
	Templates map[string]Fingerprint `json:"-"`

	// Damaged is set when the file had merge conflicts or could not be read.
	Damaged bool `json:"-"`
	// unreadable is set when nothing could be recovered.
	unreadable bool
	// local holds the keys of Outputs and Adopted that are stored in localPath.
	local map[string]bool
}

// Installed is a template that was installed, in the single file. The npm package also lists folders.
type Installed struct {
	ID               string `json:"id,omitempty"`
	Dest             string `json:"dest"`
	KnowledgeVersion string `json:"knowledgeVersion"`
	InstalledAt      string `json:"installedAt"`
}

// Choice is how a file and its newer template were reconciled.
type Choice string

// The choices.
const (
	KeptLocal Choice = "kept-local"
	Merged    Choice = "merged"
	Overwrote Choice = "overwrote"
)

// Decision records a Choice, which holds for as long as the template has CanonicalHash.
type Decision struct {
	Dest             string `json:"dest"`
	KnowledgeVersion string `json:"knowledgeVersion"`
	Decision         Choice `json:"decision"`
	CanonicalHash    string `json:"canonicalHash"`
	DecidedAt        string `json:"decidedAt,omitempty"`
}

// Timestamp spells a time as every file that agentrig stores does.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Load reads the state, which is empty if there is none. Of a file with merge
// conflicts it takes both sides; of one that is not JSON, nothing.
func Load(p *plan.Plan) (*State, error) {
	file, err := p.Read(Path)
	if err != nil {
		return nil, err
	}
	loaded := &State{}
	if file.Exists && json.Unmarshal(file.Data, loaded) != nil {
		text, _ := p.Text(Path) // what is not text is as unreadable as what is not JSON
		loaded = salvage(text)
	}
	if loaded.Version > version {
		return nil, plan.NewerFormat(Path, loaded.Version, version)
	}
	if !file.Exists || loaded.unreadable {
		loaded.Version = version
	}
	if err := loaded.loadRecords(p); err != nil {
		return nil, err
	}
	if loaded.unreadable {
		p.Note(plan.Note{
			Path:    Path,
			Message: `is not valid JSON, so it is started afresh; "agentrig init --skip-agent" records the installed files again`,
		})
	}
	return loaded, loaded.loadLocal(p)
}

// loadRecords adds the records to any that state.json has, as it may after a merge with a branch from before Upgrade.
func (s *State) loadRecords(p *plan.Plan) error {
	files, err := loadRecordFiles(p)
	outputs := inForce(files)
	s.Templates = map[string]Fingerprint{}
	for key, value := range outputs {
		if name, ok := strings.CutPrefix(key, adoptedKey); ok {
			s.Adopted = append(s.Adopted, name)
			delete(outputs, key)
		} else if name, ok := strings.CutPrefix(key, templateKey); ok {
			s.Templates[name] = value
			delete(outputs, key)
		}
	}
	slices.Sort(s.Adopted)
	s.Outputs = union(outputs, s.Outputs)
	return err
}

func (s *State) records() records {
	all := union(s.Outputs, nil)
	for _, name := range s.Adopted {
		all[adoptedKey+name] = "yes"
	}
	for name, template := range s.Templates {
		all[templateKey+name] = template
	}
	return all
}

// Upgrade has the state saved in the present format, which earlier releases cannot read.
func (s *State) Upgrade() { s.Version = version }

func salvage(text string) *State {
	ourText, theirText, conflicted := markdown.ConflictSides(text)
	var ours, theirs State
	oursErr, theirsErr := json.Unmarshal([]byte(ourText), &ours), json.Unmarshal([]byte(theirText), &theirs)
	ours.unreadable = oursErr != nil && theirsErr != nil
	ours.Damaged = conflicted || ours.unreadable
	if oursErr != nil {
		theirs.Damaged, theirs.unreadable = ours.Damaged, ours.unreadable
		return &theirs
	}
	ours.Version = max(ours.Version, theirs.Version)
	ours.KnowledgeVersion = cmp.Or(ours.KnowledgeVersion, theirs.KnowledgeVersion)
	ours.Installed = append(theirs.Installed, ours.Installed...)
	ours.Reconciled = append(theirs.Reconciled, ours.Reconciled...)
	ours.Adopted = append(ours.Adopted, theirs.Adopted...)
	ours.Outputs = union(ours.Outputs, theirs.Outputs)
	return &ours
}

func union(a, b map[string]Fingerprint) map[string]Fingerprint {
	both := make(map[string]Fingerprint, max(len(a), len(b)))
	maps.Copy(both, a)
	for key, fingerprint := range b {
		if earlier, ok := both[key]; ok {
			fingerprint = earlier.Or(fingerprint)
		}
		both[key] = fingerprint
	}
	return both
}

// IsInstalled reports whether init has run, as opposed to compile alone.
func (s *State) IsInstalled() bool { return s.KnowledgeVersion != "" }

// IsLegacy reports whether the npm package made the install, and update has not taken it over yet.
func (s *State) IsLegacy() bool { return strings.HasPrefix(s.KnowledgeVersion, "0.") }

// Save stages the state.
func (s *State) Save(p *plan.Plan) error { return s.save(p, false) }

// SaveOutputs stages the state with new outputs, of which the local ones stay out of git. That alone is no drift.
func (s *State) SaveOutputs(p *plan.Plan, outputs map[string]Fingerprint, local map[string]bool) error {
	if !s.Damaged && !p.IsStaged(Path) && maps.Equal(s.Outputs, outputs) && maps.Equal(s.local, local) {
		return nil
	}
	s.Outputs, s.local = outputs, local
	return s.save(p, !s.Damaged)
}

func (s *State) save(p *plan.Plan, cosmetic bool) error {
	committed, local := s.split()
	if err := saveLocal(p, local); err != nil {
		return err
	}
	if committed.Version == version {
		if err := saveRecords(p, committed.records(), cosmetic); err != nil {
			return err
		}
		committed = committed.withoutRecords()
	}
	data, err := committed.encode()
	if err != nil {
		return err
	}
	change := plan.Change{Path: Path, Phase: plan.Record, Cosmetic: cosmetic}
	if s.unreadable {
		change.Keep = plan.Archived
	}
	return p.WriteText(change, string(data))
}

// withoutRecords returns what state.json holds beside the records. It has no time that a later run would change.
func (s *State) withoutRecords() *State {
	rest := new(*s)
	rest.Adopted, rest.Outputs, rest.AgentrigVersion, rest.UpdatedAt = nil, nil, "", ""
	return rest
}

// Remove stages the removal of the state.
func Remove(p *plan.Plan) error {
	if err := errors.Join(saveRecords(p, nil, false), RemoveLocal(p)); err != nil {
		return err
	}
	return p.Remove(plan.Change{Path: Path, Phase: plan.Record})
}

func (s *State) encode() ([]byte, error) {
	s.Version = max(s.Version, singleFile)
	s.Installed = lastOfEach(s.Installed, func(i Installed) string { return i.Dest })
	s.Reconciled = lastOfEach(s.Reconciled, func(d Decision) string { return d.Dest })
	s.Adopted = lastOfEach(s.Adopted, func(key string) string { return key })
	data, err := json.MarshalIndent(s, "", "  ")
	return append(data, '\n'), err
}

// lastOfEach keeps the last item for each key, sorted by key.
func lastOfEach[T any](items []T, key func(T) string) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	slices.SortStableFunc(items, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	return slices.CompactFunc(items, func(a, b T) bool { return key(a) == key(b) })
}
