package scenario

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/judge"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const (
	maxFileSize = 16 * textfile.MiB
	// The statuses of a shell that cannot start the command.
	notExecutable, notFound = 126, 127
)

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
			Axis: r.Axis, Score: r.Score, Confidence: 1, Evidence: r.ID + ": " + r.Evidence, FromOracle: true,
		})
	}
	return scores
}

// A Work is the work to be checked.
type Work struct {
	Base *workspace.Base
	Diff workspace.Diff
	// Tests are globs of the files to put back, besides the usual ones.
	Tests []string
	// Hidden is a folder to lay over the project before commands run, or "".
	Hidden string

	Box   sandbox.Sandbox
	Tools []string
}

// RunChecks applies the checks to a fresh copy of the subject. Files are checked as
// the agent left them, and commands run once the tests are back.
func RunChecks(ctx context.Context, checks []Check, s Work) ([]CheckResult, error) {
	dir, err := os.MkdirTemp("", "agentrig-")
	if err != nil {
		return nil, err
	}
	defer workspace.Discard(dir)
	if err := s.Base.Checkout(dir); err != nil {
		return nil, err
	}
	if err := s.Diff.Apply(dir); err != nil {
		return nil, err
	}
	results := make([]CheckResult, len(checks))
	for i, c := range checks {
		results[i] = CheckResult{ID: c.ID, Axis: c.Axis}
		results[i].Score, results[i].Evidence = c.inspect(dir, s.Diff)
	}
	if err := s.restoreTests(dir); err != nil {
		return nil, err
	}
	for i, c := range checks {
		if c.Type != Cmd {
			continue
		}
		if err := c.execute(ctx, dir, s, &results[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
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

func (c Check) execute(ctx context.Context, dir string, s Work, r *CheckResult) error {
	var output sandbox.Tail
	spec := sandbox.Spec{Dir: dir, Tools: s.Tools, Limits: sandbox.Limits{Time: time.Duration(c.Timeout) * time.Second}}
	ended, err := sandbox.Run(ctx, s.Box, spec, sandbox.Command{
		Args: []string{"sh", "-c", "exec 2>&1\n" + c.Cmd}, Stdout: &output,
	})
	if err != nil {
		return err
	}
	r.Evidence = "the command " + ended.String()
	r.Unrunnable = ended.Exceeded != "" || ended.ExitCode == notExecutable || ended.ExitCode == notFound
	if !r.Unrunnable && ended.OK() == (c.Expect == "exit_zero") {
		r.Score = 1
	} else if text := output.String(); text != "" {
		r.Evidence += ": " + text
	}
	return nil
}
