package compile

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

// Why a file is not written.
const (
	leadsOutside   = "does not get this file, because a link leads outside the repository"
	leadsToSources = "does not get this file, because a link leads into the sources"
)

// findSources resolves the sources' paths, since links may lead an output onto any of them.
func (b *Build) findSources() {
	files := b.Sources.Files()
	b.sources = make(map[string]bool, len(files))
	for _, name := range files {
		if resolved, err := b.p.Resolve(name); err == nil {
			b.sources[resolved] = true
		}
	}
	for _, name := range []string{
		path.Dir(source.RulesDir), source.RulesDir, source.SkillsDir, path.Dir(source.RolesDir), source.RolesDir,
		source.TargetedSkillsDir,
	} {
		if resolved, err := b.p.Resolve(name); err == nil {
			b.sourceDirs = append(b.sourceDirs, resolved+"/")
		}
	}
}

// IsSource reports whether a path leads to a source, or into a folder of sources.
func (b *Build) IsSource(name string) bool {
	resolved, err := b.p.Resolve(name)
	return err == nil && b.isSource(resolved)
}

func (b *Build) isSource(resolved string) bool {
	return b.sources[resolved] || resolved != guard.CompiledFile &&
		slices.ContainsFunc(b.sourceDirs, func(dir string) bool { return strings.HasPrefix(resolved, dir) })
}

// surveyFiles keeps the wanted files that may be written, adds the orphans, and sets the status of each.
func (b *Build) surveyFiles(ctx context.Context, wanted []*Output) error {
	claims := make(map[string]*Output, len(wanted))
	var links []*Output
	for _, output := range wanted {
		if output.skipped = !b.writesFor(output.Agent); b.p.IsLink(output.Path) {
			links = append(links, output) // after the files, which they may lead to
		} else if err := b.claim(output, claims); err != nil {
			return err
		}
	}
	for _, output := range links {
		if err := b.claim(output, claims); err != nil {
			return err
		}
	}
	b.addOrphans(claims)

	paths := make([]string, len(b.Outputs))
	for i, output := range b.Outputs {
		paths[i] = output.Path
	}
	b.p.Preload(paths)
	for _, output := range b.Outputs {
		if err := b.compare(ctx, output); err != nil {
			return err
		}
	}
	b.vouchForMerges(ctx)
	return nil
}

// claim admits an output unless its path, with links followed, is not agentrig's to write.
func (b *Build) claim(output *Output, claims map[string]*Output) error {
	resolved, err := b.p.Resolve(output.Path)
	if errors.Is(err, plan.ErrOutside) {
		b.note(output.Path, output.Agent, leadsOutside)
		return nil
	} else if err != nil {
		return err
	}
	switch earlier := claims[resolved]; {
	case b.isSource(resolved):
		if own, _ := b.p.Resolve(output.Source); own != resolved || output.Kind == RuleFile {
			b.note(output.Path, output.Agent, leadsToSources)
		}
	case earlier != nil:
		if earlier.skipped = earlier.skipped && output.skipped; !bytes.Equal(earlier.Data, output.Data) {
			b.note(output.Source, output.Agent, "does not get this, because "+resolved+" is taken by "+earlier.Source)
		}
	case b.p.IsLink(output.Path) &&
		(output.Kind != Copy || !slices.Contains(target.InstructionFiles(b.all, false), resolved)):
		b.note(output.Path, output.Agent, "reads what your link leads to, and not "+output.Source)
	default:
		claims[resolved] = output
		b.Outputs = append(b.Outputs, output)
	}
	return nil
}

func (b *Build) addOrphans(claims map[string]*Output) {
	var orphans []string
	for key := range b.State.Outputs {
		if claimed := claims[key]; claimed != nil || !target.Writes(b.all, key) {
			continue
		}
		resolved, err := b.p.Resolve(key)
		if err == nil && claims[resolved] == nil && !b.isSource(resolved) && !b.p.IsLink(key) &&
			b.p.Kind(key) == plan.Regular {
			orphans = append(orphans, key)
		}
	}
	slices.Sort(orphans)
	for _, name := range orphans {
		b.Outputs = append(b.Outputs, &Output{Kind: Orphan, Path: name})
	}
}

// compare sets an output's status.
func (b *Build) compare(ctx context.Context, output *Output) (err error) {
	if output.Present, err = b.p.Read(output.Path); err != nil || !output.Present.Exists {
		return err
	}
	have := output.Present.Data
	output.Status = statusOf(output.Path, b.State.Outputs[output.Path], output.Data, have)
	switch {
	case output.Status <= Reformatted && !output.Present.HasMode(output.Executable) && output.Kind == SkillFile:
		output.Status = Stale
	case output.Status == Current && output.Kind.isVerbatim() && !bytes.Equal(have, output.Data):
		output.Status = Reformatted // Copilot drops a second copy only if the bytes are the same
	case output.Status >= Edited && (output.Kind == Copy || output.Kind == NestedPointer) && b.mirrors(output):
		output.Status = Stale
	case output.Status == Edited && b.repeatsLastCommit(ctx, output):
		output.Status = Stale
	case output.Status == Foreign && bytes.Contains(have, []byte(bannerStart)):
		output.Status = Edited // ours, but the state no longer says what was in it
	}
	return nil
}

// mirrors reports whether a file holds just what its source does before the blocks are refreshed.
func (b *Build) mirrors(output *Output) bool {
	file, err := b.p.Read(output.Source)
	return err == nil && state.SameButForLayout(output.Path, file.Data, output.Present.Data)
}

func (b *Build) stageFile(output *Output) error {
	change := plan.Change{
		Path: output.Path, Phase: plan.Output, Data: output.Data, Executable: output.Executable,
		OwnerOnly: output.OwnerOnly,
	}
	theirs := output.Status >= Edited
	switch {
	case output.skipped:
		b.keepRecord(output.Path)
		return nil
	case theirs && output.Path == target.CopilotWorkflow:
		return nil // it is meant to be edited
	case theirs && b.force:
		change.Keep, change.Reason = plan.Beside, "forced"
	case output.Status == Foreign && output.Kind == RoleFile:
		b.note(output.Path, output.Agent, "keeps your own subagent in place of the role of that name")
		return nil
	case output.Status == Foreign && output.Kind == CommandFile && b.isUsersOwn(output.Path):
		b.note(output.Path, output.Agent, "keeps your own file in place of the command of that name")
		return nil
	case theirs:
		b.conflict(output.Path, output.Path, output.conflictReason())
		return nil
	}
	if b.Sources.Instructions == "" &&
		slices.ContainsFunc(b.all, func(agent *target.Target) bool { return agent.Copy == output.Path }) {
		change.Keep = max(change.Keep, plan.Archived) // with AGENTS.md gone, this may be all that is left of it
	}
	if output.Kind == Orphan {
		change.Reason = "no longer has a source"
		return b.p.Remove(change)
	}
	b.record(output.Path, output.Path, output.Data)
	if output.Status == Current {
		return nil
	}
	change.Cosmetic = output.Status == Reformatted
	if output.Kind == RuleFile || output.Kind == CommandFile { // or a diff would show every line as changed
		change.Data = b.p.WithLineEndingsOf(output.Path, change.Data)
	}
	return b.p.Write(change)
}

func (output *Output) conflictReason() string {
	switch {
	case output.Kind == Orphan:
		return "has been edited, and no longer has a source"
	case output.Status == Edited:
		return "has been edited since it was compiled from " + output.Source
	}
	return "was not written by agentrig, and differs from " + output.Source
}
