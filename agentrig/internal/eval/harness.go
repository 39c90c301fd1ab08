package eval

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// harnessPaths are the files and folders that make up a harness, at the root or in a subfolder.
var harnessPaths = agent.HarnessFiles().Paths()

// pathsToCopy returns what the harness arm gets in dir. Of agentrig's own folder, which holds the
// scenarios too, that is only what agents are told to read.
func pathsToCopy(dir string) []string {
	paths := slices.DeleteFunc(slices.Clone(harnessPaths), func(name string) bool { return name == ".agentrig" })
	return below(dir, append(paths, source.RolesDir, ".agentrig/harness", ".agentrig/PRINCIPLES.md", evaldir.Context))
}

func below(dir string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = path.Join(dir, name)
	}
	return paths
}

// harnessFolders returns the subfolders of root that may hold a part of a harness.
func harnessFolders(root string) []string {
	var names, dirs []string
	for _, name := range harnessPaths {
		top, _, _ := strings.Cut(name, "/")
		names = append(names, top)
	}
	for _, found := range workspace.FindNested(root, slices.Compact(names), nil) {
		dirs = append(dirs, path.Dir(found))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// A Harness is a repository's agent files, as they are on disk.
type Harness struct {
	files workspace.Diff
	// nested holds the files of each subfolder that has its own.
	nested map[string]workspace.Diff
}

// readHarness collects the harness of the repository that p shows, with the
// files that it imports, and nothing that would give a scenario away.
func readHarness(p *plan.Plan) (*Harness, error) {
	c := collector{p, map[string]bool{}}
	files, err := c.collect(pathsToCopy(".")...)
	if err != nil {
		return nil, err
	}
	h := &Harness{files: files, nested: map[string]workspace.Diff{}}
	for _, dir := range harnessFolders(p.Root()) {
		if files, err = c.collect(pathsToCopy(dir)...); err != nil {
			return nil, err
		}
		if len(files) > 0 {
			h.nested[dir] = files
		}
	}
	return h, nil
}

func (h *Harness) isEmpty() bool { return len(h.files)+len(h.nested) == 0 }

type collector struct {
	*plan.Plan
	seen map[string]bool
}

func (c collector) collect(queue ...string) (workspace.Diff, error) {
	var files workspace.Diff
	for ; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		resolved, err := c.Resolve(name)
		if err != nil || c.seen[name] || evaldir.IsPrivate(resolved) || plan.IsBackup(name) {
			continue
		}
		c.seen[name] = true
		switch c.Kind(name) {
		case plan.Folder:
			inside, err := c.Walk(name)
			if err != nil {
				return nil, err
			}
			queue = append(queue, inside...)
		case plan.Regular:
			file, err := c.Read(name)
			if err != nil {
				return nil, err
			}
			copied := &workspace.File{Mode: workspace.Regular, Data: file.Data}
			if file.Executable {
				copied.Mode = workspace.Executable
			}
			files, queue = append(files, workspace.Change{Path: name, New: copied}), append(queue,
				imports(name, file.Data)...)
		default:
		}
	}
	return files, nil
}

func imports(name string, data []byte) []string {
	var paths []string
	for _, imported := range mdfile.Imports(string(data)) {
		if path.Ext(name) == ".md" && path.Ext(imported) == ".md" {
			paths = append(paths, path.Join(path.Dir(name), imported))
		}
	}
	return paths
}

// install lays the harness over the project in tree. A nil Harness is the baseline's.
func (h *Harness) install(tree string) error {
	if h == nil {
		return nil
	}
	files := slices.Clone(h.files)
	for dir, own := range h.nested {
		if fspath.IsPlainDir(filepath.Join(tree, dir)) {
			files = append(files, own...)
		}
	}
	return files.Apply(tree)
}

// exportWithoutHarness writes the repository as it was at commit, less the
// harness that it had then, so that the arms differ by today's harness alone.
func exportWithoutHarness(ctx context.Context, root, commit, tree string) error {
	if err := workspace.Export(ctx, root, commit+":./", tree); err != nil {
		return err
	}
	var removals workspace.Diff
	for _, dir := range append(harnessFolders(tree), ".") {
		for _, name := range below(dir, harnessPaths) {
			removals = append(removals, workspace.Change{Path: name})
		}
	}
	return removals.Apply(tree)
}
