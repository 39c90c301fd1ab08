// Package scenario reads the tasks in .agentrig/eval/scenarios.
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const settingsFile = "scenario.yml"

// Settings is the content of scenario.yml.
type Settings struct {
	ID             string        `json:"id" check:"required" doc:"The name by which --scenario and the results know it."`
	Type           string        `json:"type" default:"run" doc:"A type in axes.json: run, spec or review."`
	Scope          string        `json:"scope" default:"patch" choices:"patch,feature,epic" doc:"How large the task is. Shown by --rubric."`
	Description    string        `json:"description" doc:"What the scenario tests, for people."`
	PrincipleFocus yamlfile.List `json:"principle_focus" doc:"The principles that it exercises, for people."`
	OracleAxes     yamlfile.List `json:"oracle_axes" doc:"For people only: oracle.yml decides which axes oracles score."`
	JudgeAxes      yamlfile.List `json:"judge_axes" doc:"The axes that the judge scores."`
	Bundled        bool          `json:"bundled" doc:"Runs only when named, or with --include-bundled."`
	BaseCommit     string        `json:"base_commit" doc:"Start from the repository at this commit. A fixture folder takes precedence."`
	Setup          string        `json:"setup" doc:"A shell command that installs dependencies, run once, with the network."`
	Requires       yamlfile.List `json:"requires" doc:"Programs that must be installed."`
	Tests          yamlfile.List `json:"tests" doc:"Globs of further files to put back before oracle commands run."`
	EditableTests  yamlfile.List `json:"editable_tests" doc:"Globs of the tests and test settings that the task is to write or change. They are not put back."`
}

// A Scenario is one task, with all that is needed to grade it.
type Scenario struct {
	Settings
	Dir    string
	Prompt string
	Brief  string // the judge's answer key, if any
	Checks []Check
	Judged []judge.Axis
}

// Layers returns the folders that make up the starting commits, in order.
// There are none for a scenario that starts at BaseCommit.
func (s *Scenario) Layers() []string {
	if baseline, change := s.folder("fixture/baseline"), s.folder("fixture/change"); baseline != "" && change != "" {
		return []string{baseline, change}
	}
	if fixture := s.folder("fixture"); fixture != "" {
		return []string{fixture}
	}
	return nil
}

// Solution returns the folder of files that solve the task, or "".
func (s *Scenario) Solution() string { return s.folder("solution") }

func (s *Scenario) folder(name string) string {
	dir := filepath.Join(s.Dir, name)
	if !fspath.IsPlainDir(dir) {
		return ""
	}
	return dir
}

// Digest identifies this version of the scenario.
func (s *Scenario) Digest() (string, error) { return manifest.Tree(os.DirFS(s.Dir), nil) }

// Load reads the scenario in dir.
func Load(dir string, r *judge.Rubric) (*Scenario, error) {
	s := &Scenario{Dir: dir}
	doc, err := yamlfile.ReadOne(fileIn(dir, settingsFile))
	if err != nil {
		return nil, err
	}
	if err := doc.Decode(&s.Settings); err != nil {
		return nil, err
	}
	s.Type = r.TypeName(s.Type)
	if s.Judged, err = r.Axes(s.Type, s.JudgeAxes); err != nil {
		key := "judge_axes"
		if _, known := r.Types[s.Type]; !known {
			key = "type"
		}
		return nil, fmt.Errorf("%s:%d: %w", doc.File, doc.Near(key).Line, err)
	}
	if s.Checks, err = loadChecks(fileIn(dir, "oracle.yml")); err != nil {
		return nil, err
	}
	for i, check := range s.Checks {
		s.Checks[i].Axis = r.AxisName(s.Type, check.Axis)
	}
	if _, err := s.guard(); err != nil {
		return nil, invalid("%s: %w", doc.File, err).WithHint("write it like tests/**/*.py")
	}
	if s.Prompt, err = optionalText(dir, "prompt.md"); err != nil {
		return nil, err
	}
	if s.Brief, err = optionalText(dir, "judge_brief.md"); err != nil {
		return nil, err
	}
	return s, s.complete()
}

func fileIn(dir, name string) string { return fspath.AsSpelled(filepath.Join(dir, name)) }

func optionalText(dir, name string) (string, error) {
	file := fileIn(dir, name)
	// This text goes to a model, so a link must not choose which file it is.
	switch info, err := os.Lstat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err == nil && !info.Mode().IsRegular():
		return "", invalid("%s is not a regular file, and may not be a link", file).WithHint("put the text itself there")
	}
	text, err := textfile.Read(file, evaldir.MaxSize)
	return strings.TrimSpace(text), err
}

func (s *Scenario) complete() error {
	switch {
	case s.Prompt == "":
		return invalid("%s has no task", s.Dir).WithHint("write it in prompt.md")
	case s.Layers() == nil && s.BaseCommit == "":
		return invalid("%s has no code to start from", s.Dir).WithHint("add a fixture folder, or set base_commit")
	case len(s.Checks) == 0 && len(s.Judged) == 0:
		return invalid("%s scores nothing", s.Dir).WithHint("add checks to oracle.yml, or set judge_axes")
	}
	return nil
}

func invalid(format string, args ...any) *exitcode.Error {
	return exitcode.New("invalid_scenario", format, args...)
}

// Folders returns the names of the scenario folders in the repository at root.
func Folders(root string) []string {
	dir := filepath.Join(root, evaldir.Scenarios)
	names, _ := fs.Glob(os.DirFS(dir), "[^._]*") // the pattern is valid
	return slices.DeleteFunc(names, func(name string) bool {
		folder := filepath.Join(dir, name)
		return !fspath.IsDir(folder) || !fspath.Occupied(fileIn(folder, settingsFile))
	})
}

// A Set is a repository's scenarios, and the errors of those that do not load, by folder.
type Set struct {
	All    []*Scenario
	Broken map[string]error

	// bundled holds the files of the scenarios that came from the binary.
	bundled *workspace.Scratch
}

// LoadAll reads the scenarios of the repository at root.
func LoadAll(root string, r *judge.Rubric) Set {
	set := Set{Broken: map[string]error{}}
	for _, name := range Folders(root) {
		s, err := Load(filepath.Join(root, evaldir.Scenarios, name), r)
		if err == nil && set.find(s.ID) != nil {
			err = invalid("%s and %s both have the id %q", set.find(s.ID).Dir, s.Dir, s.ID).WithHint("change one")
		}
		if err != nil {
			set.Broken[name] = err
			continue
		}
		set.All = append(set.All, s)
	}
	return set
}

// AddBundled adds the bundled scenarios for which the repository has neither a folder nor an id of its own,
// and which fit its rubric. Their files last until Close.
func (set *Set) AddBundled(r *judge.Rubric) (err error) {
	if set.bundled, err = evaldir.Unpack(evaldir.Scenarios); err != nil {
		return err
	}
	for _, s := range LoadAll(set.bundled.Dir, r).All {
		name := filepath.Base(s.Dir)
		if set.Broken[name] == nil && set.find(s.ID) == nil &&
			!slices.ContainsFunc(set.All, func(own *Scenario) bool { return filepath.Base(own.Dir) == name }) {
			set.All = append(set.All, s)
		}
	}
	slices.SortFunc(set.All, func(a, b *Scenario) int {
		return strings.Compare(filepath.Base(a.Dir), filepath.Base(b.Dir))
	})
	return nil
}

// Close removes the files of the bundled scenarios.
func (set Set) Close() {
	if set.bundled != nil {
		_ = set.bundled.Close() // a later run tries again
	}
}

func (set Set) find(id string) *Scenario {
	if i := slices.IndexFunc(set.All, func(s *Scenario) bool { return s.ID == id }); i >= 0 {
		return set.All[i]
	}
	return nil
}

// Errors returns what is wrong with the broken scenarios, in order of their folders.
func (set Set) Errors() []error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(set.Broken)) {
		errs = append(errs, set.Broken[name])
	}
	return errs
}

// Select returns the scenario with the given id or, without one, all that are
// the repository's own. A broken one is an error, since skipping it could turn
// a failing run into a passing one.
func (set Set) Select(id string, includeBundled bool) ([]*Scenario, error) {
	if s := set.find(id); s != nil {
		return []*Scenario{s}, nil
	}
	if err := set.Broken[id]; err != nil {
		return nil, err
	}
	if errs := set.Errors(); len(errs) > 0 {
		return nil, errs[0]
	}
	var ids []string
	var chosen []*Scenario
	for _, s := range set.All {
		ids = append(ids, s.ID)
		if includeBundled || !s.Bundled {
			chosen = append(chosen, s)
		}
	}
	switch {
	case len(ids) == 0:
		return nil, exitcode.New("no_scenarios", "%s has no scenarios", evaldir.Scenarios).
			WithHint(`draft some with "agentrig eval --scaffold", or check the harness without a model: "agentrig eval --static"`)
	case id != "":
		return nil, exitcode.Unknown("scenario", id, ids)
	case len(chosen) == 0:
		return nil, exitcode.New("no_scenarios", "this repository has no scenarios of its own").
			WithHint(`draft some with "agentrig eval --scaffold", or run the generic ones with --include-bundled`)
	}
	return chosen, nil
}
