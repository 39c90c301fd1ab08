package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The limits of one drafted scenario.
const (
	maxDraftFiles = 50
	maxDraftBytes = textfile.MiB
)

// Drafts lists drafted scenarios by the names of their folders. Only the validated ones are kept.
type Drafts struct {
	Created   []string       `json:"created"`
	Validated []string       `json:"validated"`
	Invalid   []InvalidDraft `json:"invalid"`

	files workspace.Diff
}

// InvalidDraft is a draft that was thrown away.
type InvalidDraft struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// A Drafter drafts scenarios for the repository at Root.
type Drafter struct {
	Root   string
	Rubric *judge.Rubric
	Agent  *provider.Runner
	Box    sandbox.Sandbox
}

// Draft asks for count scenarios and tries each one out. It writes nothing to the repository.
func (d Drafter) Draft(ctx context.Context, count int) (*Drafts, error) {
	dir, err := provider.Snapshot(ctx, d.Root)
	if err != nil {
		return nil, err
	}
	defer workspace.Discard(dir)
	taken := scenario.Folders(d.Root)
	for _, s := range scenario.LoadAll(d.Root, d.Rubric).All {
		taken = append(taken, s.ID)
	}
	if _, err := d.Agent.Complete(ctx, dir, d.prompt(ctx, count, taken)); err != nil {
		return nil, err
	}
	drafts, err := filepath.EvalSymlinks(filepath.Join(dir, evaldir.Scenarios))
	if err != nil || drafts != filepath.Join(dir, evaldir.Scenarios) {
		return &Drafts{}, nil // no folder, or a link in its place, holds no drafts
	}
	result := &Drafts{}
	for _, name := range scenario.Folders(dir) {
		if len(result.Validated) == count {
			break
		}
		result.Created = append(result.Created, name)
		files, err := d.vet(ctx, filepath.Join(drafts, name), taken)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			result.Invalid = append(result.Invalid,
				InvalidDraft{name, strings.ReplaceAll(err.Error(), drafts+string(filepath.Separator), "")})
			continue
		}
		result.Validated, result.files = append(result.Validated, name), append(result.files, files...)
	}
	return result, nil
}

// Save adds the validated scenarios to the repository at root.
func (r *Drafts) Save(ctx context.Context, root string) error {
	p, err := plan.OpenLocked(ctx, root, func() {})
	if err != nil {
		return err
	}
	defer p.Close()
	for _, c := range r.files {
		change := plan.Change{
			Path: c.Path, Data: c.New.Data, Executable: c.New.Mode == workspace.Executable, Reason: "drafted",
			Keep: plan.Beside,
		}
		if err := p.Write(change); err != nil {
			return err
		}
	}
	return p.Apply(ctx)
}

// vet returns the files of the draft in dir, or what is wrong with it.
func (d Drafter) vet(ctx context.Context, dir string, taken []string) (workspace.Diff, error) {
	name := filepath.Base(dir)
	files, err := d.read(dir)
	if err != nil {
		return nil, err
	}
	s, err := scenario.Load(dir, d.Rubric)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(taken, name):
		return nil, errors.New("a scenario of that name exists")
	case s.ID != name || s.Bundled:
		return nil, errors.New("its id must be the name of its folder, and it must not be marked as bundled")
	}
	return files, d.tryOut(ctx, s)
}

func (d Drafter) read(dir string) (workspace.Diff, error) {
	if !fspath.IsPlainDir(dir) {
		return nil, errors.New("it is not a folder")
	}
	files, err := workspace.Overlay(dir, path.Join(evaldir.Scenarios, filepath.Base(dir)))
	size := 0
	for _, c := range files {
		if c.New == nil || c.New.Mode == workspace.Symlink {
			return nil, fmt.Errorf("%s is not a plain file", path.Base(c.Path))
		}
		if d.Agent.Leaks(c.New.Data) {
			return nil, fmt.Errorf("%s holds a secret", path.Base(c.Path))
		}
		size += len(c.New.Data)
	}
	if len(files) > maxDraftFiles || size > maxDraftBytes {
		return nil, fmt.Errorf("it has more than %d files or %s", maxDraftFiles, textfile.Size(maxDraftBytes))
	}
	return files, err
}

// tryOut demands that the oracle can tell no work from good work.
func (d Drafter) tryOut(ctx context.Context, s *scenario.Scenario) error {
	scratch, err := os.MkdirTemp("", "agentrig-projects-")
	if err != nil {
		return err
	}
	defer workspace.Discard(scratch)
	start, err := newProject(ctx, d.Box, d.Root, scratch, s, nil)
	if err != nil {
		return err
	}
	untouched, err := start.Check(ctx, nil)
	if err != nil {
		return err
	}
	if len(untouched) == 0 || d.Rubric.Grade(s.Type, scenario.Scores(untouched)).Pass {
		return errors.New("its oracle does not fail on the untouched fixture")
	}
	if s.Solution() == "" {
		return firstFailure(untouched, "its oracle cannot run", func(r scenario.CheckResult) bool { return r.Unrunnable })
	}
	solved, err := start.CheckSolution(ctx)
	if err != nil {
		return err
	}
	return firstFailure(solved, "its oracle fails on its own solution", func(r scenario.CheckResult) bool {
		return r.Score < 1
	})
}

func firstFailure(results []scenario.CheckResult, meaning string, failed func(scenario.CheckResult) bool) error {
	if i := slices.IndexFunc(results, failed); i >= 0 {
		return fmt.Errorf("%s: %s: %s", meaning, results[i].ID, results[i].Evidence)
	}
	return nil
}
