package task

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// ErrInvalid is a task that cannot be written, prepared or graded as it stands.
const ErrInvalid exitcode.Kind = "invalid_task"

// Where a Draft keeps its parts, within the task's folder.
const (
	hiddenDir    = "hidden_tests"
	SourceDir    = "source"
	solutionFile = "solution.patch"
)

// Draft is a task that is not on disk yet.
type Draft struct {
	descriptor.Header
	Spec `json:"task"`

	Statement string `json:"-"`
	// Source, if there is any, is kept in the task's folder and becomes its repository.
	Source workspace.Diff `json:"-"`
	// Hidden holds the hidden tests, by their paths from the working folder.
	Hidden workspace.Diff `json:"-"`
	// Patch, if there is one, becomes the solution.
	Patch []byte `json:"-"`
	// Fill, if set, adds further files to the task's folder.
	Fill func(dir string) error `json:"-"`
}

// WriteValid is [Draft.Write] that keeps no task which the project's descriptors rule out.
func (d Draft) WriteValid(p *project.Project, registry *descriptor.Registry) (*Task, error) {
	t, err := d.Write(p)
	if err != nil {
		return nil, err
	}
	if problems := t.Problems(registry); len(problems) > 0 {
		workspace.Discard(t.Dir)
		_ = os.Remove(filepath.Dir(t.Dir)) // a mistyped category's folder, if empty
		return nil, ErrInvalid.New("%s", problems[0]).
			WithHint(`"akbench category list" shows what --category and --difficulty take`)
	}
	return t, nil
}

// Write puts the task into the project's dataset, whole or not at all, and
// returns it as loaded from there. If its folder is taken, the error matches
// fs.ErrExist.
func (d Draft) Write(p *project.Project) (*Task, error) {
	for _, name := range []string{d.Category, d.ID} {
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\:`) || strings.ContainsAny(name[:1], "_.") {
			return nil, ErrInvalid.New("%q cannot name a task's folder", name).
				WithHint("use letters, digits, and . _ or - after the first")
		}
	}
	dir := filepath.Join(p.Paths.Datasets, d.Category, d.ID)
	// With the id in the pattern, Glob would list every task, for each one of an import.
	categories, _ := fs.Glob(os.DirFS(p.Paths.Datasets), "[^_.]*")
	for _, category := range categories {
		if taken := filepath.Join(p.Paths.Datasets, category, d.ID); fspath.Exists(taken) {
			return nil, exitcode.New("task_exists", "%s: %w", p.Rel(taken), fs.ErrExist).
				WithHint("choose another id, or remove that folder")
		}
	}
	files, err := d.files(p, dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	// Scan passes over a hidden folder, so even a killed write leaves no half task.
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".draft-")
	if err != nil {
		return nil, err
	}
	defer workspace.Discard(staging)
	if err := files.Apply(staging); err != nil {
		return nil, ErrInvalid.New("%w", err).WithHint("a task's files must stay within its folder")
	}
	if d.Fill != nil {
		if err := d.Fill(filepath.Join(staging, d.ID)); err != nil {
			return nil, err
		}
	}
	if _, err := Load(p.Root, filepath.Join(staging, d.ID)); err != nil {
		return nil, err
	}
	if err := os.Rename(filepath.Join(staging, d.ID), dir); err != nil {
		return nil, err
	}
	return Load(p.Root, dir)
}

// files returns the content of the task's folder, under its id.
func (d Draft) files(p *project.Project, dir string) (workspace.Diff, error) {
	var files workspace.Diff
	add := func(name string, data []byte) {
		files = append(files,
			workspace.Change{Path: path.Join(d.ID, name), New: &workspace.File{Mode: workspace.Regular, Data: data}})
	}
	for folder, changes := range map[string]workspace.Diff{SourceDir: d.Source, hiddenDir: d.Hidden} {
		for _, c := range changes {
			if escapesTree(c) {
				return nil, ErrInvalid.New("%q leads out of the task", c.Path).
					WithHint("a task's files must stay within its folder")
			}
			files = append(files, workspace.Change{Path: path.Join(d.ID, folder, c.Path), New: c.New})
		}
	}
	d.SchemaVersion, d.HiddenTests = "1.0", hiddenDir
	if len(d.Source) > 0 {
		d.Repository.Source, d.Repository.Ref = filepath.ToSlash(p.Rel(filepath.Join(dir, SourceDir))), "HEAD"
	}
	if len(d.Patch) > 0 {
		d.Solution = &Solution{Patch: solutionFile}
		add(solutionFile, d.Patch)
	}
	add(PromptFile, []byte(strings.TrimSpace(d.Statement)+"\n"))

	text, err := descriptor.Marshal(d)
	add(FileName, p.WithSchema(filepath.Join(dir, FileName), "task", text))
	return files, err
}

// escapesTree reports whether a file's path, or a link's target, is outside its tree.
func escapesTree(c workspace.Change) bool {
	if c.New != nil && c.New.Mode == workspace.Symlink {
		target := string(c.New.Data)
		if path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(c.Path), target)) {
			return true
		}
	}
	return !filepath.IsLocal(c.Path)
}

// Name makes the draft the first version of the task id, with the first line of its statement as the title.
func (d *Draft) Name(id string) {
	title, _, _ := strings.Cut(d.Statement, "\n")
	d.Header = descriptor.Header{ID: id, Version: "1.0.0", Title: output.Clip(strings.TrimLeft(title, "# "), 120)}
}
