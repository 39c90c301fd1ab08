package install

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Outcome is what update did with one file.
type Outcome string

// The outcomes. After the last two, the file still has to be reconciled.
const (
	Current    Outcome = "current"
	Added      Outcome = "added"
	Refreshed  Outcome = "refreshed"
	Merged     Outcome = "merged"
	Retired    Outcome = "retired"    // its template is gone, and nobody had changed it
	BuiltIn    Outcome = "built-in"   // nobody had changed it, and the binary has it
	Deleted    Outcome = "deleted"    // by the user, and it stays so
	Customised Outcome = "customised" // and its template has not changed since
	Conflict   Outcome = "conflict"
	NoBase     Outcome = "no-base"
)

// File is one harness file after an update. Base is empty if there is none.
type File struct {
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`

	Base     string `json:"-"`
	Local    string `json:"-"`
	Template string `json:"-"`
}

// IsOpen reports whether the file and its template have yet to be reconciled.
func (f File) IsOpen() bool { return f.Outcome == Conflict || f.Outcome == NoBase }

// UpdateOptions are the choices for one update.
type UpdateOptions struct {
	// AutoFix repairs what would fail validation.
	AutoFix bool
	// KeepLocal and TakeTemplate are globs of the files to settle one way or the other.
	KeepLocal, TakeTemplate []string
}

// UpdateResult is what update did besides its changes.
type UpdateResult struct {
	// Files lists every file that is not Current.
	Files   []File
	Repairs Repairs
}

// Update stages the move to this agentrig's templates, validates the result and compiles it.
func Update(ctx context.Context, p *plan.Plan, options UpdateOptions) (*UpdateResult, error) {
	in, err := openInstalled(p)
	if err != nil && in != nil && p.Exists(state.Path) && !in.state.Damaged {
		return &UpdateResult{}, in.upgradeState(ctx)
	} else if err != nil {
		return nil, err
	}
	if err := errors.Join(in.refuseNewer(),
		checkPatterns(slices.Concat(options.KeepLocal, options.TakeTemplate))); err != nil {
		return nil, err
	}
	if in.state.IsLegacy() {
		if err := legacy.RetireOutputs(p, false); err != nil {
			return nil, err
		}
		if err := in.takeOver(ctx); err != nil {
			return nil, err
		}
	}
	result := &UpdateResult{}
	if result.Files, err = in.updateAll(ctx, options); err != nil {
		return nil, err
	}
	if options.AutoFix {
		if result.Repairs, err = in.repair(); err != nil {
			return nil, err
		}
	}
	if err := Validate(p).Err(); err != nil {
		return nil, err
	}
	in.state.KnowledgeVersion = KnowledgeVersion
	if err := in.save(); err != nil {
		return nil, err
	}
	_, err = compile.Stage(ctx, p, compile.Options{})
	return result, err
}

// upgradeState is all that there is to update where import or compile has run without init.
func (in *install) upgradeState(ctx context.Context) error {
	if err := in.save(); err != nil {
		return err
	}
	_, err := compile.Stage(ctx, in.p, compile.Options{})
	return err
}

func checkPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(templates(), func(t template) bool { return glob.Match([]string{pattern}, t.path) }) {
			return exitcode.Usage("%s matches no file of the harness", pattern).
				WithHint(`"agentrig update --diff" lists those that differ from their templates`)
		}
	}
	return nil
}

func (in *install) updateAll(ctx context.Context, options UpdateOptions) ([]File, error) {
	var files []File
	if semver.Compare("v"+in.state.KnowledgeVersion, "v"+firstSlimVersion) < 0 {
		var err error
		if files, err = in.slim(); err != nil {
			return nil, err
		}
	}
	for _, t := range templates() {
		if _, err := in.p.Resolve(t.path); errors.Is(err, plan.ErrOutside) {
			continue
		}
		file := File{Path: t.path, Template: t.text}
		file.Base, _ = in.base(t.path)
		var err error
		if file.Outcome, err = in.update(ctx, t, options); err != nil {
			return nil, err
		}
		if file.Outcome != Current {
			file.Local, _ = in.p.Text(t.path) // validation reports what is not text
			files = append(files, file)
		}
	}
	retired, err := in.retire()
	return append(files, retired...), err
}

func (in *install) update(ctx context.Context, t template, options UpdateOptions) (Outcome, error) {
	local, err := in.p.Text(t.path)
	isText := err == nil
	base, hasBase := in.base(t.path)
	take := glob.Match(options.TakeTemplate, t.path) && (!t.isSeed() || slices.Contains(options.TakeTemplate, t.path))
	switch {
	case !in.p.Exists(t.path) && (t.isBuiltIn() || in.state.Templates[t.path] == declined) && !take:
		return Current, nil
	case !in.p.Exists(t.path) && (in.wasInstalled(t.path) || t.isSeed()) && !take:
		return Deleted, nil
	case !in.p.Exists(t.path):
		return Added, in.add(t)
	case sameText(t.path, local, t.text):
		return Current, in.add(t)
	case t.isSeed() && in.isUntouched(t.path) && !take:
		return Current, nil
	case isText && in.descendsFrom(t.path, local):
		in.follow(t)
		return Refreshed, in.p.WriteText(t.change("new template"), t.text)
	case take:
		in.decide(t, state.Overwrote)
		change := t.change("replaced by the template")
		change.Keep = plan.Beside
		return Refreshed, in.p.WriteText(change, t.text)
	case glob.Match(options.KeepLocal, t.path):
		in.decide(t, state.KeptLocal)
		return Customised, nil
	case t.isSeed() || hasBase && base == t.text || in.isSettled(t):
		return Customised, nil
	case !hasBase || !isText:
		return NoBase, nil
	}
	merged, clean, err := markdown.Merge(ctx, base, local, t.text)
	if err != nil || !clean || IsBroken(t.path, merged) && !IsBroken(t.path, local) {
		return Conflict, err
	}
	in.decide(t, state.Merged)
	return Merged, in.p.WriteText(t.change("your edits merged with the new template"), merged)
}

// isSettled reports whether the user chose their own version over this very template.
func (in *install) isSettled(t template) bool {
	decision, ok := in.lastDecision(t.path)
	return ok && decision.Decision == state.KeptLocal && decision.CanonicalHash == canonicalHash(t)
}

// IsBroken reports whether a file is YAML or JSON that does not parse.
func IsBroken(name, text string) bool {
	if path.Ext(name) == ".json" {
		_, err := safefile.ParseJSON([]byte(text))
		return err != nil
	}
	if !yamlfile.HasExtension(name) {
		return false
	}
	_, err := yamlfile.Parse(name, text)
	return err != nil
}

// retire removes the untouched files whose templates are gone.
func (in *install) retire() ([]File, error) {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(in.state.Templates)) {
		if _, exists := findTemplate(name); exists || !isHarnessPath(name) {
			continue
		}
		if in.isUntouched(name) {
			files = append(files, File{Path: name, Outcome: Retired})
			if err := in.p.Remove(plan.Change{Path: name, Reason: "no longer part of the harness"}); err != nil {
				return nil, err
			}
		}
		delete(in.state.Templates, name)
	}
	return files, nil
}

// isHarnessPath keeps a wrong line in the records from ever removing one of the project's files.
func isHarnessPath(name string) bool {
	_, isTemplate := findTemplate(name)
	return isTemplate ||
		fs.ValidPath(name) && (strings.HasPrefix(name, ".agentrig/") || strings.HasPrefix(name, ".agents/"))
}

// isUntouched reports whether a file is one that agentrig installed and nobody changed.
func (in *install) isUntouched(name string) bool {
	text, err := in.p.Text(name)
	return err == nil && in.p.Exists(name) && !in.p.IsLink(name) && in.descendsFrom(name, text)
}

// Decide records how files were reconciled with their templates, so that update leaves
// them alone until a template changes again. Their new content, if any, is staged by the caller.
func Decide(p *plan.Plan, choices map[string]state.Choice) error {
	in, err := openInstalled(p)
	if err != nil {
		return err
	}
	for _, t := range templates() {
		if choice, ok := choices[t.path]; ok {
			in.decide(t, choice)
		}
	}
	return in.save()
}
