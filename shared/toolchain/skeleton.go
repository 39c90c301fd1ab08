package toolchain

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// installInputs names, by package manager, the files that decide what it installs.
var installInputs = map[string][]string{
	"npm": nodeInputs, "pnpm": nodeInputs, "yarn": nodeInputs, "bun": nodeInputs,
	"uv": {"pyproject.toml", "uv.lock", "uv.toml", "*.whl"}, "poetry": {"pyproject.toml", "poetry.lock", "poetry.toml", "*.whl"},
	"pip":   {"*requirements*.txt", "constraints*.txt", "*.whl"},
	"cargo": {"Cargo.toml", "Cargo.lock", "config.toml"},
	"mvn":   {"pom.xml", "maven.config", "jvm.config", "extensions.xml", "settings.xml"},
}

var nodeInputs = []string{
	"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.*",
	"yarn.lock", ".yarnrc", ".yarnrc.yml", "bun.lock", "bun.lockb", "bunfig.toml", ".npmrc", "*.patch", "*.tgz",
}

// ManagersIn returns the package managers that shell commands name.
func ManagersIn(commands ...string) []string {
	words := strings.Fields(strings.Join(commands, " "))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(installInputs)), func(name string) bool {
		return !slices.Contains(words, name)
	})
}

// A Skeleton is a project without its code: enough to install its dependencies, and so fit to serve
// commits whose code differs.
type Skeleton struct {
	// Files holds the content of each file.
	Files map[string]string
	// Key is the same for two skeletons from which the same would be installed.
	Key string
}

// Skeleton returns what the named package managers read among files, which lists the whole project.
func (p Project) Skeleton(managers, files []string) Skeleton {
	var patterns []string
	for _, manager := range managers {
		patterns = append(patterns, installInputs[manager]...)
	}
	s := Skeleton{Files: map[string]string{}}
	var key strings.Builder
	for _, name := range files {
		switch base := path.Base(name); {
		case base == "package.json" && matches(patterns, base):
			installs := s.addNodePackage(p, name)
			fmt.Fprintf(&key, "%q %q\n", name, installs)
		case matches(patterns, base), slices.Contains(managers, "yarn") && inFolder([]string{".yarn"}, name):
			s.Files[name] = p.Read(name)
			fmt.Fprintf(&key, "%q %q\n", name, s.Files[name])
		case path.Ext(name) == ".rs" && slices.Contains(managers, "cargo"):
			s.Files[name] = "" // Cargo refuses a manifest whose targets are missing.
		}
	}
	s.Key = key.String()
	return s
}

// installFields are those of package.json that bear on what is installed.
var installFields = []string{
	"name", "bin", "workspaces", "packageManager", "dependencies", "devDependencies", "peerDependencies",
	"optionalDependencies", "peerDependenciesMeta", "dependenciesMeta", "overrides", "resolutions", "pnpm", "catalog",
	"catalogs", "trustedDependencies", "patchedDependencies", "allowScripts", "installConfig", "publishConfig",
}

// addNodePackage adds a package.json without the scripts that need the package's code, and returns the part that counts.
func (s Skeleton) addNodePackage(p Project, name string) (installs []byte) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(p.text(name)), &fields) != nil || fields == nil {
		s.Files[name] = p.Read(name)
		return []byte(s.Files[name])
	}
	manifest := p.In(path.Dir(name)).NodePackage()
	delete(fields, "scripts")
	if script := manifest.Scripts["postinstall"]; onlyPatches(script) {
		fields["scripts"], _ = json.Marshal(map[string]string{"postinstall": script})
	}
	whole, _ := json.Marshal(fields) // What was decoded can be encoded.
	s.Files[name] = string(whole)
	// A program of the workspace is linked into node_modules/.bin only if its file is there.
	for _, program := range textsIn(manifest.Bin) {
		if program = path.Join(path.Dir(name), program); slices.Contains(ScriptExtensions, path.Ext(program)) &&
			filepath.IsLocal(program) {
			s.Files[program] = "#!/usr/bin/env node\n"
		}
	}
	maps.DeleteFunc(fields, func(field string, _ json.RawMessage) bool {
		return field != "scripts" && !slices.Contains(installFields, field)
	})
	installs, _ = json.Marshal(fields)
	return installs
}
