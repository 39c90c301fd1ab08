package task

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// MaxPromptSize limits a prompt's file, in bytes.
const MaxPromptSize = 1 * textfile.MiB

// Set is the tasks of a dataset, in order of category, then folder.
type Set []*Task

// Find returns the task that ref names: id@version, or id for its newest version.
func (s Set) Find(ref string) (*Task, error) { return descriptor.Find("task", s, ref) }

// Load reads the task in dir. Its relative source starts at root.
func Load(root, dir string) (*Task, error) {
	t := &Task{Dir: dir, Root: root}
	node, err := yamlfile.ReadOne(fspath.AsSpelled(t.Path(FileName)))
	if err != nil {
		return nil, err
	}
	if err := descriptor.Decode(node, t); err != nil {
		return nil, err
	}
	if folder := filepath.Base(filepath.Dir(dir)); strings.EqualFold(folder, t.Category) {
		t.Category = folder
	}
	if err := t.checkPaths(); err != nil {
		return nil, err
	}
	statement, err := textfile.Read(fspath.AsSpelled(t.Path(PromptFile)), MaxPromptSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if t.Statement = strings.TrimSpace(statement); t.Statement == "" {
		t.Statement = strings.TrimSpace(t.Description)
	}
	return t, nil
}

// LoadAll reads every task under datasetsDir, and fails on the first bad one.
func LoadAll(root, datasetsDir string) (Set, error) {
	var tasks Set
	for _, folder := range Scan(root, datasetsDir) {
		if folder.Err != nil {
			return nil, folder.Err
		}
		tasks = append(tasks, folder.Task)
	}
	return tasks, nil
}

// Folder is the outcome of reading one task's folder.
type Folder struct {
	Dir  string
	Task *Task // nil when it could not be read
	Err  error
}

// Name returns the task's uid, or the folder's name if the task cannot be read.
func (f Folder) Name() string {
	if f.Task == nil {
		return filepath.Base(f.Dir)
	}
	return f.Task.UID()
}

// Problems lists what is wrong with the folder or with the task in it.
func (f Folder) Problems(registry *descriptor.Registry) []string {
	if f.Err != nil {
		return []string{withHint(f.Err)}
	}
	return f.Task.Problems(registry)
}

// FindFolder returns the folder of the task that ref names. Another task's
// broken file does not get in the way.
func FindFolder(folders []Folder, ref string) (Folder, error) {
	var readable Set
	id, _, _ := strings.Cut(ref, "@")
	for _, folder := range folders {
		if folder.Err == nil {
			readable = append(readable, folder.Task)
		} else if filepath.Base(folder.Dir) == id || folder.Task != nil && folder.Task.ID == id {
			return folder, nil
		}
	}
	t, err := readable.Find(ref)
	if err != nil && len(readable) < len(folders) {
		return Folder{}, exitcode.Describe(err).
			WithHint(`it may be one that cannot be read: see "akbench dataset validate"`)
	} else if err != nil {
		return Folder{}, err
	}
	return Folder{Dir: t.Dir, Task: t}, nil
}

// SelectFolders returns the folders that refs name or, without refs, all. A category narrows the search.
func SelectFolders(all []Folder, category string, refs []string) (_ []Folder, err error) {
	folders := slices.DeleteFunc(slices.Clone(all), func(f Folder) bool {
		return category != "" && filepath.Base(filepath.Dir(f.Dir)) != category
	})
	if len(refs) == 0 {
		return folders, nil
	}
	chosen := make([]Folder, len(refs))
	for i, ref := range refs {
		if chosen[i], err = FindFolder(folders, ref); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

// Scan reads every task under datasetsDir and judges each one.
func Scan(root, datasetsDir string) []Folder {
	folders := findFolders(datasetsDir)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range folders {
		if folder := &folders[i]; folder.Err == nil {
			group.Go(func() error {
				folder.Task, folder.Err = Load(root, folder.Dir)
				return nil
			})
		}
	}
	_ = group.Wait() // each error stays with its folder

	first := map[string]*Task{}
	for i, folder := range folders {
		t := folder.Task
		if t == nil {
			continue
		}
		if other := first[t.UID()]; other != nil {
			folders[i].Err = t.Errorf("task %s is also in %s", t.UID(), other.Dir).
				WithHint("give one of them another id or version")
		}
		first[t.UID()] = t
	}
	return folders
}

// findFolders lists each <category>/<id> that holds a task file.
func findFolders(datasetsDir string) []Folder {
	var folders []Folder
	subfolders := func(dir string) (paths []string) {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			folders = append(folders, Folder{Dir: dir, Err: err})
		}
		for _, entry := range entries {
			// _sources holds code, and a hidden folder is one being written.
			path := filepath.Join(dir, entry.Name())
			if !strings.ContainsAny(entry.Name()[:1], "_.") && (entry.IsDir() || fspath.IsDir(path)) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	for _, category := range subfolders(datasetsDir) {
		for _, dir := range subfolders(category) {
			if fspath.Occupied(fspath.AsSpelled(filepath.Join(dir, FileName))) {
				folders = append(folders, Folder{Dir: dir})
			}
		}
	}
	return folders
}
