// Package install installs, updates, repairs and removes agentrig's templates.
package install

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// KnowledgeVersion is the version of the templates. Those of the npm package start with 0.
const KnowledgeVersion = "1.1.0"

// firstSlimVersion is the first whose init leaves the built-in files in the binary.
const firstSlimVersion = "1.1.0"

// basePath holds the templates that files descend from and that this agentrig does not have.
// Each is the base of a later three-way merge. Most repositories need none.
const basePath = ".agentrig/base.json"

const baseVersion = 1

// These stand in the state in place of a template's fingerprint.
const (
	unknownBase state.Fingerprint = "unknown"  // the npm package installed it
	declined    state.Fingerprint = "left-out" // the repository's own text has its topic
)

// baseFile is the format of basePath. Blocks of AGENTS.md stand under AGENTS.md#NAME.
type baseFile struct {
	Version int               `json:"version"`
	Files   map[string]string `json:"files"`
}

// install is the record of a harness, open for changes.
type install struct {
	p     *plan.Plan
	state *state.State
	// stored is the content of basePath.
	stored map[string]string
	// restored is set once fix has put a template back.
	restored bool
}

func open(p *plan.Plan) (*install, error) {
	st, err := state.Load(p)
	if err != nil {
		return nil, err
	}
	text, err := p.Text(basePath)
	if err != nil {
		return nil, err
	}
	text, _, _ = markdown.ConflictSides(text)
	var base baseFile
	if text != "" && json.Unmarshal([]byte(text), &base) != nil {
		p.Note(plan.Note{
			Path: basePath, Message: "is not valid JSON, so customised files have no base to be merged from",
		})
	}
	if base.Version > baseVersion {
		return nil, plan.NewerFormat(basePath, base.Version, baseVersion)
	}
	in := &install{p: p, state: st, stored: base.Files}
	if st.IsLegacy() {
		st.Installed = legacy.InstalledFiles(st.Installed, templatePaths())
	}
	for _, entry := range st.Installed {
		st.Templates[entry.Dest] = cmp.Or(st.Templates[entry.Dest], unknownBase)
	}
	st.Installed = nil
	for name, text := range base.Files {
		if t := (template{name, text}); !t.isSeed() || in.wasInstalled(name) {
			in.follow(t)
		}
	}
	return in, nil
}

// openInstalled is open for the commands that need a harness.
func openInstalled(p *plan.Plan) (*install, error) {
	in, err := open(p)
	if err == nil && !in.state.IsInstalled() {
		err = exitcode.New("not_installed", "no harness is installed in %s", p.Root()).
			WithHint(`install one with "agentrig init"`)
	}
	return in, err
}

// refuseNewer keeps an older agentrig from taking a harness back to its own templates.
func (in *install) refuseNewer() error {
	if semver.Compare("v"+in.state.KnowledgeVersion, "v"+KnowledgeVersion) <= 0 {
		return nil
	}
	return exitcode.New("newer_format", "the harness has templates of version %s, and this agentrig has %s",
		in.state.KnowledgeVersion, KnowledgeVersion).
		WithHint("install a newer agentrig")
}

func (in *install) wasInstalled(name string) bool { return in.state.Templates[name] != "" }

// follow records that a file or block now descends from a template.
func (in *install) follow(t template) {
	if fileOf(t.path) != t.path { // compile fills the inventory in
		t.text = markdown.RemoveBlock(t.text, compile.InventoryBlock)
	}
	in.state.Templates[t.path] = t.fingerprint()
}

// descendsFrom reports whether text is, layout aside, the template that a file or block was installed from.
func (in *install) descendsFrom(name, text string) bool {
	return in.state.Templates[name].Covers(fileOf(name), []byte(text))
}

// base returns the template that a file descends from, if it is known.
func (in *install) base(name string) (string, bool) {
	if text, ok := in.stored[name]; ok && in.state.Templates[name].Wrote([]byte(text)) {
		return text, true
	}
	return bundledText(name, in.state.Templates[name])
}

func canonicalHash(t template) string { return manifest.Name(t.text) }

func (in *install) decide(t template, choice state.Choice) {
	in.follow(t)
	decision := state.Decision{
		Dest: t.path, KnowledgeVersion: KnowledgeVersion, Decision: choice, CanonicalHash: canonicalHash(t),
	}
	if last, ok := in.lastDecision(t.path); !ok || last.Decision != choice ||
		last.CanonicalHash != decision.CanonicalHash {
		in.state.Reconciled = append(in.state.Reconciled, decision)
	}
}

func (in *install) lastDecision(name string) (state.Decision, bool) {
	for _, decision := range slices.Backward(in.state.Reconciled) {
		if decision.Dest == name {
			return decision, true
		}
	}
	return state.Decision{}, false
}

// save stages the records, in the present format.
func (in *install) save() error {
	maps.DeleteFunc(in.stored, func(name, text string) bool {
		t, isTemplate := findTemplate(name)
		_, bundled := bundledText(name, in.state.Templates[name])
		return !isTemplate || t.isSeed() || bundled || !in.state.Templates[name].Wrote([]byte(text)) || !in.p.Exists(name)
	})
	in.state.Upgrade()
	if err := in.state.Save(in.p); err != nil {
		return err
	}
	change := plan.Change{Path: basePath, Phase: plan.Record}
	if len(in.stored) == 0 {
		return in.p.Remove(change)
	}
	var data strings.Builder
	if err := output.WriteJSON(&data, baseFile{baseVersion, in.stored}); err != nil {
		return err
	}
	return in.p.WriteText(change, data.String())
}

// sameText reports whether two versions of a file differ in layout at most.
func sameText(name, a, b string) bool {
	return a == b || state.SameButForLayout(name, []byte(a), []byte(b))
}

// takeOver turns an install made by the npm package into one of ours.
func (in *install) takeOver(ctx context.Context) error {
	describe := func() legacy.Project {
		f := gatherFacts(ctx, in.p)
		return legacy.Project{
			Name: f.name, Summary: f.described(), Folders: f.folders,
			Install: f.commands.Install, Build: f.commands.Build, Test: f.commands.Test, Lint: f.commands.Lint,
		}
	}
	if err := legacy.TakeOver(ctx, in.p, describe); err != nil {
		return err
	}
	in.state.KnowledgeVersion = KnowledgeVersion
	return nil
}
