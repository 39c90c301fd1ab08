package compile

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// needed are the paths of which a sparse checkout may leave nothing out. It may lack packages and the agents' folders.
var needed = []string{
	source.InstructionsFile, source.RulesDir, source.SkillsDir, source.CommandsDir, source.RolesDir, source.ServersFile,
	source.TargetedSkillsDir, source.TargetedServersFile, source.ConfigFile, state.Path, state.RecordsDir,
}

// surveyCheckout tells the plan what a sparse checkout leaves out, and fails if compile cannot do without it.
func surveyCheckout(ctx context.Context, p *plan.Plan) error {
	if p.IsPersonal() {
		return nil
	}
	skipped, err := git.Skipped(ctx, p.Root())
	if err != nil {
		return cmp.Or(git.CheckReadable(ctx, p.Root()), err)
	}
	p.SetSkipped(skipped)
	return requireInCheckout(p, needed)
}

// requireInCheckout fails if the checkout leaves out anything at or below the paths.
func requireInCheckout(p *plan.Plan, paths []string) error {
	for _, name := range paths {
		if file := p.LeftOut(name); file != "" {
			return leftOutError(file)
		}
	}
	return nil
}

func leftOutError(file string) error {
	top, _, _ := strings.Cut(file, "/")
	return exitcode.New("source_out_of_sight", "the sparse checkout leaves out %s, which this command needs", file).
		WithHint(`run "git sparse-checkout add %s"`, top)
}

// recordedFiles returns the files that the state has a record of, or of a part of.
func recordedFiles(st *state.State) []string {
	keys := slices.Sorted(maps.Keys(st.Outputs))
	for _, key := range keys {
		if file, _, isPart := strings.Cut(key, "#"); isPart {
			keys = append(keys, file)
		}
	}
	return keys
}

// indexEntries returns what the index lists before this compile, which only a sparse checkout has to go by.
func (b *Build) indexEntries() []listEntry {
	if !b.p.IsSparse() {
		return nil
	}
	index, _ := markdown.FindBlock(b.Sources.Instructions, IndexBlock)
	return entriesOf(index.Content)
}

// leftOutNested returns the nested AGENTS.md files that the index lists and the checkout leaves out, without their
// text.
func (b *Build) leftOutNested() []source.Rule {
	var nested []source.Rule
	for _, entry := range b.indexEntries() {
		dir, ok := strings.CutSuffix(entry.name, "/"+source.InstructionsFile)
		if ok && entry.scope == ": `"+glob.Escape(dir)+"/**`" && b.p.LeftOut(entry.name) != "" {
			nested = append(nested, source.Rule{Path: entry.name, Name: dir})
		}
	}
	return nested
}

// indexedNested returns the nested AGENTS.md files that belong in the index, by path.
func (b *Build) indexedNested() []source.Rule {
	return slices.SortedFunc(slices.Values(append(b.leftOutNested(), b.Sources.Nested...)), func(x, y source.Rule) int {
		return strings.Compare(x.Path, y.Path)
	})
}

// unfollowedImports returns the imports in the index that this checkout may be unable
// to follow: all that share their scope with a file that is left out.
func (b *Build) unfollowedImports() []listEntry {
	entries, unsure := b.indexEntries(), map[string]bool{}
	for _, entry := range entries {
		unsure[entry.scope] = unsure[entry.scope] || b.p.LeftOut(entry.name) != ""
	}
	return slices.DeleteFunc(entries, func(entry listEntry) bool {
		return !unsure[entry.scope] || strings.HasPrefix(entry.name, source.RulesDir+"/") ||
			path.Base(entry.name) == source.InstructionsFile
	})
}

// withLeftOutImports puts the unfollowed imports back among the lines of the index, where they stood.
func (b *Build) withLeftOutImports(lines string) string {
	unfollowed := b.unfollowedImports()
	if len(unfollowed) == 0 {
		return lines
	}
	var kept strings.Builder
	for _, entry := range b.indexEntries() {
		if line := "\n- `" + entry.name + "`" + entry.scope; slices.Contains(unfollowed, entry) ||
			strings.Contains(lines+"\n", line+"\n") {
			kept.WriteString(line)
		}
	}
	return strings.TrimSuffix(markdown.Union(lines, kept.String()), "\n")
}

// spareLeftOut takes back what was staged for the files that the checkout leaves out, and keeps their records.
func (b *Build) spareLeftOut() {
	if !b.p.IsSparse() {
		return
	}
	for _, output := range b.Outputs {
		if b.p.LeftOut(output.Path) == "" {
			continue
		}
		if output.skipped = true; !b.State.Outputs[output.Path].Covers(output.Path, output.Data) {
			b.note(output.Path, nil,
				"stays out of date, because the sparse checkout leaves it out; compile in a checkout that has it")
		}
	}
	for _, name := range b.p.Staged() {
		if b.p.LeftOut(name) != "" {
			b.p.Unstage(name)
		}
	}
	maps.DeleteFunc(b.records, func(key string, _ state.Fingerprint) bool { return b.isLeftOut(key) })
	nested := b.leftOutNested()
	for key := range b.State.Outputs {
		// The outputs in a package need not be tracked.
		inPackage := slices.ContainsFunc(nested, func(rule source.Rule) bool {
			return strings.HasPrefix(key, rule.Name+"/")
		})
		if b.isLeftOut(key) || inPackage && !b.p.Exists(key) {
			b.keepRecord(key)
		}
	}
}

// isLeftOut reports whether the checkout leaves out the file of a key in the state.
func (b *Build) isLeftOut(key string) bool {
	file, _, isPart := strings.Cut(key, "#")
	return b.p.LeftOut(key) != "" || isPart && b.p.LeftOut(file) == file
}
