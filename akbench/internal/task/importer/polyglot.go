package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const practiceDir = "exercises/practice"

// Polyglot lists the exercises in a checkout of Aider's polyglot benchmark, in
// the given languages or in all.
func Polyglot(ctx context.Context, checkout string, wanted []string) ([]Item, error) {
	names, err := chooseLanguages(wanted)
	if err != nil {
		return nil, err
	}
	commit, _ := git.Text(git.New(ctx, checkout, "--git-dir=.git", "rev-parse", "--verify", "HEAD")) // a download has none
	var items []Item
	for _, name := range names {
		dir := filepath.Join(checkout, name, practiceDir)
		entries, _ := os.ReadDir(dir)
		if len(entries) == 0 && len(wanted) > 0 {
			return nil, errNoExercises(dir)
		}
		for _, entry := range entries {
			if entry.IsDir() {
				e := exercise{language: name, slug: entry.Name(), dir: filepath.Join(dir, entry.Name()), commit: commit}
				items = append(items, Item{name + "/" + e.slug, e.convert})
			}
		}
	}
	if len(items) == 0 {
		return nil, errNoExercises(filepath.Join(checkout, "LANGUAGE", practiceDir))
	}
	return items, nil
}

func errNoExercises(dir string) error {
	return exitcode.New("no_exercises", "there are no exercises in %s", dir).
		WithHint("give the top folder of a checkout of Aider-AI/polyglot-benchmark")
}

func chooseLanguages(wanted []string) ([]string, error) {
	all := slices.Sorted(maps.Keys(languages))
	if len(wanted) == 0 {
		return all, nil
	}
	var chosen []string
	for name := range strings.SplitSeq(strings.ToLower(strings.Join(wanted, ",")), ",") {
		if !slices.Contains(all, name) {
			return nil, exitcode.Unknown("language", name, all).WithStatus(exitcode.WrongUsage)
		}
		chosen = append(chosen, name)
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

// exercise is one folder of the benchmark, with its files sorted by who may see them.
type exercise struct {
	language, slug, dir, commit string

	config                  exerciseConfig
	all                     files
	visible, hidden, solved files
	notes                   []string
}

type exerciseConfig struct {
	Blurb, Source string
	Authors       []string
	Files         struct{ Solution, Test, Example []string }
}

// files maps slash-separated paths to content.
type files map[string]*workspace.File

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) set(name, text string) {
	f[name] = &workspace.File{Mode: workspace.Regular, Data: []byte(text)}
}

func (f files) text(name string) string { return string(f[name].Content()) }

// over returns f as changes to old.
func (f files) over(old files) (diff workspace.Diff) {
	for _, name := range f.names() {
		if old[name] == nil || old.text(name) != f.text(name) {
			diff = append(diff, workspace.Change{Path: name, Old: old[name], New: f[name]})
		}
	}
	return diff
}

func (e exercise) convert(context.Context) (d task.Draft, notes []string, err error) {
	if err := e.read(); err != nil {
		return d, nil, exitcode.New("invalid_exercise", "%w", err).
			WithHint("restore the exercise from the benchmark's repository")
	}
	digest, err := manifest.Tree(os.DirFS(e.dir), task.IsCacheOrGit)
	if err != nil {
		return d, nil, err
	}
	instructions, err := e.instructions()
	if err != nil {
		return d, nil, err
	}
	d.Spec = languages[e.language](&e)
	d.Header = descriptor.Header{ID: "polyglot-" + e.language + "-" + e.slug, Version: version, Title: e.slug + " (" +
		e.language + ")", Description: e.config.Blurb}
	d.Category, d.Difficulty, d.Provenance, d.Notes = "new_feature", "medium", e.provenance(), "Imported from "+digest+"."
	d.Protected = slices.DeleteFunc(e.visible.names(), func(name string) bool {
		return e.solved[name] != nil || slices.Contains(e.editable(), name)
	})

	solution := e.solved.over(e.visible)
	d.Source, d.Hidden = e.visible.over(nil), e.hidden.over(nil)
	d.Statement = instructions + draft.SignatureSection(solution, d.Hidden)
	if !slices.Contains(e.notes, noReference) {
		d.Patch = solution.Patch()
	}
	for _, tool := range d.Tools {
		if _, err := exec.LookPath(tool); err != nil {
			e.notes = append(e.notes, tool+" is not installed, so these cannot run here")
		}
	}
	return d, e.notes, nil
}

func (e *exercise) read() error {
	found, err := workspace.Overlay(e.dir, "")
	if err != nil {
		return err
	}
	e.all, e.visible, e.hidden, e.solved = files{}, files{}, files{}, files{}
	for _, c := range found {
		if c.New.Mode == workspace.Symlink {
			return fmt.Errorf("%s is a link", c.Path)
		}
		e.all[c.Path] = c.New
	}
	const configFile = ".meta/config.json"
	if e.all[configFile] == nil {
		return fmt.Errorf("%s is missing, or is not a regular file", configFile)
	}
	config, err := textfile.Decode(configFile, e.all[configFile].Content())
	if err == nil {
		err = json.Unmarshal([]byte(config), &e.config)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", configFile, err)
	}
	listed := e.config.Files
	if len(listed.Solution) == 0 || len(listed.Test) == 0 || len(listed.Example) == 0 {
		return fmt.Errorf("%s must list solution, test and example files", configFile)
	}
	for _, name := range slices.Concat(listed.Solution, listed.Test, listed.Example) {
		if e.all[name] == nil {
			return fmt.Errorf("%s lists %q, which is not a file of the exercise", configFile, name)
		}
	}
	e.sortFiles()
	return nil
}

// sortFiles goes by names as well as by the lists, which leave some tests out.
func (e *exercise) sortFiles() {
	listed := e.config.Files
	for name, file := range e.all {
		switch top, _, _ := strings.Cut(name, "/"); {
		case slices.Contains([]string{".meta", ".docs", ".approaches", ".articles"}, top),
			slices.Contains(listed.Example, name):
		case slices.Contains(listed.Test, name), toolchain.IsTest(name), top == "tests",
			strings.HasPrefix(name, "src/test/"):
			e.hidden[name] = file
		default:
			e.visible[name] = file
		}
	}
	for _, example := range listed.Example {
		e.solved[e.placeOf(example)] = e.all[example]
	}
}

// placeOf returns the path that a reference file takes in the solved exercise.
func (e *exercise) placeOf(example string) string {
	if name, ok := strings.CutPrefix(example, ".meta/src/reference/"); ok {
		return "src/main/" + name
	}
	stubs := e.config.Files.Solution
	return stubs[max(0, slices.IndexFunc(stubs, func(stub string) bool { return path.Ext(stub) == path.Ext(example) }))]
}

// editable lists the files that the agent is to fill in.
func (e *exercise) editable() []string {
	return slices.DeleteFunc(slices.Clone(e.config.Files.Solution), func(name string) bool {
		return name == "Cargo.toml" || name == "CMakeLists.txt"
	})
}

func (e *exercise) instructions() (string, error) {
	if e.all[".docs/instructions.md"] == nil {
		return "", exitcode.New("invalid_exercise", "there is no .docs/instructions.md").
			WithHint("restore the exercise from the benchmark's repository")
	}
	var parts []string
	for _, name := range []string{".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md"} {
		text, err := textfile.Decode(name, e.all[name].Content())
		if err != nil {
			return "", err
		}
		if text = strings.TrimSpace(text); text != "" {
			parts = append(parts, text)
		}
	}
	parts = append(parts, "## Your task\n\nMake the change in `"+strings.Join(e.editable(), "`, `")+
		"`. Keep the names that are there, since hidden tests "+
		"use them. Use only the standard library and the dependencies that the project already declares.")
	return strings.Join(parts, "\n\n"), nil
}

func (e *exercise) provenance() *task.Provenance {
	credit := "Exercism's " + e.language + " track"
	if len(e.config.Authors) > 0 {
		credit += ", by " + strings.Join(e.config.Authors, ", ")
	}
	if e.config.Source != "" {
		credit += "; source: " + e.config.Source
	}
	return &task.Provenance{
		Source: "Aider-AI/polyglot-benchmark: " + path.Join(e.language, practiceDir, e.slug), Commit: e.commit,
		License: "copyright Exercism, under the licence of github.com/exercism/" + e.language, Credit: credit,
	}
}
