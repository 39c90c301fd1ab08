package importer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// RestoreOrigin stages an uninstall, and then each recorded file as it was.
// One that has changed since is not put back.
func RestoreOrigin(ctx context.Context, p *plan.Plan, uninstall func() error) error {
	r, err := loadOrigins(ctx, p)
	if err != nil {
		return err
	}
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	if r.Files == nil && len(st.Adopted) > 0 {
		return exitcode.New("no_origin", "there is no %s, which says what the import replaced", originPath).
			WithHint(`revert the commit that added agentrig, or run "agentrig uninstall" without --restore`)
	}
	names, unrecorded := slices.Sorted(maps.Keys(r.Files)), r.unrecordedRules(st)
	before := map[string]plan.File{}
	for _, name := range slices.Concat(names, unrecorded) {
		before[name], _ = p.Read(name) // a folder in its place is no edit
	}
	if err := uninstall(); err != nil {
		return err
	}
	moved, _ := p.Text(source.InstructionsFile) // the uninstall has read it
	slices.Reverse(names)                       // a link may take the place of a folder, once that is empty
	for _, name := range names {
		e, file := r.Files[name], before[name]
		switch {
		case e.Uncommitted:
			p.Note(plan.Note{
				Path: name, Message: "not restored, because it has text that was not committed at the import",
			})
		case e.isEdited(name, file) && !st.Outputs[name].Covers(name, file.Data) || keepsBlock(p, name):
			err = keepEdited(p, name, file)
		default:
			p.Notes = slices.DeleteFunc(p.Notes, func(note plan.Note) bool { return note.Path == name })
			err = r.putBack(ctx, p, name)
		}
		if err != nil {
			return err
		}
	}
	if text, _ := p.Text(source.InstructionsFile); text == moved {
		return nil
	}
	return keepMoved(p, unrecorded, before)
}

// unrecordedRules returns the imported rules whose text git cannot give back: the uncommitted, and a merged one.
func (r originRecord) unrecordedRules(st *state.State) []string {
	return slices.DeleteFunc(slices.Clone(st.Adopted), func(name string) bool {
		e, recorded := r.Files[name]
		return !strings.HasPrefix(name, source.RulesDir+"/") || recorded && !e.Uncommitted
	})
}

// keepMoved leaves the rules that the uninstall moved into AGENTS.md, now that restoring it has taken them out.
func keepMoved(p *plan.Plan, rules []string, before map[string]plan.File) error {
	for _, name := range rules {
		if file := before[name]; file.Exists && !p.Exists(name) {
			if err := p.Write(plan.Change{Path: name, Data: file.Data, Executable: file.Executable}); err != nil {
				return err
			}
			p.Note(plan.Note{Path: name, Message: "keeps your rule, but no agent reads this folder by itself"})
		}
	}
	return nil
}

func (e originEntry) isEdited(name string, file plan.File) bool {
	return file.Exists && !e.After.Covers(name, ownText(file.Data))
}

// keepsBlock reports whether the uninstall found edits in a block of AGENTS.md.
func keepsBlock(p *plan.Plan, name string) bool {
	if instructions, _ := p.Resolve(source.InstructionsFile); name != instructions {
		return false
	}
	text, _ := p.Text(name) // what is not text has no blocks
	return markdown.WithoutBlocks(text) != text
}

// keepEdited leaves a file, even a rule that the uninstall has moved into the AGENTS.md that is being restored.
func keepEdited(p *plan.Plan, name string, file plan.File) error {
	if strings.HasPrefix(name, source.RulesDir+"/") && !p.Exists(name) {
		if err := p.Write(plan.Change{Path: name, Data: file.Data, Executable: file.Executable}); err != nil {
			return err
		}
	}
	if p.Exists(name) {
		p.Note(plan.Note{Path: name, Message: "not restored, because it has changed since the import"})
	}
	return nil
}

func (r originRecord) putBack(ctx context.Context, p *plan.Plan, name string) error {
	e, change := r.Files[name], plan.Change{Path: name, Reason: "as before the import"}
	if e.Object == "" {
		return p.Remove(change)
	}
	data, err := git.CheckedOut(ctx, p.Root(), name, git.Tracked{Mode: e.Mode, Object: e.Object})
	if err != nil {
		return exitcode.New("no_origin", "%s cannot be restored, because this clone lacks the commit %.12s",
			name, r.Commit).
			WithHint(`fetch it, with "git fetch --unshallow" in a shallow clone`)
	}
	if e.Mode == git.LinkMode {
		return p.Link(change, string(data))
	}
	change.Data, change.Executable = data, e.Mode == git.ExecutableMode
	return p.Write(change)
}
