package plugin

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// files holds files by their slash-separated paths.
type files map[string]*workspace.File

func (f files) paths() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) clone() files { return maps.Clone(f) }

// under returns the files in a folder, by their paths from it.
func (f files) under(folder string) files {
	inner := files{}
	for name, file := range f {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			inner[rest] = file
		}
	}
	return inner
}

// add lays other over a folder of f.
func (f files) add(folder string, other files) {
	for name, file := range other {
		f[path.Join(folder, name)] = file
	}
}

func (f files) diff() (diff workspace.Diff) {
	for _, name := range f.paths() {
		diff = append(diff, workspace.Change{Path: name, New: f[name]})
	}
	return diff
}

func filesOf(diff workspace.Diff) files {
	f := files{}
	for _, change := range diff {
		f[change.Path] = change.New
	}
	return f
}

func regular(data []byte) *workspace.File {
	return &workspace.File{Mode: workspace.Regular, Data: data}
}

// within reports whether name is folder, or lies in it.
func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// inAny reports whether name is or lies in one of the places, at any depth.
func inAny(name string, places ...string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return strings.Contains("/"+name+"/", "/"+place+"/") })
}

// tree is a task's files with edits that are still in memory.
type tree struct {
	base  *workspace.Base
	edits files // nil deletes
}

func newTree(base *workspace.Base) *tree { return &tree{base: base, edits: files{}} }

// file returns the file at name, or nil.
func (t *tree) file(name string) (*workspace.File, error) {
	if file, edited := t.edits[name]; edited {
		return file, nil
	}
	return t.base.File(name)
}

func (t *tree) has(name string) bool {
	file, edited := t.edits[name]
	return file != nil || !edited && t.base.Has(name)
}

// own returns the task's files that match, as they were before any edit.
func (t *tree) own(matches func(string) bool) (files, error) {
	found := files{}
	for _, name := range t.base.Paths() {
		if matches(name) {
			file, err := t.base.File(name)
			if err != nil {
				return nil, err
			}
			found[name] = file
		}
	}
	return found, nil
}

// take is own, and deletes those files.
func (t *tree) take(matches func(string) bool) (files, error) {
	found, err := t.own(matches)
	for name := range found {
		t.edits[name] = nil
	}
	return found, err
}

// takeRemaining deletes the task's files that match, and returns them as the edits so far have left them.
func (t *tree) takeRemaining(matches func(string) bool) (files, error) {
	found, err := t.own(func(name string) bool { return t.has(name) && matches(name) })
	for name := range found {
		found[name], t.edits[name] = cmp.Or(t.edits[name], found[name]), nil
	}
	return found, err
}

// follow returns where a link leads, or name if that is none.
func (t *tree) follow(name string) (string, error) {
	file, err := t.file(name)
	if err != nil || file == nil || file.Mode != workspace.Symlink {
		return name, err
	}
	if target := path.Join(path.Dir(name), string(file.Data)); filepath.IsLocal(target) &&
		!path.IsAbs(string(file.Data)) {
		return target, nil
	}
	return name, nil
}

func (t *tree) diff() (workspace.Diff, error) {
	diff := t.edits.diff()
	for i := range diff {
		var err error
		if diff[i].Old, err = t.base.File(diff[i].Path); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(diff, func(c workspace.Change) bool { return c.Old == nil && c.New == nil }), nil
}

// runInTree runs commands in the agent's starting folder, and keeps what they change.
func (l *Layout) runInTree(ctx context.Context, commands ...[]string) error {
	before, err := l.tree.diff()
	if err != nil {
		return err
	}
	after, err := l.tree.base.DiffOf(func(dir string) error {
		spec := sandbox.Spec{Dir: filepath.Join(dir, l.target.Subdir)}
		err := errors.Join(before.Apply(dir), os.MkdirAll(spec.Dir, 0o777))
		for _, args := range commands {
			if err == nil {
				err = l.runTool(ctx, spec, args...)
			}
		}
		return err
	})
	l.tree.edits = filesOf(after)
	return err
}

// runTool runs agentrig or rigmode.
func (l *Layout) runTool(ctx context.Context, spec sandbox.Spec, args ...string) error {
	var output sandbox.Tail
	spec.Limits.Time, spec.Tools = 2*time.Minute, []string{"git"}
	ended, err := sandbox.Run(ctx, l.library.Sandbox, spec,
		sandbox.Command{Args: args, Stdout: &output, Stderr: &output})
	if err != nil || ended.OK() {
		return err
	}
	return Fault("plugin_install_failed", "%q %s: %s", strings.Join(args, " "), ended, output.String()).
		WithHint("run that command on the plugin's files, and correct what it reports")
}
