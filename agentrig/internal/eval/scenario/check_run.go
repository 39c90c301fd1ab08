package scenario

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const maxFileSize = 16 * textfile.MiB

// A CheckResult is the outcome of one check.
type CheckResult struct {
	ID       string  `json:"id"`
	Axis     string  `json:"axis"`
	Score    float64 `json:"score"`
	Evidence string  `json:"evidence"`
	// Unrunnable is set for a command that did not start or did not finish.
	Unrunnable bool `json:"-"`
}

// Scores returns results as the rubric takes them.
func Scores(results []CheckResult) []judge.Score {
	var scores []judge.Score
	for _, r := range results {
		scores = append(scores, judge.Score{
			Axis: r.Axis, Score: r.Score, Confidence: 1, Evidence: r.ID + ": " + r.Evidence, FromCheck: true,
		})
	}
	return scores
}

// Work is what an agent did, and where it can be checked.
type Work struct {
	Base *workspace.Base
	Diff workspace.Diff

	Box   sandbox.Sandbox
	Tools []string
}

// RunChecks checks the work in fresh copies. Files are checked as the agent
// left them, and commands run with the tests restored.
func (s *Scenario) RunChecks(ctx context.Context, w Work) ([]CheckResult, error) {
	results := make([]CheckResult, len(s.Checks))
	fresh := attempt.Fresh{Copy: w.Base.Checkout}
	readsFiles := false
	for i, c := range s.Checks {
		results[i] = CheckResult{ID: c.ID, Axis: c.Axis}
		readsFiles = readsFiles || c.Type == FileContains || c.Type == FileMissing
	}
	inspect := func(dir, _ string) error {
		for i, c := range s.Checks {
			results[i].Score, results[i].Evidence = c.inspect(dir, w.Diff)
		}
		return nil
	}
	var err error
	if readsFiles {
		err = fresh.With([]workspace.Diff{w.Diff}, inspect)
	} else {
		err = inspect("", "") // the diff is enough, and a copy takes time
	}
	if err != nil || len(s.commands()) == 0 {
		return results, err
	}
	return results, s.runCommands(ctx, fresh, w, results)
}

// runCommands fills in the results of the checks that are commands.
func (s *Scenario) runCommands(ctx context.Context, fresh attempt.Fresh, w Work, results []CheckResult) error {
	guard, err := s.guard()
	if err != nil {
		return err
	}
	var hidden workspace.Diff
	if dir := s.folder("hidden"); dir != "" {
		if hidden, err = workspace.Overlay(dir, ""); err != nil {
			return err
		}
	}
	admitted, restored := guard.Admit(w.Diff)
	return fresh.With([]workspace.Diff{admitted, hidden}, func(dir, _ string) error {
		for i, c := range s.Checks {
			if c.Type != Cmd {
				continue
			}
			if err := c.execute(ctx, dir, w, &results[i]); err != nil {
				return err
			}
			if results[i].Score < 1 && len(restored) > 0 {
				results[i].Evidence += "; changes to tests and their configuration were left out: " +
					output.Some(restored, 3)
			}
		}
		return nil
	})
}

func (s *Scenario) guard() (*attempt.Guard, error) {
	return attempt.NewGuard(attempt.Rules{Protected: s.Tests, Editable: s.EditableTests, Commands: s.commands()})
}

func (s *Scenario) commands() (commands [][]string) {
	for _, c := range s.Checks {
		if c.Type == Cmd {
			commands = append(commands, []string{"sh", "-c", c.Cmd})
		}
	}
	return commands
}

func (c Check) inspect(dir string, diff workspace.Diff) (score float64, evidence string) {
	switch c.Type {
	case DiffStats:
		return c.diffStats(diff)
	case DiffFiles:
		return c.diffFiles(diff)
	case FileContains:
		return c.fileContains(dir)
	case FileMissing:
		if _, err := textfile.ReadInside(dir, c.Path, maxFileSize); errors.Is(err, fs.ErrNotExist) {
			return 1, c.Path + " is absent"
		}
		return 0, c.Path + " exists"
	default:
		return 0, ""
	}
}

func (c Check) diffStats(diff workspace.Diff) (float64, string) {
	var added, removed int
	for _, change := range diff {
		a, r := change.Lines()
		added, removed = added+a, removed+r
	}
	size := fmt.Sprintf("+%d -%d lines, files changed: %d", added, removed, len(diff))
	exceeds := func(n int, limit *int) bool { return limit != nil && n > *limit }
	if exceeds(added, c.MaxAdded) || exceeds(removed, c.MaxRemoved) || exceeds(len(diff), c.MaxFiles) {
		return 0.5, "too large: " + size
	}
	return 1, size
}

func (c Check) diffFiles(diff workspace.Diff) (float64, string) {
	var outside []string
	for _, change := range diff {
		if c.Allowed != nil && !matches(c.Allowed, change.Path) || matches(c.Forbidden, change.Path) {
			outside = append(outside, change.Path)
		}
	}
	if len(outside) > 0 {
		return 0, "changed " + strings.Join(outside, ", ")
	}
	return 1, "changed only what it may"
}

func matches(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path) })
}

func (c Check) fileContains(dir string) (float64, string) {
	text, err := textfile.ReadInside(dir, c.Path, maxFileSize)
	if err != nil {
		return 0, c.Path + " is missing or unreadable"
	}
	re, _ := c.regexp() // Validate has compiled it
	if found, err := re.MatchString(text); err != nil || !found {
		return 0, c.Path + " does not match " + c.Pattern
	}
	return 1, c.Path + " matches " + c.Pattern
}

func (c Check) execute(ctx context.Context, dir string, w Work, r *CheckResult) error {
	var printed sandbox.Tail
	spec := sandbox.Spec{Dir: dir, Tools: w.Tools, Limits: sandbox.Limits{Time: time.Duration(c.Timeout) * time.Second}}
	ended, err := sandbox.Run(ctx, w.Box, spec, sandbox.Command{
		Args: []string{"sh", "-c", "exec 2>&1\n" + c.Cmd}, Stdout: &printed,
	})
	if err != nil {
		return err
	}
	r.Evidence = "the command " + ended.String()
	r.Unrunnable = ended.Exceeded != "" || attempt.CouldNotStart(ended)
	if !r.Unrunnable && ended.OK() == (c.Expect == "exit_zero") {
		r.Score = 1
	} else if text := printed.String(); text != "" {
		r.Evidence += ": " + text
	}
	return nil
}
