package importer

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/git"
)

func (m *importer) importInstructions() error {
	// One list for all folders, so that git is asked once what it ignores.
	var paths []string
	destinations := map[string]string{}
	for _, dir := range append([]string{"."}, m.subfolders...) {
		for _, name := range target.InstructionFiles(m.agents, dir != ".") {
			paths = append(paths, path.Join(dir, name))
			destinations[path.Join(dir, name)] = path.Join(dir, source.InstructionsFile)
		}
	}
	paths = slices.DeleteFunc(paths, func(name string) bool {
		resolved, _ := m.p.Resolve(name)
		return m.p.IsLink(name) && destinations[resolved] == "" // it leads to a file that is not ours to move
	})
	for _, file := range m.written(paths, func(name string) string { return destinations[name] }) {
		text, ok := m.text(file)
		if !ok || m.wouldLeaveClones(file) {
			continue
		}
		to, apart, err := m.keepRootApart(file, text, destinations[file.path])
		if err == nil && !apart {
			err = m.importInstructionFile(file, text, to)
		}
		if err != nil {
			return err
		}
		if err := m.done(file, to); err != nil {
			return err
		}
		m.merged[file.path] = true
		m.adoptNested(file, path.Dir(destinations[file.path]))
	}
	return m.removeDeadLinks(paths)
}

// wouldLeaveClones reports, with a note, a subfolder's shared file in whose place would come one that git ignores.
func (m *importer) wouldLeaveClones(file found) bool {
	dir := path.Dir(file.path)
	return slices.ContainsFunc(m.agents, func(agent *target.Target) bool {
		if m.options.IncludeIgnored || agent.NestedRule == "" || path.Base(file.path) != agent.Copy ||
			!slices.Contains(m.subfolders, dir) {
			return false
		}
		rule := dir + "/" + agent.NestedRule
		if ignored := m.p.Ignored(m.ctx, []string{file.path, rule}); ignored[file.path] || !ignored[rule] {
			return false
		}
		m.note(file.path, "not imported, because git ignores the "+agent.NestedRule+" that would take its place")
		return true
	})
}

// adoptNested adopts the rule that takes the place of a subfolder's instruction file.
func (m *importer) adoptNested(file found, dir string) {
	for _, agent := range m.agents {
		if file.edited == nil && dir != "." && agent.NestedRule != "" && path.Base(file.path) == agent.Copy {
			m.adopt(dir + "/" + agent.NestedRule)
		}
	}
}

// removeDeadLinks removes the links to imported files that compile will not write again.
func (m *importer) removeDeadLinks(paths []string) error {
	isCopy := func(name string) bool {
		return slices.ContainsFunc(m.agents, func(agent *target.Target) bool { return agent.Copy == name })
	}
	for _, name := range paths {
		if resolved, _ := m.p.Resolve(name); m.p.IsLink(name) && m.seen[resolved] && !m.p.Exists(resolved) &&
			!isCopy(resolved) && !isCopy(name) {
			if err := m.p.Remove(plan.Change{Path: name, Reason: "led to an imported file"}); err != nil {
				return err
			}
		}
	}
	return nil
}

// claudePreamble is the line with which Claude Code opens the files that it drafts. It is untrue of AGENTS.md.
const claudePreamble = "This file provides guidance to Claude Code (claude.ai/code) " +
	"when working with code in this repository."

func (m *importer) importInstructionFile(file found, text, to string) error {
	known, err := m.p.Text(to)
	if err != nil {
		return err
	}
	if file.edited != nil && file.edited.Kind == compile.Copy {
		original, found := m.original(file.edited)
		if isEditOf(cmp.Or(original, known), text) && sameMarkers(known, text) {
			return m.applyToBody(to, edit{source.TrimBody(original), source.TrimBody(text), found})
		}
		text = markdown.NewPassages(original, text)
	} else if err := m.keepInUse(file.path); err != nil {
		return err
	}
	if file.edited == nil {
		text = m.moved(text, file.path, to)
	}
	text = withoutLines(text, func(line string) bool { return m.pointsToItself(line, to) || markdown.IsMarker(line) })
	if file.edited == nil {
		text = strings.Replace(text, "\n"+claudePreamble+"\n", "", 1)
	}
	known = withoutLines(known, func(line string) bool { return pointsTo(line, to, file.path) })
	if strings.TrimSpace(known) != "" && file.edited == nil && onlyRefers(text) {
		m.note(file.path, "only referred to "+source.InstructionsFile+", so its text is not added there")
		text = ""
	}
	if strings.TrimSpace(known) != "" {
		text = markdown.NewPassages(withoutLines(known, markdown.IsMarker),
			withoutLines(text, func(line string) bool { return line == "# "+path.Base(file.path) }))
	} else if rest, ok := strings.CutPrefix(text, "# "+path.Base(file.path)+"\n"); ok {
		text = "# " + source.InstructionsFile + "\n" + rest
	}
	if text = source.TrimBody(text); text == "" && known == "" && !m.p.Exists(to) {
		return nil
	}
	return m.writeSource(to, insertBeforeBlocks(known, mdfile.WithFenceClosed(text)))
}

// onlyRefers reports whether a text is a few words that send an agent to AGENTS.md, under any headings.
func onlyRefers(text string) bool {
	const longest = 300
	prose := strings.TrimSpace(withoutLines(text, func(line string) bool { return strings.HasPrefix(line, "#") }))
	sentences := strings.FieldsFunc(strings.NewReplacer(". ", "\n", "; ", "\n").Replace(prose),
		func(r rune) bool { return r == '\n' })
	return prose != "" && len(text) <= longest && !slices.ContainsFunc(sentences, func(sentence string) bool {
		return !strings.Contains(sentence, source.InstructionsFile)
	})
}

// isEditOf reports whether text has most of the lines of base. Whoever wrote over a file did not mean to delete them.
func isEditOf(base, text string) bool {
	return 2*len(markdown.DroppedLines(base, text)) <= len(markdown.DroppedLines(base, ""))
}

// sameMarkers reports whether two texts have the same blocks, so that merging them by line leaves each block whole.
func sameMarkers(a, b string) bool {
	isText := func(line string) bool { return !markdown.IsMarker(line) }
	markers := func(text string) []string { return slices.DeleteFunc(strings.Split(text, "\n"), isText) }
	return slices.Equal(markers(a), markers(b))
}

// keepInUse leaves a sign that the repository uses the agent whose instruction file this is,
// since a compiled copy of AGENTS.md is none.
func (m *importer) keepInUse(name string) error {
	for _, agent := range m.agents {
		if agent.Copy == name && !agent.Default {
			return m.p.Mkdir(agent.Signs[0])
		}
	}
	return nil
}

// pointsToItself reports whether a line of an AGENTS.md only imports that file, or one that has become part of it.
func (m *importer) pointsToItself(line, name string) bool {
	return pointsTo(line, name, name) || line == "@"+m.p.Mention(name) && m.p.IsPersonal() ||
		line != "" && line[0] == '@' &&
			slices.ContainsFunc(target.InstructionFiles(m.agents, false), func(other string) bool {
				other = path.Join(path.Dir(name), other)
				return pointsTo(line, name, other) &&
					(m.merged[other] || m.outputs[other] != nil && m.outputs[other].Status < compile.Edited)
			})
}

// pointsTo reports whether a line of the file in does nothing but import a file, or is a link checked out as text.
func pointsTo(line, in, file string) bool {
	return line != "" && (line[0] == '@' || path.Base(line) == source.InstructionsFile) &&
		(path.Join(path.Dir(in), strings.TrimPrefix(line, "@")) == file || line == "../"+file)
}

// withoutLines drops the lines outside code for which drop, given the trimmed line, is true.
func withoutLines(text string, drop func(string) bool) string {
	var out strings.Builder
	for line, isCode := range mdfile.Lines(text) {
		if isCode || !drop(strings.TrimSpace(line)) {
			out.WriteString(line)
		}
	}
	return out.String()
}

// insertBeforeBlocks adds a passage after the user's own text, ahead of the blocks that end the file.
func insertBeforeBlocks(text, passage string) string {
	if passage == "" {
		return text
	}
	own := strings.TrimRight(text[:markdown.TrailingBlocks(text)], "\n")
	rest := strings.TrimLeft(text[len(own):], "\n")
	if rest != "" {
		rest = "\n" + rest
	}
	if own != "" {
		own += "\n\n"
	}
	return own + passage + "\n" + rest
}

// importBlocks takes edits to the compiled blocks of AGENTS.md out of them, and empties them for compile to fill.
func (m *importer) importBlocks() error {
	build := m.build
	if m.p.IsStaged(source.InstructionsFile) {
		var err error
		if build, err = compile.Survey(m.ctx, m.p, compile.Options{Targets: m.options.Targets}); err != nil {
			return err
		}
	}
	for _, block := range build.Blocks {
		if _, _, conflicted := markdown.ConflictSides(block.Present); block.Status < compile.Edited || conflicted {
			continue
		}
		if block.Name == compile.RulesBlock && !m.mayTakeRulesBack(build, block) {
			continue
		}
		own := strings.Join(block.AddedLines(), "\n")
		if block.Name == compile.RulesBlock {
			var err error
			if own, err = m.importRulesBlock(block); err != nil {
				return err
			}
		}
		text, err := m.p.Text(source.InstructionsFile)
		if err != nil {
			return err
		}
		text = insertBeforeBlocks(markdown.SetBlock(text, block.Name, ""), own)
		if err := m.p.WriteText(plan.Change{Path: source.InstructionsFile, Keep: plan.Archived, Reason: "imported"},
			text); err != nil {
			return err
		}
		if own != "" {
			m.items = append(m.items, Item{From: block.Key(), To: source.InstructionsFile, Edit: true})
		}
	}
	return nil
}

// mayTakeRulesBack reports whether the edits in the rules block of an AGENTS.md that git ignores may go to their rules.
func (m *importer) mayTakeRulesBack(build *compile.Build, block compile.Block) bool {
	if !build.IsPrivate(source.InstructionsFile) {
		return true
	}
	wanted := compile.SplitRules(block.Want)
	for name, text := range compile.SplitRules(block.Present) {
		if name != "" && text != wanted[name] && !m.mayMove(source.InstructionsFile, name) {
			return false
		}
	}
	return true
}

// importRulesBlock takes the edits in the block of always-on rules back to those rules, and returns the text that
// belongs to none.
func (m *importer) importRulesBlock(block compile.Block) (string, error) {
	original, record := block.Want, m.state.Outputs[block.Key()]
	if !record.Covers(source.InstructionsFile, []byte(original)) {
		committed := git.Committed(m.ctx, m.p.Root(), source.InstructionsFile)[source.InstructionsFile]
		found, _ := markdown.FindBlock(string(committed), block.Name)
		original = found.Content
	}
	known := record.Covers(source.InstructionsFile, []byte(original))
	before, after := compile.SplitRules(original), compile.SplitRules(block.Present)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if name == "" || known && before[name] == after[name] {
			continue
		}
		e := edit{m.moved(before[name], source.InstructionsFile, name), m.moved(after[name],
			source.InstructionsFile, name), known}
		if err := m.applyToBody(name, e); err != nil {
			return "", err
		}
		if m.p.IsStaged(name) {
			m.items = append(m.items, Item{From: block.Key(), To: name, Edit: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[name]; known && !kept && name != "" && m.p.Exists(name) {
			m.note(name, "goes back into AGENTS.md; delete this file to drop the rule")
		}
	}
	return after[""], nil
}
