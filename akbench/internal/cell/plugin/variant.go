package plugin

import (
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/blind"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Variant returns all that would give the layout away to a judge: its plugins, whether on or off, and the
// repository's own instructions.
func (l *Layout) Variant() (v blind.Variant, err error) {
	addText := func(files ...*workspace.File) {
		for _, file := range files {
			v.Texts = append(v.Texts, string(file.Content()))
		}
	}
	for _, change := range l.Changes {
		v.Files = append(v.Files, change.Path)
		addText(change.Old, change.New)
	}
	sets := []files{l.home}
	for _, p := range l.plugins {
		v.Names = slices.Concat(v.Names, []string{p.Descriptor.ID}, p.skills, slices.Collect(maps.Keys(p.servers)))
		sets = append(sets, p.content, p.pages)
	}
	for _, set := range sets {
		addText(slices.Collect(maps.Values(set))...)
	}
	steering := agent.HarnessFiles().Paths()
	for _, path := range l.target.Base.Paths() {
		if blind.Among(steering, path) {
			file, err := l.target.Base.File(path)
			if err != nil {
				return v, err
			}
			addText(file)
		}
	}
	return v, nil
}
