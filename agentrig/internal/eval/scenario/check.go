package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// CheckType says what a Check looks at.
type CheckType string

// The types of check.
const (
	Cmd          CheckType = "cmd"
	DiffStats    CheckType = "diff_stats"
	DiffFiles    CheckType = "diff_files"
	FileContains CheckType = "file_contains"
	FileMissing  CheckType = "file_missing"
)

// ChecksFile is the content of oracle.yml.
type ChecksFile struct {
	Checks []Check `json:"checks" doc:"An axis takes the lowest score of its checks."`
}

// A Check is one test of a finished trial.
type Check struct {
	ID          string    `json:"id" doc:"The name shown in results. By default, the type."`
	Type        CheckType `json:"type" check:"required" choices:"cmd,diff_stats,diff_files,file_contains,file_missing" doc:"What is checked, which decides the other keys."`
	Axis        string    `json:"axis" check:"required" doc:"The axis that it scores. One that axes.json lacks has weight 1."`
	Description string    `json:"description" doc:"For people."`

	Cmd     string `json:"cmd" doc:"cmd: a shell command, run without the network after the tests are put back."`
	Expect  string `json:"expect" default:"exit_zero" choices:"exit_zero,exit_nonzero" doc:"cmd: the status that passes."`
	Timeout int    `json:"timeout_seconds" default:"120" check:"min=1,max=86400" doc:"cmd: running longer is a failure."`

	MaxAdded   *int `json:"max_added_lines" doc:"diff_stats: more scores 0.5."`
	MaxRemoved *int `json:"max_removed_lines" doc:"diff_stats: more scores 0.5."`
	MaxFiles   *int `json:"max_files" doc:"diff_stats: more scores 0.5."`

	Allowed   yamlfile.List `json:"allowed" doc:"diff_files: globs, one of which every changed path must match."`
	Forbidden yamlfile.List `json:"forbidden" doc:"diff_files: globs that no changed path may match."`

	Path    string `json:"path" doc:"file_contains, file_missing: a path in the project."`
	Pattern string `json:"pattern" check:"max=4096" doc:"file_contains: a JavaScript regular expression."`
}

// loadChecks reads the checks in an oracle.yml, which need not exist.
func loadChecks(path string) ([]Check, error) {
	var f ChecksFile
	if err := yamlfile.Load(path, &f); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return f.Checks, nil
}

// Validate rejects a check that could never fail, or never run.
func (c *Check) Validate() error {
	c.ID = cmp.Or(c.ID, string(c.Type))
	if err := cmp.Or(glob.Check(c.Allowed), glob.Check(c.Forbidden)); err != nil {
		return err
	}
	if _, err := c.regexp(); err != nil {
		return err
	}
	if needs := c.lacks(); needs != "" {
		return fmt.Errorf("a %s check needs %s", c.Type, needs)
	}
	return nil
}

func (c *Check) lacks() string {
	switch {
	case c.Type == Cmd && c.Cmd == "":
		return "cmd"
	case c.Type == DiffStats && cmp.Or(c.MaxAdded, c.MaxRemoved, c.MaxFiles) == nil:
		return "max_added_lines, max_removed_lines or max_files"
	case c.Type == DiffFiles && c.Allowed == nil && c.Forbidden == nil:
		return "allowed or forbidden"
	case (c.Type == FileContains || c.Type == FileMissing) && !filepath.IsLocal(c.Path):
		return "a path inside the project"
	case c.Type == FileContains && c.Pattern == "":
		return "pattern"
	}
	return ""
}

func (c *Check) regexp() (*regexp2.Regexp, error) {
	re, err := regexp2.Compile(c.Pattern, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = 10 * time.Second
	return re, nil
}
