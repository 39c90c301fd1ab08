package compile

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Unmanaged notes and returns the instructions, rules, skills and commands that were put by hand where only some
// agents read them. Files that git ignores are personal, and those under the ignore setting are meant to be there.
func (b *Build) Unmanaged(ctx context.Context) []string {
	compiled := make(map[string]bool, len(b.Outputs))
	for _, output := range b.Outputs {
		compiled[output.Path] = true
	}
	files := slices.DeleteFunc(b.agentFiles(), func(name string) bool {
		if compiled[name] || b.State.Outputs[name] != "" {
			return true
		}
		resolved, err := b.p.Resolve(name)
		return err != nil || compiled[resolved] || b.p.Kind(name) != plan.Regular || b.isSource(resolved) ||
			b.isIgnored(name) || b.onlyPointsToInstructions(name)
	})
	slices.Sort(files)
	ignored := b.p.Ignored(ctx, files)
	files = slices.DeleteFunc(slices.Compact(files), func(name string) bool { return ignored[name] })
	for _, name := range files {
		b.p.Note(plan.Note{Path: name, Message: "not compiled from the sources, so only some agents get this"})
	}
	return files
}

// UnmanagedError returns the failure that the files from [Build.Unmanaged] are, if there are any.
func UnmanagedError(files []string) error {
	if len(files) == 0 {
		return nil
	}
	return exitcode.New("unmanaged", "%s outside the sources", output.Count(len(files), "agent file")).
		WithHint(`run "agentrig import --targets all", or list what is to stay under ignore in %s`, source.ConfigFile)
}

// agentFiles returns the paths at which any agent may find instructions, rules, skills or commands.
func (b *Build) agentFiles() []string {
	files := target.InstructionFiles(b.all, false)
	var nestedDirs []string
	for _, agent := range b.all {
		for _, dir := range agent.SkillDirs {
			names, _ := b.p.List(dir) // what cannot be listed, no agent loads
			for _, name := range names {
				files = append(files, path.Join(dir, name, source.SkillFile))
			}
		}
		files = append(files, b.commandFilesOf(agent)...)
		for _, form := range agent.AlsoReads {
			files = append(files, b.ruleFilesIn(form.Dirs...)...)
		}
		if agent.Rules != nil {
			if files = append(files, b.ruleFilesIn(agent.Rules.Dirs...)...); agent.Rules.InSubfolders {
				nestedDirs = append(nestedDirs, agent.Rules.Dirs[0])
			}
		}
	}
	return append(files, b.nestedAgentFiles(nestedDirs)...)
}

// nestedAgentFiles returns the instruction files in subfolders, and the rules in those folders of theirs.
func (b *Build) nestedAgentFiles(nestedDirs []string) (files []string) {
	nested := target.InstructionFiles(b.all, true)
	var tops []string
	for _, name := range slices.Concat(nested, nestedDirs) {
		if top, _, _ := strings.Cut(name, "/"); !slices.Contains(tops, top) {
			tops = append(tops, top)
		}
	}
	for _, found := range b.p.FindNested(tops, b.Sources.Config.Ignore) {
		for _, name := range nested {
			files = append(files, path.Join(path.Dir(found), name))
		}
		for _, dir := range nestedDirs {
			files = append(files, b.ruleFilesIn(path.Join(path.Dir(found), dir))...)
		}
	}
	return files
}

func (b *Build) commandFilesOf(agent *target.Target) (files []string) {
	for _, form := range agent.CommandForms() {
		for _, dir := range form.Dirs {
			found, _ := b.p.Walk(dir) // what cannot be listed, no agent loads
			found = slices.DeleteFunc(found, func(name string) bool { return form.NameOf(dir, name) == "" })
			files = append(files, found...)
		}
	}
	return files
}

func (b *Build) ruleFilesIn(dirs ...string) (files []string) {
	for _, dir := range dirs {
		found, _ := b.p.Walk(dir) // what cannot be listed, no agent loads
		files = append(files, slices.DeleteFunc(found, func(name string) bool { return !source.IsRuleFile(name) })...)
	}
	return files
}

func (b *Build) isIgnored(name string) bool {
	for at := name; at != "."; at = path.Dir(at) {
		if glob.Match(b.Sources.Config.Ignore, at) {
			return true
		}
	}
	return false
}

// onlyPointsToInstructions reports whether a file holds nothing, or nothing but an import of AGENTS.md.
func (b *Build) onlyPointsToInstructions(name string) bool {
	text, err := b.p.Text(name)
	return err == nil && (strings.TrimSpace(text) == "" || target.IsPointer(text))
}
