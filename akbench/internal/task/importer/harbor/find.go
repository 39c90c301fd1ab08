// Package harbor reads tasks in Harbor's format, that of Terminal-Bench and SkillsBench. It executes nothing.
package harbor

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// The names in a task's folder.
const (
	configFile      = "task.toml"
	instructionFile = "instruction.md"
	environmentDir  = "environment"
	testsDir        = "tests"
	solutionDir     = "solution"
	stepsDir        = "steps"
	dockerfile      = "Dockerfile"
	// benchFlowFile marks BenchFlow's variant of the format.
	benchFlowFile = "task.md"
)

// maxSearched limits the files and folders among which tasks are sought.
const maxSearched = 200_000

// Find returns source if that is a task, or else the folders of the tasks below it, at any depth.
func Find(source string) ([]string, error) {
	if fspath.SameName(filepath.Base(source), configFile) {
		source = filepath.Dir(source)
	}
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	var dirs []string
	searched := 0
	err = fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if searched++; searched > maxSearched {
			return exitcode.ErrTooLarge.New("%s holds more than the limit of %d files outside tasks", source, maxSearched).
				WithHint("name the folder that holds the tasks")
		}
		if err != nil {
			return exitcode.New("no_tasks", "cannot search %s: %w", source, err).
				WithHint("name a task's folder, or a folder of tasks")
		}
		dir := filepath.Join(source, filepath.FromSlash(name))
		switch isHidden := name != "." && strings.HasPrefix(entry.Name(), "."); {
		case entry.Type().IsRegular():
			return nil
		case isHidden || entry.Name() == "node_modules":
		case fspath.IsDir(dir) && isTask(dir): // also through a link, of which people make a selection
			dirs = append(dirs, dir)
		default:
			return nil
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && len(dirs) == 0 {
		return nil, exitcode.New("no_tasks", "there is no %s in or below %s", configFile, source).
			WithHint("name a task's folder, or a folder of tasks")
	}
	return dirs, err
}

// isTask also takes a folder that lacks only its task.toml, so that it is refused aloud and not passed over.
func isTask(dir string) bool {
	has := func(name string) bool { return fspath.Occupied(fspath.AsSpelled(filepath.Join(dir, name))) }
	return has(configFile) || has(environmentDir) && slices.ContainsFunc([]string{instructionFile, benchFlowFile}, has)
}
