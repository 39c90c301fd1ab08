package compile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// Withdraw stages the removal of all that compile wrote and nobody changed, as if every
// source were gone. What was the user's own before import stays.
func Withdraw(ctx context.Context, p *plan.Plan, st *state.State) error {
	if err := surveyCheckout(ctx, p); err != nil {
		return err
	}
	if err := requireInCheckout(p, recordedFiles(st)); err != nil {
		return err
	}
	b := &Build{p: p, all: target.In(p), State: st, Sources: source.Load(ctx, p), records: map[string]state.Fingerprint{}}
	b.findSources()
	b.findPrivate(ctx)
	if err := b.withdrawBlocks(ctx); err != nil {
		return err
	}
	for _, key := range st.Adopted {
		if err := dropBanner(p, key); err != nil {
			return err
		}
		delete(st.Outputs, key)
	}
	if err := b.surveyFiles(ctx, nil); err != nil {
		return err
	}
	for _, output := range b.Outputs {
		if output.Status >= Edited {
			p.Note(plan.Note{Path: output.Path, Message: plan.KeptBecauseEdited})
		} else if err := p.Remove(plan.Change{Path: output.Path}); err != nil {
			return err
		}
	}
	b.findParts()
	for _, file := range serverFiles(p) {
		if err := b.stageServerFile(file, nil, false); err != nil {
			return err
		}
	}
	for i := range b.Sources.Skills {
		b.Sources.Skills[i].Manual = false
	}
	if err := errors.Join(b.stageSettings(ctx), b.stageRulesInSettings(ctx), b.stagePolicies(ctx),
		b.stageGuards(ctx)); err != nil {
		return err
	}
	for _, conflict := range p.Conflicts {
		p.Note(plan.Note{Path: conflict.Path, Message: "kept, because it " + conflict.Reason})
	}
	p.Conflicts = nil
	return nil
}

// dropBanner hands a compiled rule back, since edits to its source will no longer reach it.
func dropBanner(p *plan.Plan, name string) error {
	text, _ := p.Text(name) // what is not text has no banner
	if rest, from := cutCommentBanner(text); from != "" {
		return p.WriteText(plan.Change{Path: name, Reason: "yours again"}, rest)
	}
	header, body := source.SplitHeader(text)
	if !strings.HasPrefix(strings.TrimSpace(body), bannerStart+source.RulesDir) {
		return nil
	}
	return p.WriteText(plan.Change{Path: name, Reason: "yours again"}, header+"\n"+WithoutBanner(body)+"\n")
}

func (b *Build) withdrawBlocks(ctx context.Context) error {
	text := b.Sources.Instructions
	for _, name := range []string{IndexBlock, RulesBlock, InventoryBlock} {
		found, ok := markdown.FindBlock(text, name)
		block := Block{Name: name, Present: source.TrimBody(found.Content)}
		switch {
		case !ok:
		case b.blockStatus(ctx, block) >= Edited:
			b.p.Note(plan.Note{
				Path: source.InstructionsFile, Message: "its " + name + " block is " + plan.KeptBecauseEdited,
			})
		default:
			text = markdown.RemoveBlock(text, name)
		}
	}
	if text == b.Sources.Instructions {
		return nil
	}
	text, err := b.withAdoptedRules(text)
	if err != nil {
		return err
	}
	return b.p.WriteText(plan.Change{Path: source.InstructionsFile, Reason: "agentrig's blocks removed"}, text)
}

// withAdoptedRules moves the always-on rules that came from the agents' own files
// into the text of AGENTS.md, since no agent would load them from the sources.
// A scoped one, whose agent had it through the index alone, leaves a line that points to it.
func (b *Build) withAdoptedRules(text string) (string, error) {
	_, blockKept := markdown.FindBlock(text, RulesBlock)
	add := func(passage string) {
		text = strings.TrimLeft(strings.TrimRight(text, "\n")+"\n\n", "\n") + passage + "\n"
	}
	for _, rule := range b.Sources.Rules {
		if rule.Body == "" || rule.Targets != nil || !b.fitsInstructions(rule.Path) ||
			!slices.Contains(b.State.Adopted, rule.Path) {
			continue
		}
		if rule.Activation == source.Files {
			add("Read `" + b.p.Mention(rule.Path) + "` before you work on `" + strings.Join(rule.Globs, "`, `") + "`.")
		}
		if rule.Activation != source.Always || blockKept {
			continue
		}
		add(b.inlined(rule))
		if err := b.p.Remove(plan.Change{
			Path: rule.Path, Keep: plan.Archived, Reason: "moved into " + source.InstructionsFile,
		}); err != nil {
			return "", err
		}
	}
	return text, nil
}
