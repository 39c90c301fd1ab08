// Package install installs, updates, repairs and removes agentrig's templates.
package install

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/semver"

	"github.com/rigkit-dev/rigkit/agentrig/internal/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// KnowledgeVersion is the version of the templates. Those of the npm package start with 0.
const KnowledgeVersion = "1.0.0"

// basePath holds each template as it was installed: the base of a later three-way merge.
const basePath = ".agentrig/base.json"

const baseVersion = 1

// The templates stand at the paths where they are installed. A name ending
// in .tmpl, which hides a file from the Go tools, loses that ending.
//
//go:embed all:templates
var embedded embed.FS

// Templates returns the files of the harness.
func Templates() fs.FS {
	files, _ := fs.Sub(embedded, "templates") // the name is valid
	return files
}

// template is one file of the harness.
type template struct{ path, text string }

// isSeed reports whether the template only gives the user's own file a start.
func (t template) isSeed() bool { return t.path == source.ServersFile || t.path == source.ConfigFile }

func (t template) change(reason string) plan.Change {
	return plan.Change{Path: t.path, Executable: path.Ext(t.path) == ".sh", Reason: reason}
}

var templates = sync.OnceValue(func() (all []template) {
	files := Templates()
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error { // embedded files cannot fail
		if !entry.IsDir() {
			data, _ := fs.ReadFile(files, name)
			all = append(all, template{strings.TrimSuffix(name, ".tmpl"), string(data)})
		}
		return nil
	})
	return all
})

func templatePaths() []string {
	var paths []string
	for _, t := range templates() {
		paths = append(paths, t.path)
	}
	return paths
}

func findTemplate(name string) (template, bool) {
	at := slices.IndexFunc(templates(), func(t template) bool { return t.path == name })
	if at < 0 {
		return template{}, false
	}
	return templates()[at], true
}

// IsTemplate reports whether text is, layout aside, the template of the named file.
func IsTemplate(name, text string) bool {
	t, ok := findTemplate(name)
	return ok && sameText(name, text, t.text)
}

// baseFile is the format of basePath. Blocks of AGENTS.md stand under AGENTS.md#NAME.
type baseFile struct {
	Version int               `json:"version"`
	Files   map[string]string `json:"files"`
}

// install is the record of a harness, open for changes.
type install struct {
	p     *plan.Plan
	state *state.State
	base  map[string]string
	now   string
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
	if base.Files == nil {
		base.Files = map[string]string{}
	}
	return &install{p: p, state: st, base: base.Files, now: state.Timestamp(time.Now())}, nil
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

func (in *install) wasInstalled(name string) bool {
	return slices.ContainsFunc(in.state.Installed, func(entry state.Installed) bool { return entry.Dest == name })
}

// follow records that a file now descends from the present template.
func (in *install) follow(t template) {
	if base, ok := in.base[t.path]; ok && base == t.text && in.wasInstalled(t.path) {
		return
	}
	in.base[t.path] = t.text
	in.state.Installed = append(in.state.Installed,
		state.Installed{Dest: t.path, KnowledgeVersion: KnowledgeVersion, InstalledAt: in.now})
}

func canonicalHash(t template) string { return manifest.Name(t.text) }

func (in *install) decide(t template, choice state.Choice) {
	in.follow(t)
	decision := state.Decision{
		Dest: t.path, KnowledgeVersion: KnowledgeVersion, Decision: choice, CanonicalHash: canonicalHash(t),
		DecidedAt: in.now,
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

// save stages the records.
func (in *install) save() error {
	var data strings.Builder
	if err := output.WriteJSON(&data, baseFile{baseVersion, in.base}); err != nil {
		return err
	}
	if err := in.p.WriteText(plan.Change{Path: basePath, Phase: plan.Record}, data.String()); err != nil {
		return err
	}
	in.state.Upgrade()
	return in.state.Save(in.p)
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
			Name: f.name, Summary: f.summary, Folders: f.folders,
			Install: f.commands.Install, Build: f.commands.Build, Test: f.commands.Test, Lint: f.commands.Lint,
		}
	}
	if err := legacy.TakeOver(ctx, in.p, describe); err != nil {
		return err
	}
	in.state.Installed = legacy.InstalledFiles(in.state.Installed, templatePaths())
	in.state.KnowledgeVersion = KnowledgeVersion
	return nil
}
