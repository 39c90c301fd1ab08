package plugin

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// isInstructions recognises the files that any agent loads as instructions.
func isInstructions(name string) bool {
	return inAny(name, harness.Instructions...)
}

func clearInstructions(_ context.Context, l *Layout, p *placed) error {
	if err := l.takeOwn(p, isInstructions); err != nil {
		return err
	}
	err := l.takePages(p)
	p.signs = append(l.textSigns(p.content), l.textSigns(p.pages)...)
	return err
}

func installInstructions(_ context.Context, l *Layout, p *placed) (string, error) {
	l.tree.edits.add(l.folderOf(p), p.pages)
	names := p.content.paths()
	switch {
	case len(names) == 0:
		return "", nil
	case p.Descriptor.Path == "":
		l.tree.edits.add("", p.content)
	case !fspath.IsDir(p.top):
		return l.addInstructions(names[0], p.content[names[0]])
	default:
		l.tree.edits.add(l.target.Subdir, p.content)
	}

	// A folder keeps its layout, but this agent may know the main file by another name.
	at := l.atStart
	if p.Descriptor.Path != "" {
		at = path.Clean
	}
	if !slices.ContainsFunc(l.client.instructions, func(name string) bool { return l.folderHas(p, at(name)) }) {
		for _, name := range []string{at("AGENTS.md"), at("CLAUDE.md"), at("GEMINI.md")} {
			if textOf(p.content[name]) != "" {
				return l.addInstructions(name, p.content[name])
			}
		}
	}
	return "as " + list(names), nil
}

// folderHas reports whether the plugin has a file. For a part, the other parts of
// its folder count too, so that it loads only where the whole would load it.
func (l *Layout) folderHas(p *placed, name string) bool {
	return p.content[name] != nil || len(p.Descriptor.Parts) > 0 &&
		slices.ContainsFunc(l.plugins, func(other *placed) bool {
			return other.top == p.top && other.content[name] != nil
		})
}

// addInstructions appends to the file that the agent loads at the start.
func (l *Layout) addInstructions(source string, file *workspace.File) (string, error) {
	added, err := textfile.Decode(source, file.Data)
	if err != nil {
		return "", err
	}
	// A new file could stop the agent from reading one that is there.
	name := l.atStart(l.client.instructions[0])
	for _, candidate := range slices.Backward(l.client.instructions) {
		if l.tree.has(l.atStart(candidate)) {
			name = l.atStart(candidate)
		}
	}
	name, err = l.tree.follow(name)
	if err != nil {
		return "", err
	}
	existing, err := l.tree.file(name)
	if err != nil {
		return "", err
	}
	text := strings.TrimLeft(textOf(existing)+"\n"+added, "\n")
	l.tree.edits[name] = regular([]byte(text))
	return "in " + name, nil
}

// list names the first few of many.
func list(names []string) string { return output.Some(names, 4) }
