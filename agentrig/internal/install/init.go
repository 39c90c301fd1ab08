package install

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/importer"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// InitOptions are the choices for one init.
type InitOptions struct {
	// Force replaces existing files by the templates, after a backup.
	Force bool
	// Targets names the agents to write for, and is saved in the configuration.
	Targets []string
}

// InitResult is what init did besides its changes.
type InitResult struct {
	Imported []importer.Item
	// Preserved lists the harness files that were there already and keep their content.
	Preserved []string
	Build     *compile.Build
}

// Init stages an install: it imports the agents' existing files, adds each
// template that is missing, and compiles.
func Init(ctx context.Context, p *plan.Plan, options InitOptions) (*InitResult, error) {
	result, adoption := &InitResult{}, importer.BeginAdoption(p)
	for _, name := range installedPaths() {
		if p.Exists(name) && !options.Force {
			result.Preserved = append(result.Preserved, name)
		}
	}
	var err error
	if result.Imported, err = importExisting(ctx, p, options); err != nil {
		return nil, err
	}
	in, err := open(p) // the import has changed the state
	if err != nil {
		return nil, err
	}
	text, err := p.Text(source.InstructionsFile)
	if err != nil {
		return nil, err
	}
	own := in.readOwnText(ctx, text)
	if err := in.addMissing(ctx, text, own); err != nil {
		return nil, err
	}
	in.state.KnowledgeVersion = cmp.Or(in.state.KnowledgeVersion, KnowledgeVersion) // only update moves it on
	if err := in.save(); err != nil {
		return nil, err
	}
	adoption.Sparing = own.isEstablished()
	if err := adoption.SaveAgents(ctx, p, result.Imported); err != nil {
		return nil, err
	}
	result.Build, err = compile.Stage(ctx, p, compile.Options{Force: options.Force})
	if err != nil {
		return nil, err
	}
	noteIgnored(ctx, p)
	return result, importer.RecordOrigin(ctx, p, result.Imported)
}

// addMissing adds the blocks and the templates that are not built in, but none whose topic the repository has.
func (in *install) addMissing(ctx context.Context, text string, own ownText) error {
	if err := in.addInstructions(ctx, text, own); err != nil {
		return err
	}
	for _, t := range templates() {
		switch exists := in.p.Exists(t.path); {
		case !exists && t.isBuiltIn():
		case !exists && own.outgrows(t.path) && !in.wasInstalled(t.path):
			in.state.Templates[t.path] = declined
			in.p.Note(plan.Note{Path: source.InstructionsFile, Message: "the repository has guidance of its own, " +
				`so most starters are left out; "agentrig eject" lists them`})
		case !exists && in.state.Templates[t.path] == declined && own.outgrows(t.path):
		case !exists && own.covers(t.path):
			in.decline(t.path)
		default:
			if err := in.add(t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *install) decline(key string) {
	if in.state.Templates[key] != declined {
		in.p.Note(plan.Note{Path: key, Message: "left out, because your own instructions have the topic"})
	}
	in.state.Templates[key] = declined
}

// noteIgnored names the new files of the harness that a commit would leave out. People ignore .mcp.json on purpose.
func noteIgnored(ctx context.Context, p *plan.Plan) {
	staged := slices.DeleteFunc(append([]string{state.Path, basePath}, installedPaths()...), func(name string) bool {
		return !p.IsStaged(name)
	})
	ignored := p.Ignored(ctx, staged)
	for _, name := range staged {
		if ignored[name] && name != source.ServersFile {
			p.Note(plan.Note{
				Path:    name,
				Message: `git ignores this, and a clone needs it; change .gitignore, or commit it with "git add -f"`,
			})
		}
	}
}

func installedPaths() []string { return append([]string{source.InstructionsFile}, templatePaths()...) }

// importExisting imports what is there. Forced, it backs up edits to the npm package's outputs instead.
func importExisting(ctx context.Context, p *plan.Plan, options InitOptions) ([]importer.Item, error) {
	if options.Force {
		if err := legacy.RetireOutputs(p, true); err != nil {
			return nil, err
		}
	}
	edits, err := importer.StageLegacyEdits(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := prepare(ctx, p, options); err != nil {
		return nil, err
	}
	items, err := importer.Stage(ctx, p, importer.Options{LeaveGuards: !p.Exists(p.AsSpelled(source.GuardsFile))})
	return append(edits, items...), err
}

// prepare does what has to come before the import.
func prepare(ctx context.Context, p *plan.Plan, options InitOptions) error {
	in, err := open(p)
	if err != nil {
		return err
	}
	if err := in.refuseNewer(); err != nil {
		return err
	}
	if in.state.IsLegacy() {
		if err := in.takeOver(ctx); err != nil {
			return err
		}
		if err := in.save(); err != nil {
			return err
		}
	}
	if options.Force {
		if err := in.reset(ctx); err != nil {
			return err
		}
	}
	return saveTargets(p, options.Targets)
}

// reset stages the templates over the files that differ from them.
func (in *install) reset(ctx context.Context) error {
	// The compiled blocks stay, so that an AGENTS.md that nobody edited needs no backup.
	present, _ := in.p.Text(source.InstructionsFile) // what is not text is replaced whole
	fresh := template{source.InstructionsFile, in.freshInstructions(ctx, present)}
	for _, t := range append([]template{fresh}, templates()...) {
		if text, err := in.p.Text(t.path); !in.p.Exists(t.path) || err == nil && sameText(t.path, text, t.text) ||
			t.isSeed() && in.isUntouched(t.path) {
			continue
		}
		change := t.change("replaced by the template")
		change.Keep = plan.Beside
		if err := in.p.WriteText(change, t.text); err != nil {
			return err
		}
	}
	if !in.p.IsStaged(source.InstructionsFile) {
		return nil
	}
	return in.save()
}

// add installs a template if its place is free.
func (in *install) add(t template) error {
	if _, err := in.p.Resolve(t.path); errors.Is(err, plan.ErrOutside) {
		in.p.Note(plan.Note{Path: t.path, Message: "not installed, because a link leads outside the repository"})
		return nil
	}
	if in.p.AsSpelled(t.path) != t.path {
		return nil // the template would hide the user's file
	}
	if !in.p.Exists(t.path) {
		in.follow(t)
		return in.p.WriteText(t.change(""), t.text)
	}
	// A seed that equals the template may be the user's own. What is not text is not the template.
	if text, _ := in.p.Text(t.path); sameText(t.path, text, t.text) && (!t.isSeed() || in.wasInstalled(t.path)) {
		in.follow(t)
	}
	return nil
}

// saveTargets writes the agents into the configuration, keeping the rest of it.
func saveTargets(p *plan.Plan, names []string) error {
	agents, err := target.Named(names)
	if err != nil || len(agents) == 0 {
		return err
	}
	text, err := p.Text(p.AsSpelled(source.ConfigFile))
	if err != nil {
		return err
	}
	if t, _ := findTemplate(source.ConfigFile); text == "" {
		text = t.text
	}
	return source.StageSetting(p, text, "targets", target.IDs(agents))
}
