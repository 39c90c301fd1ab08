package compile

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// When two branches have both compiled a file, git merges it into a text that neither recorded. A commit may
// also leave a new record out. Such a text is agentrig's if it says what the sources of the same commit said.

// maxLookups is for how many outputs that were not merged git is asked, which takes three runs of it for each.
const maxLookups = 50

// maxBlockAge is how many changes to the rest of AGENTS.md may have followed the merge of a block.
const maxBlockAge = 20

// commitFiles returns a file of one commit, and nil if it had none.
type commitFiles func(name string) []byte

// lastChanges returns the last n commits that changed a file.
func (b *Build) lastChanges(ctx context.Context, name string, n int) (commits []commitFiles) {
	for _, commit := range git.LastChanges(ctx, b.p.Root(), name, n) {
		commits = append(commits, func(name string) []byte { return git.At(ctx, b.p.Root(), commit, name)[name] })
	}
	return commits
}

// vouchForMerges looks again at the outputs that seem to have been edited.
func (b *Build) vouchForMerges(ctx context.Context) {
	b.committedServers = committedServers(ctx, b.p)
	lookups := 0
	for _, output := range b.Outputs {
		if output.Status != Edited || b.isFreshEdit(ctx, output) {
			continue
		}
		if lookups++; (lookups <= maxLookups || b.State.Outputs[output.Path].IsMerged()) && b.vouchFor(ctx, output) {
			output.Status = statusOf(output.Path, b.State.Outputs[output.Path], output.Data, output.Present.Data)
		}
	}
}

// isFreshEdit reports whether an output was edited since the last commit, and its record covers what is wanted.
// The history can then neither explain its text nor give an import a better base.
func (b *Build) isFreshEdit(ctx context.Context, output *Output) bool {
	return output.Source != "" && b.State.Outputs[output.Path].Covers(output.Path, output.Data) &&
		!state.FingerprintOf(output.Path, b.lastCommitted(ctx, output.Path)).Covers(output.Path, output.Present.Data)
}

// vouchFor adds the committed text of an output to its record, if that text is agentrig's.
func (b *Build) vouchFor(ctx context.Context, output *Output) bool {
	record := b.State.Outputs[output.Path]
	commits := b.lastChanges(ctx, output.Path, 1)
	if len(commits) == 0 {
		return false
	}
	then, data := commits[0], commits[0](output.Path)
	was := Output{Kind: output.Kind, Path: output.Path, Source: output.Source, Agent: output.Agent, Data: output.Data}
	if was.Present.Data = data; output.Kind == Orphan {
		was.inferOrigin()
	}
	from := then(was.Source)
	if text, err := textfile.Decode(was.Source, from); err == nil && was.Kind == RuleFile {
		if rule, err := source.ParseRule(was.Source, text, agent.Reading{}); err == nil {
			was.Data = b.ruleData(was.Agent.AlwaysForm(), &rule, was.Path)
		}
	}
	if record.Covers(output.Path, data) || !b.repeats(&was, from) {
		return false
	}
	b.State.Outputs[output.Path] = record.Or(state.FingerprintOf(output.Path, data))
	return true
}

// inferOrigin makes an orphan the kind of output that its place shows it to have been.
func (output *Output) inferOrigin() {
	output.Source = output.formerSource()
	for _, agent := range target.All {
		switch {
		case output.Path == agent.Copy:
			output.Kind, output.Source = Copy, source.InstructionsFile
		case strings.HasPrefix(output.Path, agent.OwnSkillDir()+"/"):
			output.Kind = SkillFile
		case agent.AlwaysForm() != nil && strings.HasPrefix(output.Path, agent.AlwaysForm().Dirs[0]+"/"):
			output.Kind, output.Agent = RuleFile, agent
		}
	}
}

// isMerge reports whether a block is what git made of two that agentrig wrote, with or without a conflict.
func (b *Build) isMerge(ctx context.Context, block Block) bool {
	ours, theirs, conflicted := markdown.ConflictSides(block.Present)
	if !conflicted && !source.ConflictsAcrossBlocks(b.Sources.Instructions) {
		committed, _ := textfile.Decode("", b.lastCommitted(ctx, source.InstructionsFile)) // nothing, if it is not text
		if found, _ := markdown.FindBlock(committed, block.Name); source.TrimBody(found.Content) != block.Present {
			return false // someone has changed it since, if only by deleting lines
		}
	}
	record := b.State.Outputs[block.Key()]
	return !slices.ContainsFunc(slices.Compact([]string{ours, theirs}), func(side string) bool {
		block.Present = source.TrimBody(side)
		return !record.Covers(source.InstructionsFile, []byte(block.Present)) &&
			!slices.ContainsFunc(b.lastChanges(ctx, source.InstructionsFile, maxBlockAge), func(then commitFiles) bool {
				return b.holdsOnlyMerged(block, then)
			})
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
// say now, or said in a commit.
func (b *Build) holdsOnlyMerged(block Block, then commitFiles) bool {
	if block.Name != RulesBlock {
		return !slices.ContainsFunc(block.AddedLines(), func(line string) bool { return !wasIndexed(line, then) })
	}
	wanted := SplitRules(block.Want)
	for name, text := range SplitRules(block.Present) {
		if markdown.Normalize(text) != markdown.Normalize(wanted[name]) &&
			(name == "" || !b.isBodyOf(then(name), name, source.InstructionsFile, text)) {
			return false
		}
	}
	return true
}

// wasIndexed reports whether a line of the index names a file of that commit, and says of it only what that file did.
func wasIndexed(line string, then commitFiles) bool {
	entry := entriesOf(line)
	if len(entry) == 0 || line != "- `"+entry[0].name+"`"+entry[0].scope {
		return false
	}
	name, scope := entry[0].name, entry[0].scope
	data := then(name)
	if !strings.HasPrefix(name, source.RulesDir+"/") {
		return data != nil && (scope == alwaysScope || strings.HasSuffix(scope, "/**`") && strings.Count(scope, "`") == 2)
	}
	text, _ := textfile.Decode(name, data) // what is not text was no rule
	rule, err := source.ParseRule(name, text, agent.Reading{})
	return err == nil && (scope == ": `"+strings.Join(rule.Globs, "`, `")+"`" ||
		scope == ": "+strings.Join(strings.Fields(rule.Description), " "))
}

// postponeRecords keeps the old records of committed files if there is nothing else to do,
// so that a compile after a pull leaves the checkout clean. The commit vouches for those files.
func (b *Build) postponeRecords(ctx context.Context) {
	files := map[string]string{}
	for key, record := range b.records {
		if old := b.State.Outputs[key]; old != "" && old != record {
			files[key], _, _ = strings.Cut(key, "#")
		}
	}
	if len(files) == 0 || len(b.p.Changes()) > 0 {
		return
	}
	committed := git.Committed(ctx, b.p.Root(), slices.Collect(maps.Values(files))...)
	for key, name := range files {
		if file, err := b.p.Read(name); err == nil && state.SameButForLayout(name, file.Data, committed[name]) {
			b.keepRecord(key)
		}
	}
}

// serverWasCommitted reports whether an agent's entry is that of a server in the last commit's .mcp.json.
func (b *Build) serverWasCommitted(dialect *mcp.Dialect, have mcp.Entry) bool {
	return slices.ContainsFunc(b.committedServers(), func(server mcp.Server) bool {
		entry, _, err := dialect.Encode(server)
		return err == nil && bytes.Equal(entry.Canonical(), have.Canonical())
	})
}

// committedServers returns a function that reads the servers of the last commit when they are first needed.
func committedServers(ctx context.Context, p *plan.Plan) func() []mcp.Server {
	return sync.OnceValue(func() (servers []mcp.Server) {
		text, _ := textfile.Decode("", git.Committed(ctx, p.Root(), source.ServersFile)[source.ServersFile])
		doc, err := mcp.Source.Parse(source.ServersFile, text)
		if err != nil {
			return nil
		}
		for _, name := range doc.Names() {
			entry, _ := doc.Entry(name) // what cannot be read is no server
			if server, err := mcp.Source.Decode(name, entry); err == nil {
				servers = append(servers, server)
			}
		}
		return servers
	})
}
