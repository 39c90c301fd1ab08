package bind

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// DescriptorFiles returns the files from which another machine could make the
// same plan. Agents, runtimes and plugins that play no part in it are left out.
func (p *Plan) DescriptorFiles() (files []string) {
	for _, kind := range descriptor.Kinds() {
		private := kind == descriptor.KindAgent || kind == descriptor.KindRuntime || kind == descriptor.KindPlugin
		for _, d := range p.registry.All(kind) {
			if !private || p.pinned[d] || d.Head().ID == p.File.Agent.ID {
				files = append(files, d.Head().File)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Files returns the files and folders that the plan's descriptors name by a
// relative path: a plugin's, an image's build context, and an agent's or a runtime's own scripts.
func (p *Plan) Files() (files []string) {
	add := func(paths ...string) {
		for _, path := range paths {
			if fspath.Exists(filepath.Join(p.project.Root, path)) && isRelative(path) {
				files = append(files, filepath.Join(p.project.Root, path))
			}
		}
	}
	// Only a program, or the script that it is given, can be a file that the run sees.
	addScript := func(command []string) {
		for _, word := range command[:min(max(2, attempt.ScriptIndex(command)+1), len(command))] {
			if info, err := os.Stat(filepath.Join(p.project.Root, word)); err == nil && info.Mode().IsRegular() {
				add(word)
			}
		}
	}
	for d := range p.pinned {
		switch d := d.(type) {
		case *descriptor.Plugin:
			if isRelative(d.Path) && d.Ref == "" {
				files = append(files, p.locations[d].Sources()...)
			}
		case *descriptor.Agent:
			add(d.Files...)
			addScript(d.Command)
		case *descriptor.Environment:
			if d.Dockerfile != "" {
				add(filepath.Dir(d.Dockerfile))
			}
		case *descriptor.Runtime:
			if d.Managed != nil {
				add(d.Managed.ConfigFile)
				addScript(d.Managed.Command)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func isRelative(path string) bool {
	return path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~")
}
