package compile

import (
	"context"
	"path"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// imported is a file that an AGENTS.md includes with @path, which most agents take for plain text.
type imported struct {
	path string
	// dir is the folder of that AGENTS.md.
	dir string
}

// findImports follows the imports of each AGENTS.md, those of the always-on rules included.
func (b *Build) findImports(ctx context.Context) {
	if b.p.IsPersonal() {
		return // its imports start from ~/, which any model can read
	}
	skipped := append(target.InstructionFiles(target.All, false), source.InstructionsFile) // their text is there already
	var follow func(text, from, dir string, depth int)
	follow = func(text, from, dir string, depth int) {
		for _, name := range mdfile.Imports(text) {
			found := imported{path.Join(from, name), dir}
			if path.IsAbs(name) || b.p.Kind(found.path) != plan.Regular || !source.IsPlainName(found.path) ||
				slices.Contains(skipped, found.path) || found.path == path.Join(dir, source.InstructionsFile) ||
				slices.Contains(b.imports, found) || slices.Contains(b.imports, imported{found.path, "."}) {
				continue
			}
			// A file that git ignores is personal, and no clone has it.
			text, err := b.p.Text(found.path)
			if err != nil || b.p.Ignored(ctx, []string{found.path})[found.path] {
				continue
			}
			if b.imports = append(b.imports, found); depth < target.MaxImportDepth {
				follow(text, path.Dir(found.path), dir, depth+1)
			}
		}
	}
	follow(b.Sources.OwnInstructions()+"\n"+b.alwaysOn(), ".", ".", 1)
	for _, nested := range b.Sources.Nested {
		if b.fitsInstructions(nested.Path) {
			follow(nested.Body, nested.Name, nested.Name, 1)
		}
	}
}

// alwaysImported returns the files that the root AGENTS.md imports.
func (b *Build) alwaysImported() []string {
	var files []string
	for _, found := range b.imports {
		if found.dir == "." {
			files = append(files, found.path)
		}
	}
	for _, entry := range b.unfollowedImports() {
		if entry.scope == alwaysScope && !slices.Contains(files, entry.name) {
			files = append(files, entry.name)
		}
	}
	return files
}
