package toolchain

import (
	"cmp"
	"encoding/json"
	"strings"
)

// NodePackage is what package.json declares.
type NodePackage struct {
	Name, Description, Type                string
	PackageManager                         string
	Scripts                                map[string]string
	Dependencies, DevDependencies          map[string]string
	PeerDependencies, OptionalDependencies map[string]string
	Engines, Volta                         struct{ Node string }
	// These take several forms: a text, a list or a table.
	Workspaces, Main, Module, Exports, Bin, Jest, Mocha any
}

// NodePackage returns as much of package.json as can be read. npm explains a broken one better.
func (p Project) NodePackage() (manifest NodePackage) {
	_ = json.Unmarshal([]byte(p.text("package.json")), &manifest)
	return manifest
}

// Uses reports whether the package depends on another, if only for development.
func (n NodePackage) Uses(name string) bool {
	return cmp.Or(n.DevDependencies[name], n.Dependencies[name]) != ""
}

// HasDependencies reports whether there is anything to install.
func (n NodePackage) HasDependencies() bool { return len(n.Dependencies)+len(n.DevDependencies) > 0 }

// isStub recognises a package.json that only says how the files beside it load, as folders of tests often have.
func (n NodePackage) isStub() bool {
	return n.Type != "" && n.Name == "" && len(n.Scripts) == 0 && !n.HasDependencies()
}

// HasNpmLock reports whether "npm ci" has a lock file to follow.
func (p Project) HasNpmLock() bool { return p.hasAny("package-lock.json", "npm-shrinkwrap.json") }

func nodeStack(p Project) *Stack {
	manifest := p.NodePackage()
	declared, _, _ := strings.Cut(manifest.PackageManager, "@")
	manager := append(p.NodeManagers(), "npm")[0]
	script := func(names ...string) string {
		for _, name := range names {
			if body := manifest.Scripts[name]; body != "" && !strings.Contains(body, "no test specified") {
				// "bun test" would start Bun's own runner and not the script.
				if manager == "bun" || manager == "npm" && name != "test" {
					return manager + " run " + name
				}
				return manager + " " + name
			}
		}
		return ""
	}
	stack := &Stack{
		Name: "Node.js", Description: manifest.Description, Manifest: "package.json",
		Install: manager + " install", Build: script("build", "compile"), Test: script("test", "test:unit"),
		Lint:  script("lint", "typecheck"),
		Setup: []Action{{"actions/setup-node@v4", []string{"node-version: lts/*"}}},
	}
	if p.Has(".nvmrc") {
		stack.Setup[0].With = []string{"node-version-file: .nvmrc"}
	}
	switch {
	case manager == "npm" && p.HasNpmLock():
		stack.Install = "npm ci"
	case manager == "bun":
		stack.Name, stack.Setup = "Bun", []Action{{Uses: "oven-sh/setup-bun@v2"}}
	case manager == "pnpm" && declared == "":
		stack.Setup = append(stack.Setup, Action{"pnpm/action-setup@v4", []string{"version: 10"}})
	case manager == "pnpm":
		stack.Setup = append(stack.Setup, Action{Uses: "pnpm/action-setup@v4"})
	}
	return stack
}

// NodeManagers returns the package manager that package.json declares, or else each one that has a lock file here.
func (p Project) NodeManagers() []string {
	declared, _, _ := strings.Cut(p.NodePackage().PackageManager, "@")
	var locked []string
	for _, manager := range [][]string{
		{"pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock", "bun.lockb"},
		{"npm", "package-lock.json", "npm-shrinkwrap.json"},
	} {
		if manager[0] == declared {
			return []string{declared}
		}
		if p.hasAny(manager[1:]...) {
			locked = append(locked, manager[0])
		}
	}
	return locked
}
