package mine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The largest change of code that a prompt can be expected to state.
const (
	maxCodeFiles = 15
	maxCodeLines = 400
)

func isCode(name string) bool {
	prose := []string{".md", ".rst", ".txt", ".adoc", ".lock", ".sum", ".png", ".svg"}
	return !toolchain.InTestSuite(name) && !slices.Contains(prose, strings.ToLower(path.Ext(name))) &&
		!strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "docs/") && !strings.Contains(name, "-lock.")
}

func (m *Miner) outcome(c commit) Outcome {
	return Outcome{Commit: c.id, Subject: c.subject, order: c.order}
}

func (m *Miner) taskID(c commit) string { return m.History.name + "-" + c.id[:10] }

// knownOutcome returns a commit's outcome if the log, the dataset or the journal tells it.
func (m *Miner) knownOutcome(c commit) (o Outcome, known bool) {
	o = m.outcome(c)
	switch {
	case c.fault != "":
		o.Reason, o.Detail = Unreadable, c.fault
	case c.parents > 1:
		o.Reason = Merge
	case c.parents == 0:
		o.Reason = NoParent
	case !slices.ContainsFunc(c.files, toolchain.InTestSuite):
		o.Reason = NoTests
	case !slices.ContainsFunc(c.files, isCode):
		o.Reason = NoCode
	case strings.HasPrefix(c.subject, `Revert "`):
		o.Reason = Revert
	case c.repeats:
		o.Reason = Duplicate
	default:
		return m.journalOutcome(c)
	}
	return o, true
}

func (m *Miner) journalOutcome(c commit) (o Outcome, known bool) {
	o = m.outcome(c)
	o.Earlier = true
	// The user may have moved the task to another category.
	categories, _ := os.ReadDir(m.Project.Paths.Datasets)
	for _, category := range categories {
		dir := filepath.Join(m.Project.Paths.Datasets, category.Name(), m.taskID(c))
		if fspath.Exists(dir) {
			o.ID, o.Dir = m.taskID(c), dir
			return o, true
		}
	}
	entry, known := m.journal.entries[c.id]
	o.Reason, o.Detail = cmp.Or(entry.Reason, Deleted), entry.Detail
	return o, known
}

// reasonFor turns an error that concerns only one commit into a rejection. For any other it returns "".
func reasonFor(err error) Reason {
	if r, ok := errors.AsType[rejectionError](err); ok {
		return r.reason
	}
	if exitcode.IsDiskFull(err) {
		return ""
	}
	for _, known := range []struct {
		err    error
		reason Reason
	}{
		{draft.ErrNoTests, NoTests},
		{draft.ErrNoParent, NoParent},
		{draft.ErrSubmodule, Submodule},
		{draft.ErrUnknownRunner, UnknownRunner},
		{task.ErrInvalid, Unsuitable},
		{exitcode.ErrTooLarge, TooLarge},
		{checkout.ErrMissingToolchain, ToolchainMissing},
		{checkout.ErrSetupFailed, SetupFailed},
		{checkout.ErrUnreadable, Unreadable},
	} {
		if errors.Is(err, known.err) {
			return known.reason
		}
	}
	return ""
}

// examine makes a task of a candidate, or says why not.
func (m *Miner) examine(ctx context.Context, c commit) finding {
	o := m.outcome(c)
	t, unguarded, err := m.makeTask(ctx, c)
	if err == nil {
		o.ID, o.Dir, o.Unguarded = t.ID, t.Dir, unguarded
		return finding{Outcome: o}
	}
	if ctx.Err() != nil {
		return finding{o, ctx.Err()}
	}
	o.Reason, o.Detail = reasonFor(err), err.Error()
	if o.Reason == "" {
		return finding{o, fmt.Errorf("commit %.10s: %w", c.id, err)}
	}
	return finding{Outcome: o}
}

// A candidate is a commit's change, in the parts that a task needs.
type candidate struct {
	*draft.Change
	code, tests workspace.Diff
	lines       int // of code, added or removed

	preparation draft.Preparation
	// cannotShare is set if the dependencies could be installed only among the code.
	cannotShare bool
	// read holds what edits has worked out.
	read *[2]edit
}

func (m *Miner) makeTask(ctx context.Context, c commit) (t *task.Task, unguarded []string, err error) {
	cand, err := m.load(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	prompt, unfair := m.writtenPrompt(ctx, cand)
	if unfair != nil && m.Describer == nil {
		return nil, nil, unfair
	}
	proven, err := m.proveWithLeast(ctx, c, cand, prompt)
	if err != nil {
		return nil, nil, err
	}
	// A model is paid only for tasks that hold.
	if m.Describer != nil {
		if prompt, err = m.describe(ctx, cand, prompt, unfair); err != nil {
			return nil, nil, err
		}
	}
	cand.preparation.OtherSuites = true
	draft, err := m.draft(c, cand, prompt)
	if err != nil {
		return nil, nil, err
	}
	draft.RequiredTests, draft.Provenance.FailToPass = slices.Concat(proven.failToPass,
		proven.keepPassing), proven.failToPass
	t, err = draft.Write(m.Project)
	if _, tooBig := errors.AsType[*yamlfile.Error](err); tooBig {
		return nil, nil, reject(TooLarge, "%v", err)
	}
	if err == nil && proven.hasUntriedSuites {
		proven.unguarded, err = m.tryOtherSuites(ctx, t)
	}
	return t, proven.unguarded, err
}

func (m *Miner) load(ctx context.Context, c commit) (*candidate, error) {
	if n := len(slices.DeleteFunc(slices.Clone(c.files), func(name string) bool {
		return !isCode(name)
	})); n > maxCodeFiles {
		return nil, reject(TooLarge, "it changes %d files of code; the limit is %d", n, maxCodeFiles)
	}
	change, err := m.History.repo.Commit(ctx, c.id)
	if err != nil && reasonFor(err) == "" {
		return nil, reject(Unreadable, "%v", err)
	} else if err != nil {
		return nil, err
	}
	cand := &candidate{Change: change}
	for _, file := range change.Diff {
		if toolchain.InTestSuite(file.Path) {
			cand.tests = append(cand.tests, file)
		} else if isCode(file.Path) {
			added, removed := file.Lines()
			cand.code, cand.lines = append(cand.code, file), cand.lines+added+removed
		}
	}
	if cand.lines > maxCodeLines {
		return nil, reject(TooLarge, "it changes %d lines of code; the limit is %d", cand.lines, maxCodeLines)
	}
	return cand, cand.checkWorthRunning()
}

var fixWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)\b(fix(e[sd])?|bug(fix)?|crash|panic|regression|incorrect|wrong|prevent|avoid|don't|do not)\b`)
})

func (m *Miner) draft(c commit, cand *candidate, p prompt) (task.Draft, error) {
	options := m.Tests
	options.Preparation = cand.preparation
	d, err := cand.Draft(p.text, options)
	if err != nil {
		return d, err
	}
	if d.Statement, err = cand.withDemands(d.Statement); err != nil {
		return d, err
	}
	d.Header = descriptor.Header{ID: m.taskID(c), Version: "1.0.0", Title: m.History.title(c.subject, p)}
	d.Repository.Source, d.WholeSuite = m.History.Source, new(true)
	if m.Image != "" {
		d.Container = &task.Container{Image: m.Image}
	}
	d.Provenance = &task.Provenance{Source: cmp.Or(m.History.origin, m.History.Source), Commit: c.id, PromptBy: p.model}
	d.Notes = "Mined from git history. The prompt is from " + p.origin +
		". The category and the difficulty are guesses from the subject and the size."
	if d.Category = "new_feature"; fixWords().MatchString(c.subject) {
		d.Category = "bug_fix"
	}
	d.Difficulty = cand.difficulty()
	return d, nil
}
