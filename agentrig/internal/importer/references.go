package importer

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// vacated maps each imported file or folder that is gone to its new place.
func (m *importer) vacated() map[string]string {
	gone := map[string]string{}
	for _, item := range m.items {
		if !item.Edit && !strings.Contains(item.From, "#") && len(m.filesIn([]string{item.From})) == 0 {
			gone[item.From] = item.To
		}
	}
	for from, to := range maps.Clone(gone) { // a folder that has moved whole
		if dir := path.Dir(from); path.Base(dir) == path.Base(path.Dir(to)) && len(m.filesIn([]string{dir})) == 0 {
			gone[dir] = path.Dir(to)
		}
	}
	return gone
}

// followMoves makes the sources point to each other where they named an imported file that will not be written again.
func (m *importer) followMoves() error {
	gone := m.vacated()
	if len(gone) == 0 {
		return nil
	}
	build, err := compile.Survey(m.ctx, m.p, compile.Options{Targets: m.options.Targets})
	if err != nil {
		return err
	}
	// An import of a compiled file would not be found until that is written, so it follows the text too.
	imports := mdfile.Imports(build.Sources.Instructions)
	for _, output := range build.Outputs {
		if output.Kind != compile.RuleFile || !slices.ContainsFunc(imports, func(name string) bool {
			return path.Clean(name) == output.Path
		}) {
			delete(gone, output.Path)
		}
		for dir := path.Dir(output.Path); dir != "."; dir = path.Dir(dir) {
			delete(gone, dir)
		}
	}
	names := []string{source.InstructionsFile}
	for _, rule := range slices.Concat(build.Sources.Nested, build.Sources.Rules) {
		names = append(names, rule.Path)
	}
	for _, item := range m.items { // a skill or command that was there before may be someone else's to update
		if !item.Edit && (path.Dir(item.To) == source.SkillsDir || strings.HasPrefix(item.To, source.CommandsDir+"/")) {
			names = append(names, slices.DeleteFunc(m.filesIn([]string{item.To}), func(name string) bool {
				return path.Ext(name) != ".md" || !m.p.IsStaged(name)
			})...)
		}
	}
	for _, name := range names {
		if err := m.retarget(name, gone, build.Blocks); err != nil {
			return err
		}
	}
	return nil
}

func (m *importer) retarget(name string, gone map[string]string, blocks []compile.Block) error {
	before, _ := m.p.Text(name) // what is not text names no file
	text := markdown.Retarget(before, path.Dir(name), func(old string) (string, bool) {
		for dir := old; dir != path.Dir(dir); dir = path.Dir(dir) {
			if to := gone[dir]; to != "" {
				return to + strings.TrimPrefix(old, dir), true
			}
		}
		return "", false
	})
	if text == before {
		return nil
	}
	for _, block := range blocks {
		// A change inside a compiled block would pass for someone's edit.
		if old, ok := markdown.FindBlock(before, block.Name); ok && name == source.InstructionsFile {
			text = markdown.SetBlock(text, block.Name, old.Content)
		}
	}
	return m.writeSource(name, text)
}
