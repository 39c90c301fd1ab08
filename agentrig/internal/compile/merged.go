package compile

import (
	"context"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// When two branches have both compiled a file, git merges it into a text that neither recorded. A commit may
// also leave a new record out. Such a text is agentrig's if it says what the sources of the same commit said.

// maxLookups is for how many outputs that were not merged git is asked, which takes three runs of it for each.
const maxLookups = 50

// past is a file as the last commit to change it left it.
type past struct {
	data []byte
	// source returns another file of that commit, and nil if it had none.
	source func(name string) []byte
}

func (b *Build) lastChange(ctx context.Context, name string) past {
	commit := git.LastChange(ctx, b.p.Root(), name)
	at := func(name string) []byte { return git.At(ctx, b.p.Root(), commit, name)[name] }
	return past{at(name), at}
}

// vouchForMerges looks again at the outputs that seem to have been edited.
func (b *Build) vouchForMerges(ctx context.Context) {
	lookups := 0
	for _, output := range b.Outputs {
		if output.Status != Edited {
			continue
		}
		if lookups++; (lookups <= maxLookups || b.State.Outputs[output.Path].IsMerged()) && b.vouchFor(ctx, output) {
			output.Status = statusOf(output.Path, b.State.Outputs[output.Path], output.Data, output.Present.Data)
		}
	}
}

// vouchFor adds the committed text of an output to its record, if that text is agentrig's.
func (b *Build) vouchFor(ctx context.Context, output *Output) bool {
	record := b.State.Outputs[output.Path]
	then := b.lastChange(ctx, output.Path)
	was := Output{Kind: output.Kind, Path: output.Path, Source: output.Source, Agent: output.Agent, Data: output.Data}
	if was.Present.Data = then.data; output.Kind == Orphan {
		was.inferOrigin()
	}
	from := then.source(was.Source)
	if text, err := textfile.Decode(was.Source, from); err == nil && was.Kind == RuleFile {
		if rule, err := source.ParseRule(was.Source, text, agent.Reading{}); err == nil {
			was.Data = b.ruleData(was.Agent.Rules, b.forOwnFile(&rule), was.Path)
		}
	}
	if record.Covers(output.Path, then.data) || !b.repeats(&was, from) {
		return false
	}
	b.State.Outputs[output.Path] = record.Or(state.FingerprintOf(output.Path, then.data))
	return true
}

// inferOrigin makes an orphan the kind of output that its place shows it to have been.
func (output *Output) inferOrigin() {
	output.Source = output.formerSource()
	for _, agent := range target.All {
		switch {
		case output.Path == agent.Copy:
			output.Kind, output.Source = Copy, source.InstructionsFile
		case strings.HasPrefix(output.Path, agent.SkillCopy+"/"):
			output.Kind = SkillFile
		case agent.Rules != nil && strings.HasPrefix(output.Path, agent.Rules.Dirs[0]+"/"):
			output.Kind, output.Agent = RuleFile, agent
		}
	}
}

// isMerge reports whether a block is what git made of two that agentrig wrote, with or without a conflict.
func (b *Build) isMerge(ctx context.Context, block Block) bool {
	ours, theirs, _ := markdown.ConflictSides(block.Present)
	record := b.State.Outputs[block.Key()]
	return !slices.ContainsFunc(slices.Compact([]string{ours, theirs}), func(side string) bool {
		block.Present = source.TrimBody(side)
		return !record.Covers(source.InstructionsFile, []byte(block.Present)) && !b.holdsOnlyMerged(ctx, block)
	})
}

// settleAcrossBlocks ends a conflict that takes in the blocks' markers, as when each branch added a block.
func (b *Build) settleAcrossBlocks(ctx context.Context, blocks []Block) error {
	if !source.ConflictsAcrossBlocks(b.instructions) {
		return nil
	}
	ours, theirs, _ := markdown.ConflictSides(b.instructions)
	for _, block := range blocks {
		for _, side := range []string{ours, theirs} {
			found, _ := markdown.FindBlock(side, block.Name)
			if block.Present = source.TrimBody(found.Content); b.blockStatus(ctx, block) >= Edited {
				return exitcode.New("merge_conflict", "%s has a merge conflict, and edits in its %s block",
					source.InstructionsFile, block.Name).WithHint("resolve it, then run the command again")
			}
		}
	}
	// The blocks are written anew, so that their order does not depend on who merged.
	b.instructions = markdown.RemoveBlock(markdown.RemoveBlock(ours, IndexBlock), RulesBlock)
	return nil
}

// holdsOnlyMerged reports whether a block that git merged, cleanly or not, has nothing but what its sources
// say now, or said when AGENTS.md was last committed.
func (b *Build) holdsOnlyMerged(ctx context.Context, block Block) bool {
	then := b.lastChange(ctx, source.InstructionsFile)
	if then.data == nil {
		return false
	}
	if block.Name != RulesBlock {
		return !slices.ContainsFunc(block.AddedLines(), func(line string) bool { return !wasIndexed(line, then) })
	}
	wanted := SplitRules(block.Want)
	for name, text := range SplitRules(block.Present) {
		if markdown.Normalize(text) != markdown.Normalize(wanted[name]) &&
			(name == "" || !b.isBodyOf(then.source(name), name, source.InstructionsFile, text)) {
			return false
		}
	}
	return true
}

// wasIndexed reports whether a line of the index names a file of the past, and says of it only what that file did.
func wasIndexed(line string, then past) bool {
	entry := entriesOf(line)
	if len(entry) == 0 || line != "- `"+entry[0].name+"`"+entry[0].scope {
		return false
	}
	name, scope := entry[0].name, entry[0].scope
	data := then.source(name)
	if !strings.HasPrefix(name, source.RulesDir+"/") {
		return data != nil && (scope == alwaysScope || strings.HasSuffix(scope, "/**`") && strings.Count(scope, "`") == 2)
	}
	text, _ := textfile.Decode(name, data) // what is not text was no rule
	rule, err := source.ParseRule(name, text, agent.Reading{})
	return err == nil && (scope == ": `"+strings.Join(rule.Globs, "`, `")+"`" ||
		scope == ": "+strings.Join(strings.Fields(rule.Description), " "))
}
