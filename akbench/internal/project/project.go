// Package project finds an akbench project and reads its configuration.
package project

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// The fixed places in a project, from its root.
const (
	ConfigPath     = "configs/defaults.yaml"
	ExperimentsDir = "configs/experiments"
	SchemasDir     = "configs/schemas"
)

// Project is a folder of descriptors, tasks and results, with its configuration.
type Project struct {
	Root string
	// ConfigFile is empty when the project runs on the defaults.
	ConfigFile string
	// Found is false when nothing marks Root as a project, and it is merely
	// the current folder.
	Found bool
	// UploadedRevisions is, on a worker, the folder of the plugins that were taken from git for it.
	UploadedRevisions string
	Config
}

// Options holds what the command line says about the project.
type Options struct {
	Root       string
	ConfigFile string
	// IgnoreConfig opens the project on the defaults, so that a broken file can be replaced.
	IgnoreConfig bool
}

// Open finds the project and reads its configuration. Each setting comes from
// the first of: the environment, the project's .env, the file, the default.
func Open(options Options) (*Project, error) {
	givenRoot := cmp.Or(options.Root, os.Getenv("AKBENCH_HOME"))
	p, err := locate(givenRoot, cmp.Or(options.ConfigFile, os.Getenv("AKBENCH_CONFIG")))
	if err != nil {
		return nil, err
	}
	settings := &yamlfile.Node{File: "the default configuration"}
	if p.ConfigFile != "" && !options.IgnoreConfig {
		if settings, err = yamlfile.ReadOne(p.ConfigFile); err != nil {
			return nil, err
		}
	}
	if err := p.decode(settings); err != nil {
		return nil, err
	}
	if p.ProjectRoot != "" && givenRoot == "" {
		p.Root, p.Found = descriptor.ResolvePath(p.Root, p.ProjectRoot), true
	}
	p.resolvePaths()
	return p, nil
}

// Path resolves a path from a configuration or a descriptor.
func (p *Project) Path(path string) string { return descriptor.ResolvePath(p.Root, path) }

// Rel shortens a path inside the project, for display.
func (p *Project) Rel(path string) string {
	if rel, ok := fspath.Below(p.Root, path); ok {
		return filepath.ToSlash(rel)
	}
	return path
}

// OwnPaths returns the project's files, which are no part of the code that it lies in.
func (p *Project) OwnPaths() []string {
	if !p.Found {
		return nil
	}
	return []string{
		p.Paths.Data, p.Paths.Datasets, p.Paths.Descriptors, p.Paths.Reports,
		fspath.AsSpelled(p.Path(ConfigPath)), p.Path(ExperimentsDir), p.Path(SchemasDir),
	}
}

// PrivateDirs returns the folders that no agent may see.
func (p *Project) PrivateDirs() []string {
	paths := p.Paths
	return []string{
		p.Root, paths.Data, paths.Datasets, paths.Artifacts, paths.Workspaces, paths.Repositories, paths.Reports,
	}
}

// WithSchema returns the YAML for the file at path with a first line that
// points editors to its schema, such as "task" or "agent".
func (p *Project) WithSchema(path, schema string, yaml []byte) []byte {
	target := filepath.Join(p.Path(SchemasDir), schema+".json")
	if rel, err := filepath.Rel(filepath.Dir(path), target); err == nil {
		target = rel
	}
	return append([]byte("# yaml-language-server: $schema="+filepath.ToSlash(target)+"\n"), yaml...)
}

func locate(root, configFile string) (*Project, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &Project{Root: descriptor.ResolvePath(cwd, root), Found: root != ""}
	if !p.Found {
		p.Root, p.Found = fspath.Nearest(cwd, isRoot)
		p.Root = cmp.Or(p.Root, cwd)
	}
	if configFile == "" {
		if path := fspath.AsSpelled(p.Path(ConfigPath)); fspath.Occupied(path) {
			p.ConfigFile = path
		}
		return p, nil
	}
	if p.ConfigFile, p.Found = descriptor.ResolvePath(cwd, configFile), true; !fspath.Exists(p.ConfigFile) {
		return nil, exitcode.New("config_not_found", "there is no configuration file %s", p.ConfigFile).
			WithHint("check --config and AKBENCH_CONFIG")
	}
	return p, nil
}

// isRoot recognises a folder that init has set up, or a checkout of the Python
// AK-Bench. Other programs also have a configs/defaults.yaml, so that alone is no mark.
func isRoot(dir string) bool {
	if fspath.Exists(filepath.Join(dir, ExperimentsDir)) &&
		fspath.Occupied(fspath.AsSpelled(filepath.Join(dir, ConfigPath))) ||
		fspath.Exists(filepath.Join(dir, "descriptors", descriptor.KindCategory.Folder())) {
		return true
	}
	var pyproject struct{ Project struct{ Name string } }
	text, err := textfile.Read(filepath.Join(dir, "pyproject.toml"), textfile.MiB)
	return err == nil && tomlfile.Unmarshal([]byte(text), &pyproject) == nil && pyproject.Project.Name == "ak-bench"
}

func (p *Project) decode(settings *yamlfile.Node) error {
	// A newer format has new keys too, but its version is the better explanation.
	var format struct {
		Version ConfigVersion `json:"schema_version"`
	}
	if err := settings.DecodeKnown(&format); err != nil {
		return err
	}
	dotenv, err := readDotenv(p.Path(".env"))
	if err != nil {
		return err
	}
	override(settings, append(dotenv, os.Environ()...))
	return settings.Decode(&p.Config)
}

func (p *Project) resolvePaths() {
	paths := &p.Paths
	resolve := func(path *string, parent, name string) {
		*path = p.Path(cmp.Or(*path, filepath.Join(parent, name)))
	}
	resolve(&paths.Data, p.Root, "data")
	resolve(&paths.Artifacts, paths.Data, "artifacts")
	resolve(&paths.Workspaces, paths.Data, "workspaces")
	resolve(&paths.RuntimeInstances, paths.Data, "runtime_instances")
	resolve(&paths.Repositories, paths.Data, "repositories")
	resolve(&paths.Logs, paths.Data, "logs")
	resolve(&paths.DatabaseFile, paths.Data, "akbench.sqlite")
	resolve(&paths.Reports, p.Root, "reports")
	resolve(&paths.Descriptors, p.Root, "descriptors")
	resolve(&paths.Datasets, p.Root, "datasets")
	resolve(&p.Logging.File, paths.Logs, "akbench.log")
}
