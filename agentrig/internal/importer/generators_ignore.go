package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

// Both generators have git ignore their outputs, and some of those paths are agentrig's sources.

// ignoredAmongSources returns the ignored files that stand where sources do.
func (t *takeover) ignoredAmongSources() []string {
	files := t.filesIn([]string{source.InstructionsFile, path.Dir(source.RulesDir)})
	for _, folder := range nestedFolders(t.p, t.config, source.InstructionsFile) {
		files = append(files, folder+"/"+source.InstructionsFile)
	}
	ignored := t.p.Ignored(t.ctx, files)
	return slices.DeleteFunc(files, func(name string) bool { return !ignored[name] })
}

// unignoreSources takes from .gitignore the lines that name the sources. The compiled files stay ignored.
func (t *takeover) unignoreSources() error {
	text, err := t.p.Text(plan.IgnoreFile)
	if err != nil || text == "" {
		return err
	}
	sources := []string{
		source.InstructionsFile, path.Dir(source.RulesDir), source.RulesDir, source.SkillsDir, source.CommandsDir,
	}
	for _, text := range t.Instructions {
		sources = append(sources, path.Join(text.Folder, source.InstructionsFile))
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		pattern := strings.TrimPrefix(strings.TrimRight(strings.TrimSpace(line), "/*"), "**")
		if !slices.Contains(sources, strings.TrimPrefix(pattern, "/")) {
			kept.WriteString(line)
		}
	}
	if err := t.p.WriteText(plan.Change{Path: plan.IgnoreFile, Reason: "the sources have to be committed"},
		kept.String()); err != nil {
		return err
	}
	return t.setAsideIgnored()
}

// setAsideIgnored archives an ignored AGENTS.md that is no output, since a shared one is about to take its place.
func (t *takeover) setAsideIgnored() error {
	for _, text := range t.Instructions {
		name := path.Join(text.Folder, source.InstructionsFile)
		if !slices.Contains(t.ignored, name) || !t.p.Exists(name) || t.options.IncludeIgnored {
			continue
		}
		t.note(name, "was ignored by git and may be personal, so it is replaced; see its copy in "+plan.ArchiveDir)
		if err := t.p.Remove(plan.Change{Path: name, Keep: plan.Archived, Derived: true}); err != nil {
			return err
		}
	}
	return nil
}

// keepIgnored names in .gitignore the files that were ignored and are not the generator's, which may be personal.
func (t *takeover) keepIgnored() error {
	others := slices.DeleteFunc(slices.Clone(t.ignored), t.p.IsStaged)
	ignored := t.p.Ignored(t.ctx, others)
	var lines []string
	for _, name := range others {
		if ignored[name] {
			continue
		}
		if steps := strings.SplitN(name, "/", 4); strings.HasPrefix(name, source.SkillsDir+"/") && len(steps) == 4 {
			name = path.Join(steps[:3]...)
		}
		lines = append(lines, "/"+glob.Escape(name)+"\n")
	}
	text, err := t.p.Text(plan.IgnoreFile)
	if err != nil || len(lines) == 0 {
		return err
	}
	return t.p.WriteText(plan.Change{Path: plan.IgnoreFile},
		strings.TrimSuffix(text, "\n")+"\n"+strings.Join(slices.Compact(lines), ""))
}
