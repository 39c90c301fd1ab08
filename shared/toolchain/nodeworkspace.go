package toolchain

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// nodeRoot returns the folder in which the dependencies of the package in dir are installed.
func (p Project) nodeRoot(dir string) string {
	for candidate := range upward(dir) {
		in := p.In(candidate)
		if !in.Has("package.json") {
			continue
		}
		for above := range upward(path.Dir(candidate)) {
			if above != candidate && isMember(p.In(above).workspacePatterns(), above, candidate) {
				return above
			}
		}
		if in.NodePackage().HasDependencies() || len(in.NodeManagers())+len(in.workspacePatterns()) > 0 {
			return candidate
		}
	}
	return dir
}

func (p Project) nodeManager() string { return append(p.NodeManagers(), "npm")[0] }

// workspacePatterns returns the globs of the workspace's packages. One that starts with ! excludes.
func (p Project) workspacePatterns() []string {
	if text := p.text("pnpm-workspace.yaml"); text != "" {
		var patterns []string
		if document, err := yamlfile.ParseOne("pnpm-workspace.yaml", text); err == nil && document.Get("packages") != nil {
			for _, item := range document.Get("packages").Items() {
				patterns = append(patterns, item.Text)
			}
		}
		return patterns
	}
	declared := p.NodePackage().Workspaces
	if table, ok := declared.(map[string]any); ok {
		declared = table["packages"]
	}
	return textsIn(declared)
}

// isMember reports whether the patterns of the workspace in root list dir.
func isMember(patterns []string, root, dir string) (member bool) {
	if !below(root, dir) {
		return false
	}
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if listed, _ := doublestar.Match(path.Clean(pattern), strings.TrimPrefix(dir, root+"/")); listed && excludes {
			return false
		} else if listed {
			member = true
		}
	}
	return member
}

// textsIn returns the strings anywhere in a decoded JSON value.
func textsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, textsIn(value[key])...)
		}
	}
	return texts
}

// workspaceMembers returns the folders of the packages of the workspace in root, which is one of them.
func (p Project) workspaceMembers(root string, files []string) []string {
	members, patterns := []string{root}, p.In(root).workspacePatterns()
	for _, name := range files {
		if dir := path.Dir(name); path.Base(name) == "package.json" && dir != root && isMember(patterns, root, dir) {
			members = append(members, dir)
		}
	}
	return members
}

// A Step is a shell command and the folder to run it in.
type Step struct {
	In  string `json:"in,omitempty" doc:"The folder to run it in, from the repository's top, which is the default."`
	Run string `json:"run" check:"required" doc:"A shell command."`
}

// Dir returns the step's folder, from the top.
func (s Step) Dir() string { return path.Clean(s.In) }

// CommandsOf returns the steps' commands.
func CommandsOf(steps []Step) (commands []string) {
	for _, step := range steps {
		commands = append(commands, step.Run)
	}
	return commands
}

// A BuildScope says how much of a JavaScript workspace is built for a suite.
type BuildScope int

// The scopes, from the least to the most.
const (
	BuildNothing      BuildScope = iota - 1
	BuildDependencies            // the workspace's packages that the tests' own depend on
	BuildOwnPackage              // those, and then the tests' own
	BuildWorkspace               // whatever the script at the top builds, or else every package
)

// Builds returns the repository's own scripts that build what a suite's files import, each after those that it needs.
// files lists the whole repository.
func (p Project) Builds(suite Suite, scope BuildScope, files []string) []Step {
	if suite.Toolchain != Node || scope == BuildNothing {
		return nil
	}
	root := p.nodeRoot(suite.Dir)
	b := buildOrder{Project: p, manager: p.In(root).nodeManager(), byName: map[string]string{}, visited: map[string]bool{}}
	if scope == BuildWorkspace && p.In(root).NodePackage().buildScript() != "" {
		b.add(root)
		return b.steps
	}

	members := p.workspaceMembers(root, files)
	for _, dir := range members {
		b.byName[p.In(dir).NodePackage().Name] = dir
	}
	var owners []string
	for _, name := range suite.Files {
		if owner, _ := p.PackageOf(name, Node); !slices.Contains(owners, owner) {
			owners = append(owners, owner)
			b.addNeedsOf(owner)
		}
	}
	if scope == BuildWorkspace { // Tests may import a package that they do not declare.
		for _, dir := range members {
			b.addImportable(dir)
		}
	}
	if scope >= BuildOwnPackage {
		for _, owner := range owners {
			b.add(owner)
		}
	}
	return b.steps
}

// A buildOrder gathers the builds of a workspace's packages, each once.
type buildOrder struct {
	Project
	manager string
	byName  map[string]string // the folder of each package
	visited map[string]bool
	steps   []Step
}

func (b *buildOrder) add(dir string) {
	name := b.In(dir).NodePackage().buildScript()
	if step := (Step{dir, b.manager + " run " + name}); name != "" && !slices.Contains(b.steps, step) {
		b.steps = append(b.steps, step)
	}
}

func (b *buildOrder) addNeedsOf(dir string) {
	if b.visited[dir] {
		return
	}
	b.visited[dir] = true
	for _, name := range b.In(dir).NodePackage().requirements() {
		if needed, isMember := b.byName[name]; isMember {
			b.addImportable(needed)
		}
	}
}

// addImportable adds what it takes for others to import the package in dir.
func (b *buildOrder) addImportable(dir string) {
	if b.addNeedsOf(dir); b.In(dir).lacksEntryPoint() {
		b.add(dir)
	}
}

// buildScript returns the name of the script that builds the package, if it has one.
func (n NodePackage) buildScript() string {
	for _, name := range []string{"build", "compile"} {
		if n.Scripts[name] != "" {
			return name
		}
	}
	return ""
}

// requirements returns the names of the packages that this one depends on in any way.
func (n NodePackage) requirements() (names []string) {
	for _, set := range []map[string]string{
		n.Dependencies, n.DevDependencies, n.PeerDependencies, n.OptionalDependencies,
	} {
		names = append(names, slices.Sorted(maps.Keys(set))...)
	}
	return names
}

// lacksEntryPoint reports whether the package points its importers at a file that a build has yet to make.
func (p Project) lacksEntryPoint() bool {
	manifest := p.NodePackage()
	entries := textsIn([]any{manifest.Main, manifest.Module, manifest.Exports, manifest.Bin})
	return slices.ContainsFunc(entries, func(entry string) bool {
		entry = path.Clean(entry)
		return !strings.HasPrefix(entry, "src/") && !p.hasAny(entry, entry+".js", entry+"/index.js")
	})
}
