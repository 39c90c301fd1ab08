package plugin

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// isPage reports whether an imported file counts as instructions. Code, manifests and READMEs are
// the task's own: another version of one could break the task, or give its answer away.
func isPage(name string) bool {
	base := strings.ToLower(path.Base(name))
	return filepath.IsLocal(name) && slices.Contains([]string{".md", ".mdx", ".mdc", ".markdown"}, path.Ext(base)) &&
		withoutExtension(base) != "readme"
}

// followImports returns the pages that the named files import with @path, directly or through other pages.
func followImports(start []string, text func(name string) string) []string {
	queue, seen := slices.Clone(start), map[string]bool{}
	for _, name := range start {
		seen[name] = true
	}
	for i := 0; i < len(queue); i++ {
		for _, target := range mdfile.Imports(text(queue[i])) {
			target, _, _ = strings.Cut(target, "#")
			if name := path.Join(path.Dir(queue[i]), target); !seen[name] && !path.IsAbs(target) && isPage(name) {
				queue, seen[name] = append(queue, name), true
			}
		}
	}
	return queue[len(start):]
}

// folder returns the folder from which the plugin's files are named.
func (l Location) folder() string {
	if l.isFile() {
		return filepath.Dir(l.Top)
	}
	return l.Top
}

// importedSources returns the paths of the pages in the plugin's folder that only an import makes a part of it.
func (l Location) importedSources(own []string) (sources []string) {
	if l.plugin.Type != descriptor.InstructionsPlugin && l.plugin.Type != descriptor.AgentrigPlugin {
		return nil
	}
	folder := l.folder()
	exists := func(source string) bool {
		return fspath.Exists(source) && !fspath.IsDir(source) && fspath.ReallyHolds(folder, source)
	}
	content, _ := l.readSources(own) // reading the plugin reports that
	text := func(name string) string {
		if source := filepath.Join(folder, name); content[name] == nil && exists(source) {
			_ = content.readFrom(source, name) // likewise
		}
		return textOf(content[name])
	}
	for _, name := range followImports(l.importers(content), text) {
		source := filepath.Join(folder, name)
		if exists(source) && !slices.ContainsFunc(own, func(held string) bool { return fspath.Holds(held, source) }) {
			sources = append(sources, source)
		}
	}
	return sources
}

// importers names the files of content in which an agent follows imports.
func (l Location) importers(content files) []string {
	if l.isFile() {
		return content.paths()
	}
	return slices.DeleteFunc(content.paths(), func(name string) bool { return !isInstructions(name) })
}

// readImported returns the pages of importedSources, by their paths from the plugin's folder.
func (l Location) readImported() (files, error) {
	return l.readSources(l.importedSources(l.ownSources()))
}

// takePages removes the pages that the task's own instructions import, and gives the plugin those that its
// content imports. Where it has no such page itself, the task's is put back with it.
func (l *Layout) takePages(p *placed) error {
	taken, err := l.takeOwnPages()
	if err != nil {
		return err
	}
	p.pages = files{}
	followImports(p.source.importers(p.content), func(name string) string {
		switch {
		case p.content[name] != nil:
			return textOf(p.content[name])
		case p.source.imported[name] != nil:
			p.pages[name] = p.source.imported[name]
		case p.top != "" && fspath.Exists(filepath.Join(p.source.folder(), name)): // another part of the plugin
		case taken[path.Join(l.folderOf(p), name)] != nil:
			p.pages[name] = taken[path.Join(l.folderOf(p), name)]
		}
		return textOf(p.pages[name])
	})
	return nil
}

func (l *Layout) takeOwnPages() (taken files, err error) {
	taken = files{}
	importers := slices.DeleteFunc(slices.Clone(l.tree.base.Paths()), func(name string) bool {
		return !isInstructions(name)
	})
	followImports(importers, func(name string) string {
		file, readErr := l.tree.base.File(name)
		err = cmp.Or(err, readErr)
		if file != nil && !isHarness(name) { // a skill or a wiki page is another plugin's to remove
			taken[name], l.tree.edits[name] = file, nil
		}
		return textOf(file)
	})
	return taken, err
}

// folderOf returns the folder of the workspace in which a plugin's files are placed.
func (l *Layout) folderOf(p *placed) string {
	if p.Descriptor.Path == "" {
		return ""
	}
	return l.target.Subdir
}
