package importer

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/importer/generator"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// Neither generator keeps a record of its outputs. One is known by a banner, by having the name of a source, or by
// consisting of the sources' lines. It may be stale or edited, which cannot be told apart, so it is archived.

// memoryDirs are where rulesync puts the rules of agents without a form for them.
var memoryDirs = []string{
	".agents/memories", ".claude/memories", ".codex/memories", ".gemini/memories", ".opencode/memories",
}

func (t *takeover) removeOutputs() error {
	lines := t.sourceLines()
	outputs := slices.Concat(t.instructionOutputs(lines), t.namesakes())
	slices.Sort(outputs)
	for _, name := range slices.Compact(outputs) {
		resolved, err := t.p.Resolve(name)
		if err != nil || t.p.IsLink(name) || t.state.Outputs[resolved] != "" ||
			strings.HasPrefix(resolved, t.Dir+"/") || !t.p.Exists(name) {
			continue
		}
		t.adopt(name)
		if _, unknown := t.countLines(name, lines); unknown > 0 && strings.HasPrefix(path.Ext(name), ".md") {
			t.note(name, fmt.Sprintf("had lines that %s lacks, and which are not imported; see its copy in %s", t.Dir,
				plan.ArchiveDir))
		}
		if err := t.p.Remove(plan.Change{
			Path: name, Keep: plan.Archived, Derived: true, Reason: "written by " + t.Name,
		}); err != nil {
			return err
		}
	}
	return errors.Join(t.removeLinksToSources(), t.unlistMemories())
}

// unlistMemories takes from the agents' settings the names of rule files that are gone.
func (t *takeover) unlistMemories() error {
	for _, a := range target.All {
		setting := (*target.Setting)(a.Instructions.RulesBy)
		for _, name := range a.ExtraInstructions(t.p) {
			if setting == nil || !slices.Contains(memoryDirs, path.Dir(name)) || t.p.Exists(name) {
				continue
			}
			file := a.FileOf(t.p, setting)
			doc, _ := target.ReadSettings(t.p, file) // the name was read from it
			if err := setting.Remove(doc, name); err != nil {
				return err
			}
			if err := t.p.WriteText(plan.Change{Path: file, Reason: "named " + t.Name + "'s files"},
				string(doc.Bytes())); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeLinksToSources removes the links by which agents read the generator's skills, which are about to move.
func (t *takeover) removeLinksToSources() error {
	for _, dir := range agent.HarnessFiles().Skills {
		links := []string{dir}
		for _, skill := range t.Skills {
			links = append(links, dir+"/"+skill.Name)
		}
		for _, link := range links {
			if resolved, _ := t.p.Resolve(link); t.p.IsLink(link) && strings.HasPrefix(resolved, t.Dir+"/") {
				if err := t.p.Remove(plan.Change{Path: link, Reason: "led into " + t.Dir}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// sourceLines returns every line of the generator's sources, trimmed.
func (t *takeover) sourceLines() map[string]bool {
	lines := map[string]bool{}
	files, _ := t.p.Walk(t.Dir) // as many as can be found
	for _, name := range slices.Concat(files, t.Files()) {
		text, _ := t.p.Text(name) // what is not text has no lines
		for line := range strings.Lines(text) {
			lines[strings.TrimSpace(line)] = true
		}
	}
	return lines
}

// countLines returns how many lines of a file's text the sources have, and how many they lack.
// What a generator puts ahead of the first such line, and between its sources, does not count.
func (t *takeover) countLines(name string, lines map[string]bool) (known, unknown int) {
	text, _ := t.p.Text(name)         // what is not text has no lines
	doc, _ := frontmatter.Parse(text) // an unclosed header counts as text
	inBanner := false
	for line := range strings.Lines(doc.Body) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line == "---":
		case lines[line]:
			known, inBanner = known+1, false
		case t.hasBanner(line) || inBanner:
			inBanner = true
		default:
			unknown++
		}
	}
	return known, unknown
}

func (t *takeover) hasBanner(text string) bool {
	return slices.ContainsFunc(t.Banners, func(banner string) bool { return strings.Contains(text, banner) })
}

// instructionOutputs returns the instruction files and rules that the generator has written.
func (t *takeover) instructionOutputs(lines map[string]bool) []string {
	harness := agent.HarnessFiles()
	candidates := t.filesIn(slices.Concat(harness.Instructions, memoryDirs))
	nested := append(target.InstructionFiles(target.All, true), source.InstructionsFile)
	for _, folder := range nestedFolders(t.p, t.config, nested...) {
		for _, name := range nested {
			candidates = append(candidates, folder+"/"+name)
		}
	}
	return slices.DeleteFunc(candidates, func(name string) bool {
		text, _ := t.p.Text(name) // what is not text is no output
		if strings.HasPrefix(name, source.RulesDir+"/") && len(t.state.Outputs) > 0 ||
			slices.ContainsFunc(strings.Split(text, "\n"), markdown.IsMarker) {
			return true // it is agentrig's by now
		}
		known, unknown := t.countLines(name, lines)
		return !t.hasBanner(text) && (known <= unknown || t.isOfLeftSource(name))
	})
}

// isOfLeftSource reports whether a file was written from a source that is not imported, or is a person's own.
func (t *takeover) isOfLeftSource(name string) bool {
	return agent.IsPersonalFile(name) || slices.ContainsFunc(t.p.Notes, func(note plan.Note) bool {
		return strings.HasPrefix(note.Path, t.Dir+"/") && stemOf(note.Path) == stemOf(name)
	})
}

// namesakes returns the agents' rules, skills, subagents and commands that have the name of one that is imported.
func (t *takeover) namesakes() []string {
	harness := agent.HarnessFiles()
	rules, roles, commands := targetsByStem{}, targetsByStem{}, targetsByStem{}
	if !t.Concatenates {
		for _, rule := range t.Rules {
			rules[stemOf(rule.Path)] = rule.Targets
		}
		for _, text := range t.Instructions {
			rules[stemOf(text.Path)] = nil
		}
	}
	for _, role := range t.Roles {
		roles[stemOf(role.Path)] = role.Targets
	}
	for _, command := range t.Commands {
		commands[stemOf(command.Path)] = command.Targets
	}
	among := func(dirs []string, sources targetsByStem) []string {
		return slices.DeleteFunc(t.filesIn(dirs), func(name string) bool {
			targets, found := sources[stemOf(name)]
			return !found || !t.writesAt(name, targets) || slices.Contains(dirs, name) ||
				strings.HasPrefix(name, source.RulesDir+"/") || strings.HasPrefix(name, source.CommandsDir+"/")
		})
	}
	found := slices.Concat(among(slices.Concat(harness.Instructions, memoryDirs), rules),
		among(harness.Subagents, roles), among(harness.Commands, commands))
	for _, skill := range t.Skills {
		found = append(found, t.copiesOf(skill, harness.Skills)...)
	}
	return found
}

type targetsByStem map[string]source.Targets

// writesAt reports whether the generator would put a source with those targets into the folder that holds name.
func (t *takeover) writesAt(name string, targets source.Targets) bool {
	owners := target.Owners([]string{name})
	return len(owners) == 0 || slices.ContainsFunc(owners, func(owner *target.Target) bool {
		return t.Agents.Has(owner.ID) && targets.Has(owner.ID)
	})
}

func (t *takeover) copiesOf(skill generator.Skill, dirs []string) []string {
	var files []string
	for _, dir := range dirs {
		// Once agentrig has compiled, the shared folder holds sources. ruler also fills Claude Code's for others.
		isSources, isShared := dir == source.SkillsDir && len(t.state.Outputs) > 0, dir == agent.ClaudeCode.SkillCopy
		if !isSources && (isShared && t.Concatenates || t.writesAt(dir, skill.Targets)) {
			files = append(files, t.filesIn([]string{dir + "/" + skill.Name})...)
		}
	}
	return files
}

// filesIn returns those of the paths that are files, and the files below the others.
func (m *importer) filesIn(paths []string) []string {
	var files []string
	for _, name := range paths {
		below, _ := m.p.Walk(name) // as many as can be found
		if files = append(files, below...); m.p.Kind(name) == plan.Regular {
			files = append(files, name)
		}
	}
	return files
}

// stemOf returns a file's name without its extension, which may have two parts.
func stemOf(name string) string {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	for _, kind := range []string{".instructions", ".prompt", ".agent"} {
		stem = strings.TrimSuffix(stem, kind)
	}
	return stem
}
