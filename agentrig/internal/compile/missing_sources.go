package compile

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
)

// A source can be missing from the disk without having been deleted. Compile must not take
// away what it made from such a source, since that would reach everyone with the next commit.

// refuseMissingSources fails if something was compiled from a source that is only out of sight.
func (b *Build) refuseMissingSources(ctx context.Context) error {
	former := b.formerSources()
	// What was compiled beside a nested AGENTS.md may be the only sign of it.
	if err := b.refuseUnreadable(slices.AppendSeq(slices.Clone(former), maps.Keys(b.State.Outputs))); err != nil {
		return err
	}
	var emptyFolders []string
	for _, name := range former {
		if b.p.Exists(name) || b.p.IsStaged(name) {
			continue
		}
		if err := b.explainAbsence(name); err != nil {
			return err
		}
		if dir := b.nearestFolder(name); b.isEmpty(dir) {
			emptyFolders = append(emptyFolders, dir)
		}
	}
	if len(emptyFolders) == 0 {
		return nil
	}
	for _, submodule := range git.Submodules(ctx, b.p.Root()) {
		if slices.Contains(emptyFolders, submodule) {
			return unavailable("the submodule %s is not checked out", submodule).
				WithHint(`run "git submodule update --init"`)
		}
	}
	return nil
}

// refuseUnreadable fails if a folder on the way to one of the files cannot be listed.
func (b *Build) refuseUnreadable(files []string) error {
	var dirs []string
	for _, name := range files {
		_, err := b.p.Resolve(name)
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op != "readlink" {
			dir, _ := filepath.Rel(b.p.Root(), failed.Path) // both are absolute
			dirs = append(dirs, filepath.ToSlash(dir))
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	return unavailable("the folder %s cannot be read", slices.Min(dirs)).WithHint("correct its permissions or its owner")
}

// explainAbsence returns an error if the checkout or a link accounts for a missing rule, skill or role.
func (b *Build) explainAbsence(name string) error {
	if !strings.HasPrefix(name, path.Dir(source.RulesDir)+"/") &&
		!strings.HasPrefix(name, path.Dir(source.RolesDir)+"/") {
		return nil // packages come and go, and a sparse checkout may lack them
	}
	if file := b.p.LeftOut(name); file != "" {
		return leftOutError(file)
	}
	for at := name; at != "."; at = path.Dir(at) {
		resolved, err := b.p.Resolve(at)
		switch {
		case !b.p.IsLink(at) && b.p.Kind(at) == plan.Regular:
			return unavailable("%s is a file, where a folder or a link to one was", at).
				WithHint("if git checked a link out as a file, set core.symlinks and check it out again; " +
					"otherwise remove it")
		case !b.p.IsLink(at) || b.p.Exists(at):
		case errors.Is(err, plan.ErrOutside):
			return unavailable("the link %s leads outside the repository", at).
				WithHint("replace the link by a copy, or remove it")
		default:
			return unavailable("the link %s leads to %s, which is not there", at, resolved).
				WithHint(`bring that back, with "git submodule update --init" if it is in a submodule, or remove the link`)
		}
	}
	return nil
}

func unavailable(cause string, args ...any) *exitcode.Error {
	return exitcode.New("source_out_of_sight", cause+", so what was compiled from there would be lost", args...)
}

// nearestFolder returns the last folder that exists on the way to a path, with links followed.
func (b *Build) nearestFolder(name string) string {
	dir, _ := b.p.Resolve(name) // what cannot be reached ends at the root
	for dir = path.Dir(dir); dir != "." && b.p.Kind(dir) != plan.Folder; {
		dir = path.Dir(dir)
	}
	return dir
}

func (b *Build) isEmpty(dir string) bool {
	names, err := b.p.List(dir)
	return err == nil && len(names) == 0
}

// formerSources returns the sources of the orphans, and of all that the outdated blocks hold.
func (b *Build) formerSources() []string {
	var names []string
	for _, output := range b.Outputs {
		if output.Kind == Orphan {
			names = append(names, output.formerSource())
		}
	}
	for _, block := range b.Blocks {
		if block.Status == Current {
			continue
		}
		switch block.Name {
		case RulesBlock:
			for name := range SplitRules(block.Present) {
				names = append(names, name)
			}
		case IndexBlock:
			for _, entry := range entriesOf(block.Present) {
				names = append(names, entry.name)
			}
		case InventoryBlock:
			for _, skill := range entriesOf(block.Present) {
				names = append(names, path.Join(source.SkillsDir, skill.name, source.SkillFile))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// formerSource returns the file that an orphan was compiled from, if its place or its banner tells.
func (output *Output) formerSource() string {
	if _, from := cutCommentBanner(string(output.Present.Data)); from != "" {
		return from
	}
	for _, agent := range target.All {
		if file, ok := strings.CutPrefix(output.Path, agent.SkillCopy+"/"); ok {
			return source.SkillsDir + "/" + file
		}
		if file, ok := strings.CutPrefix(output.Path, agent.OwnSkillDir()+"/"); ok {
			return source.TargetedSkillsDir + "/" + file
		}
	}
	_, rest, _ := bytes.Cut(output.Present.Data, []byte(bannerStart))
	name, _, _ := bytes.Cut(rest, []byte(bannerEnd))
	return string(name)
}

// listEntry is a line of the index or the inventory: the name in backquotes, and all that follows it.
type listEntry struct{ name, scope string }

func entriesOf(content string) []listEntry {
	var entries []listEntry
	for line := range strings.SplitSeq(content, "\n") {
		if parts := strings.SplitN(line, "`", 3); len(parts) == 3 {
			entries = append(entries, listEntry{parts[1], parts[2]})
		}
	}
	return entries
}
