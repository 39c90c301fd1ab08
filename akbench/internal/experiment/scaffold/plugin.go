package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// pluginArgument is TYPE:PATH#REF with its path made absolute, or a plugin that is already declared.
type pluginArgument struct {
	declared        *descriptor.Plugin
	kind, path, ref string
	// parts narrows the plugin; safety says that they read as safety rules.
	parts  []string
	safety bool
}

func (d *Draft) parsePlugin(given string) (pluginArgument, error) {
	declared, err := d.registry.Plugins.Find(given)
	if err == nil {
		return pluginArgument{declared: declared, kind: declared.Type}, nil
	}
	kind, location, hasPath := strings.Cut(given, ":")
	if types := descriptor.AgentPluginTypes(); !slices.Contains(types, kind) {
		if hasPath {
			err = exitcode.Unknown("plugin type", kind, types).WithStatus(exitcode.WrongUsage)
		}
		return pluginArgument{}, err
	}
	if location == "" {
		return pluginArgument{kind: kind}, nil
	}
	cwd, err := os.Getwd()
	path, ref := splitRef(cwd, location)
	return pluginArgument{kind: kind, path: descriptor.ResolvePath(cwd, path), ref: ref}, err
}

// splitRef splits PATH#REF after the longest path that exists, since both may hold a #.
func splitRef(cwd, location string) (path, ref string) {
	for i := len(location); i > 0; i = strings.LastIndex(location[:i], "#") {
		if fspath.Exists(descriptor.ResolvePath(cwd, location[:i])) {
			return location[:i], strings.TrimPrefix(location[i:], "#")
		}
	}
	path, ref, _ = strings.Cut(location, "#")
	return path, ref
}

func (d *Draft) addPlugin(given string) error {
	argument, err := d.parsePlugin(given)
	if err != nil {
		return err
	}
	name := argument.kind
	if argument.path != "" {
		name = filepath.Base(argument.path)
		// A repository's name alone would not say what is switched on and off.
		if argument.kind == descriptor.AgentrigPlugin || fspath.Exists(filepath.Join(argument.path, ".git")) {
			name += "-" + argument.kind
		}
	}
	declared, err := d.declare(argument, name+" "+argument.ref)
	if err != nil {
		return err
	}
	if !slices.Contains(d.plugins, declared.ID) {
		d.plugins = append(d.plugins, declared.ID)
	}
	return plugin.Check(d.project, declared)
}

// addVersions declares the plugins of --compare.
func (d *Draft) addVersions() (err error) {
	if len(d.Compare) == 1 {
		return exitcode.Usage("--compare is given once, and a comparison takes two versions").
			WithHint("give the baseline first, as in --compare instructions:.#main --compare instructions:.")
	}
	arguments := make([]pluginArgument, len(d.Compare))
	for i, given := range d.Compare {
		if arguments[i], err = d.parsePlugin(given); err != nil {
			return err
		}
	}
	for i, argument := range arguments {
		declared, err := d.declare(argument, argument.versionName(arguments))
		if err != nil {
			return err
		}
		if slices.Contains(d.versions, declared.ID) {
			return exitcode.Usage("--compare %s is given twice", d.Compare[i]).WithHint("give another version of it")
		}
		at, err := plugin.Locate(d.project, declared)
		if err == nil && !at.Absent() {
			err = plugin.Check(d.project, declared)
		}
		if err != nil {
			return err
		}
		if d.versions = append(d.versions, declared.ID); argument.kind != arguments[0].kind {
			d.versionFactor = "plugin"
		}
		d.versionFactor = cmp.Or(d.versionFactor, argument.kind)
	}
	for slices.Contains(d.plugins, d.versionFactor) {
		d.versionFactor += "-version"
	}
	return nil
}

// versionName says what sets a version apart from the others, and becomes the label of its arm.
func (a pluginArgument) versionName(all []pluginArgument) string {
	if a.path == "" {
		return a.kind
	}
	name, ref := filepath.Base(a.path), a.ref
	for _, other := range all {
		switch {
		case other.path == a.path && other.ref != "":
			ref = cmp.Or(a.ref, "working-tree")
		case other.path != a.path && filepath.Base(other.path) == name:
			name = filepath.Base(filepath.Dir(a.path)) + " " + name
		}
	}
	return name + " " + ref
}

// declare returns the descriptor of a plugin, and makes one of about that name if there is none.
func (d *Draft) declare(a pluginArgument, name string) (*descriptor.Plugin, error) {
	if a.declared != nil {
		return a.declared, nil
	}
	setting := "  # Without a path, this is what each task's repository ships.\n"
	if a.path != "" {
		if rel, err := filepath.Rel(d.project.Root, a.path); err == nil {
			a.path = filepath.ToSlash(rel) // which also reaches workers
		}
		setting = "  path: " + scalar(a.path) + "\n"
	}
	if a.ref != "" {
		setting += "  ref: " + scalar(a.ref) + "\n"
	}
	if len(a.parts) > 0 {
		setting += fmt.Sprintf("  parts: %s\n  safety: %t # guessed from its words; if true, removal is never advised\n",
			flowList(a.parts), a.safety)
	}
	for _, p := range d.registry.Plugins.All() {
		if p.Type == a.kind && p.Path == a.path && p.Ref == a.ref && len(p.Servers) == 0 &&
			slices.Equal(p.Parts, a.parts) {
			return p, nil
		}
	}
	id, file := d.freePluginID(slug(name), a.kind)
	d.files[file] = string(d.project.WithSchema(file, "plugin",
		fmt.Appendf(nil, "id: %s\nversion: \"1.0.0\"\nplugin:\n  type: %s\n%s", scalar(id), a.kind, setting)))
	declared := &descriptor.Plugin{}
	return declared, d.register(descriptor.KindPlugin, file, declared)
}

// register reads a descriptor that is not yet written, and adds it to the registry.
func (d *Draft) register(kind descriptor.Kind, file string, into descriptor.Document) error {
	node, err := yamlfile.ParseOne(file, d.files[file])
	if err != nil {
		return err
	}
	if err := descriptor.Decode(node, into); err != nil {
		return err
	}
	return d.registry.Add(kind, into)
}

// freePluginID returns an id that no plugin, dimension or file has, and its file.
func (d *Draft) freePluginID(name, kind string) (id, file string) {
	for n := 0; ; n++ {
		id = []string{name, name + "-" + kind, fmt.Sprint(name, "-", n)}[min(n, 2)]
		file = filepath.Join(d.project.Paths.Descriptors, descriptor.KindPlugin.Folder(), id+".yaml")
		_, noPlugin := d.registry.Plugins.Find(id)
		_, noDimension := d.registry.Dimensions.Find(id)
		if _, noFile := os.Lstat(file); noPlugin != nil && noDimension != nil && noFile != nil {
			return id, file
		}
	}
}
