package bundled

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Options says what Install leaves out or replaces.
type Options struct {
	NoConfig bool
	// ForceConfig replaces the configuration, after a backup.
	ForceConfig bool
	// NoExamples leaves out the tasks and the experiments.
	NoExamples bool
}

// Report says what Install did. Its paths are absolute.
type Report struct {
	CreatedDirs   []string `json:"created_dirs"`
	CreatedFiles  []string `json:"created_files"`
	ConfigPath    string   `json:"config_path"`
	ConfigWritten bool     `json:"config_written"`
	ConfigBackup  string   `json:"config_backup,omitempty"`
	Descriptors   int      `json:"descriptors_added"`
	Tasks         int      `json:"tasks_added"`
}

// Install adds to a project what it lacks, and changes nothing that is there.
func Install(p *project.Project, options Options) (*Report, error) {
	files, err := Files()
	if err != nil {
		return nil, err
	}
	in := installer{project: p, options: options}
	in.ConfigPath = cmp.Or(p.ConfigFile, p.Path(project.ConfigPath))
	in.declared, _ = descriptor.Scan(p.Paths.Descriptors)
	// More tasks would change every experiment that selects them all.
	in.options.NoExamples = options.NoExamples || len(task.Scan(p.Root, p.Paths.Datasets)) > 0

	if err := in.makeFolders(); err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := in.install(file); err != nil {
			return nil, err
		}
	}
	return &in.Report, nil
}

type installer struct {
	Report
	project  *project.Project
	options  Options
	declared *descriptor.Registry
}

func (in *installer) makeFolders() error {
	paths := in.project.Paths
	for _, dir := range []string{
		paths.Data, paths.Artifacts, paths.Workspaces, paths.RuntimeInstances, paths.Repositories, paths.Logs,
		paths.Reports, paths.Descriptors, paths.Datasets, in.project.Path(project.ExperimentsDir),
	} {
		if fspath.Exists(dir) {
			continue
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		in.CreatedDirs = append(in.CreatedDirs, dir)
	}
	if !slices.Contains(in.CreatedDirs, paths.Data) {
		return nil
	}
	_, err := in.create(filepath.Join(paths.Data, ".gitignore"), "", []byte("*\n"))
	return err
}

func (in *installer) install(file File) error {
	top, rest, _ := strings.Cut(file.Path, "/")
	switch {
	case file.Path == project.ConfigPath:
		return in.installConfig(file)
	case top == "descriptors":
		return in.installDescriptors(rest, file.Data)
	case in.options.NoExamples:
		return nil
	case top == "datasets" && path.Base(rest) == task.FileName:
		in.Tasks++
		_, err := in.create(filepath.Join(in.project.Paths.Datasets, rest), "task", file.Data)
		return err
	case top == "datasets" && path.Base(path.Dir(rest)) == "calibration":
		_, err := in.create(filepath.Join(in.project.Paths.Datasets, rest), "calibration", file.Data)
		return err
	case top == "datasets":
		_, err := in.create(filepath.Join(in.project.Paths.Datasets, rest), "", file.Data)
		return err
	case path.Dir(file.Path) == project.ExperimentsDir:
		_, err := in.create(in.project.Path(file.Path), "experiment", file.Data)
		return err
	default:
		_, err := in.create(in.project.Path(file.Path), "", file.Data)
		return err
	}
}

func (in *installer) installConfig(file File) (err error) {
	switch {
	case in.options.NoConfig:
		return nil
	case in.options.ForceConfig && in.project.ConfigFile != "":
		if in.ConfigBackup, err = safefile.Backup(in.ConfigPath); err != nil {
			return err
		}
		in.ConfigWritten = true
		return safefile.Write(in.ConfigPath, in.project.WithSchema(in.ConfigPath, "config", file.Data), 0o666)
	default:
		in.ConfigWritten, err = in.create(in.ConfigPath, "config", file.Data)
		return err
	}
}

// installDescriptors leaves out those whose ids the project declares, which
// they would otherwise clash with or supersede.
func (in *installer) installDescriptors(name string, data []byte) error {
	kind, err := descriptor.ParseKind(path.Dir(name))
	if err != nil {
		return err
	}
	nodes, err := yamlfile.Parse(name, string(data))
	if err != nil {
		return err
	}
	documents, err := kind.Decode(nodes)
	if err != nil {
		return err
	}
	var lacking []int
	for i, d := range documents {
		if _, err := descriptor.Find(string(kind), in.declared.All(kind), d.Head().ID); err != nil {
			lacking = append(lacking, i)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	created, err := in.create(filepath.Join(in.project.Paths.Descriptors, name), string(kind), onlyItems(data, lacking))
	if created {
		in.Descriptors += len(lacking)
	}
	return err
}

// onlyItems cuts a bundled YAML list down to the given items, and leaves any other file whole.
func onlyItems(data []byte, items []int) (kept []byte) {
	item := -1
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("- ")) {
			item++
		}
		if item < 0 || slices.Contains(items, item) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// create writes a file unless one is there. It spares the hundreds of files
// their fsyncs, since running init again restores them.
func (in *installer) create(path, schema string, data []byte) (created bool, err error) {
	if schema != "" {
		data = in.project.WithSchema(path, schema, data)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return false, errors.Join(err, os.Remove(path))
	}
	in.CreatedFiles = append(in.CreatedFiles, path)
	return true, nil
}
