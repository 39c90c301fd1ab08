package draft

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The reasons why a change gives no task.
const (
	ErrNoTests       exitcode.Kind = "no_tests"
	ErrNoParent      exitcode.Kind = "no_parent"
	ErrSubmodule     exitcode.Kind = "submodule"
	ErrUnknownRunner exitcode.Kind = "unknown_runner"
)

// Options overrides what is detected.
type Options struct {
	// TestCommand is a shell command. {report} stands for the JUnit XML that it
	// writes, and {tests} for the hidden test files.
	TestCommand string
	// Setup, unless nil, replaces the detected commands.
	Setup []string
	// Preparation says how much is installed and built.
	Preparation Preparation
	// AlsoRun names test files to run that the change leaves alone.
	AlsoRun []string
	// IsHidden picks the hidden tests out of the change; by default, by their paths.
	IsHidden func(workspace.Change) bool
}

// Check refuses a test command that could never report.
func (o Options) Check() (err error) {
	if o.TestCommand != "" {
		_, err = givenRunner(o.TestCommand, nil, runner{})
	}
	return err
}

// Draft returns the task of making the change. Its statement is prompt, then the
// new names that the tests use. The caller gives it a header, category and difficulty.
func (c *Change) Draft(prompt string, options Options) (task.Draft, error) {
	hide, hidden := options.hides, c.hidden(options)
	if len(hidden) == 0 {
		return task.Draft{}, ErrNoTests.New("no test is added or changed, so nothing could grade the task").
			WithHint("add tests that fail before the change and pass after it")
	}
	runner, err := c.runner(hidden, options)
	if err != nil {
		return task.Draft{}, err
	}

	d := task.Draft{Source: c.source, Spec: task.Spec{
		Repository: c.repository, Evaluators: []string{runner.evaluator}, Tools: runner.tools,
		EvaluatorInputs: map[string]task.EvaluatorInput{runner.evaluator: {Command: runner.command}},
	}}
	c.addPreparation(&d.Spec, runner, options)
	if runner.dir != "." {
		d.Repository.Subdir = runner.dir
	}
	// Deleted tests, and any outside the working folder, go with the solution.
	// Grading counts those as hidden too.
	var solution workspace.Diff
	for _, file := range c.Diff {
		if name, inside := grade.Below(runner.dir, file.Path); inside && hide(file) && file.New != nil {
			d.Hidden = append(d.Hidden, workspace.Change{Path: name, New: file.New})
		} else {
			solution = append(solution, file)
		}
	}
	if c.Commit != "" {
		d.Provenance = &task.Provenance{Source: c.repository.Source, Commit: c.Commit}
	}
	d.Patch = solution.Patch()
	d.Statement = strings.TrimSpace(prompt) + SignatureSection(slices.DeleteFunc(solution, hide), d.Hidden)
	return d, nil
}

func (o Options) hides(c workspace.Change) bool {
	if o.IsHidden != nil {
		return o.IsHidden(c)
	}
	return isHidden(c)
}

// hidden returns the files of the change that the agent does not get to see.
func (c *Change) hidden(options Options) (names []string) {
	for _, file := range c.Diff {
		if options.hides(file) && file.New != nil {
			names = append(names, file.Path)
		}
	}
	return names
}

func isHidden(c workspace.Change) bool {
	return toolchain.InTestSuite(c.Path) || path.Base(c.Path) == "conftest.py"
}
