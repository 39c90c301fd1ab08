package install

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/importer"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/legacy"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/pack"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// Uninstall stages the removal of all that agentrig wrote and nobody changed.
func Uninstall(ctx context.Context, p *plan.Plan) error {
	in, err := open(p)
	if err != nil {
		return err
	}
	copies := in.adoptedCopies()
	if err := legacy.RemoveOutputs(p); err != nil {
		return err
	}
	if err := compile.Withdraw(ctx, p, in.state); err != nil {
		return err
	}
	if err := pack.RemoveAll(ctx, p); err != nil {
		return err
	}
	if err := in.removeSections(); err != nil {
		return err
	}
	if err := in.refreshCopies(ctx, copies); err != nil {
		return err
	}
	if err := in.removeTemplates(); err != nil {
		return err
	}
	if rules, _ := p.Walk(source.RulesDir); p.Exists(state.Path) && slices.ContainsFunc(rules, source.IsRuleFile) {
		p.Note(plan.Note{Path: source.RulesDir, Message: "keeps your rules, but no agent reads this folder by itself"})
	}
	if err := importer.RemoveOrigin(p); err != nil {
		return err
	}
	if err := p.Remove(plan.Change{Path: basePath, Phase: plan.Record}); err != nil {
		return err
	}
	return state.Remove(p)
}

// Restore is Uninstall, and also undoes the imports.
func Restore(ctx context.Context, p *plan.Plan) error {
	if err := importer.RestoreOrigin(ctx, p, func() error { return Uninstall(ctx, p) }); err != nil {
		return err
	}
	if rules, _ := p.Walk(source.RulesDir); !slices.ContainsFunc(rules, source.IsRuleFile) {
		p.Notes = slices.DeleteFunc(p.Notes, func(note plan.Note) bool { return note.Path == source.RulesDir })
	}
	return nil
}

// adoptedCopies returns the copies of AGENTS.md that were the user's own files before import, and are unedited.
func (in *install) adoptedCopies() []string {
	var copies []string
	for _, agent := range target.In(in.p) {
		for _, name := range []string{agent.Copy, agent.QuietCopy} {
			file, err := in.p.Read(name)
			if err == nil && slices.Contains(in.state.Adopted, name) && !target.IsPointer(string(file.Data)) &&
				in.state.Outputs[name].Covers(name, file.Data) {
				copies = append(copies, name)
			}
		}
	}
	return copies
}

// refreshCopies leaves those files with the user's text, and without agentrig's.
func (in *install) refreshCopies(ctx context.Context, copies []string) error {
	file, err := in.p.Read(source.InstructionsFile)
	if err != nil || len(bytes.TrimSpace(file.Data)) == 0 {
		return err
	}
	config, _ := source.LoadConfig(in.p) // without it, nothing that git ignores is shared
	private := config.Private(ctx, in.p, append([]string{source.InstructionsFile}, copies...)...)
	for _, name := range copies {
		if private[source.InstructionsFile] && !private[name] {
			continue
		}
		if err := in.p.Write(plan.Change{Path: name, Data: file.Data, Reason: "agentrig's blocks removed"}); err != nil {
			return err
		}
	}
	return nil
}

func (in *install) removeSections() error {
	before, err := in.p.Text(source.InstructionsFile)
	if err != nil {
		return err
	}
	text := before
	for _, name := range slices.Backward(sectionNames) {
		block, present := markdown.FindBlock(text, name)
		if present && in.descendsFrom(sectionKey(name), block.Content) {
			text = markdown.RemoveBlock(text, name)
		} else if present {
			in.p.Note(plan.Note{
				Path: source.InstructionsFile, Message: "its " + name + " block is " + plan.KeptBecauseEdited,
			})
		}
	}
	change := plan.Change{Path: source.InstructionsFile, Reason: "agentrig's blocks removed"}
	switch {
	case text == before && !in.p.IsStaged(source.InstructionsFile):
		return nil
	case (strings.TrimSpace(text) == "" || in.descendsFrom(titleKey, text)) && !in.p.IsLink(source.InstructionsFile):
		return in.p.Remove(change)
	}
	return in.p.WriteText(change, text)
}

func (in *install) removeTemplates() error {
	for _, name := range slices.Sorted(maps.Keys(in.state.Templates)) {
		switch {
		case !isHarnessPath(name) || !in.p.Exists(name) || in.state.Templates[name] == declined:
		case in.state.Templates[name] == unknownBase:
			in.p.Note(plan.Note{Path: name, Message: "kept, because there is no record of how it was installed"})
		case in.isUntouched(name):
			if err := in.p.Remove(plan.Change{Path: name}); err != nil {
				return err
			}
		default:
			in.p.Note(plan.Note{Path: name, Message: plan.KeptBecauseEdited})
		}
	}
	return nil
}
