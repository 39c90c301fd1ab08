// Package propose has an agent propose changes to a harness. The agent works on
// a copy; what it wrote is validated, and reaches the repository only through a plan.
package propose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const (
	maxFileSize = 256 * textfile.KiB
	// attempts gives the agent one chance to correct its proposal.
	attempts = 2
)

// A Job is one kind of work for the agent.
type Job interface {
	// brief returns the agent's prompt, and the files to add to its copy of the repository.
	brief() (string, workspace.Diff)
	// collect reads the proposal out of the copy. An error is the agent's fault.
	collect(copied *os.Root, repo *plan.Plan) ([]Edit, error)
	// record stages what the state should remember of a proposal.
	record(p *plan.Plan, proposal *Proposal) error
	// review returns what is wrong with the repository after a proposal.
	review(before, after *plan.Plan) error
}

// An Edit is one file as it was when the agent began, and as the agent would have it.
type Edit struct {
	Path          string
	Before, After string
}

// A Proposal is a set of edits that has passed validation.
type Proposal struct {
	Edits []Edit

	job   Job
	agent *provider.Runner
}

// Propose has the agent do the job for the repository at root, which stays as it is.
func Propose(ctx context.Context, agent *provider.Runner, root string, job Job) (*Proposal, error) {
	before, err := plan.Open(root)
	if err != nil {
		return nil, err
	}
	// This also fixes in the plan the text that the agent starts from.
	known, err := lint.Run(ctx, before)
	if err != nil {
		return nil, err
	}
	dir, err := provider.Snapshot(ctx, root)
	if err != nil {
		return nil, err
	}
	defer workspace.Discard(dir)
	task, files := job.brief()
	if err := files.Apply(dir); err != nil {
		return nil, err
	}
	proposal, prompt := &Proposal{job: job, agent: agent}, task
	for range attempts {
		if _, err := agent.Complete(ctx, dir, prompt); err != nil {
			return nil, err
		}
		if err = proposal.vet(ctx, dir, before, known.Findings); err == nil || ctx.Err() != nil {
			return proposal, ctx.Err()
		}
		prompt = fmt.Sprintf(
			"%s\nAn earlier attempt is already in the files. It was refused for these reasons, so correct it:\n\n%v\n",
			task, err)
	}
	return nil, exitcode.New("invalid_proposal", "the proposal was refused: %w", err).
		WithHint("try again, perhaps with another --model")
}

// vet reads the edits out of dir, and returns all that is wrong with them.
func (pr *Proposal) vet(ctx context.Context, dir string, before *plan.Plan, known lint.Findings) error {
	copied, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer copied.Close()
	if pr.Edits, err = pr.job.collect(copied, before); err != nil {
		return err
	}
	for _, e := range pr.Edits {
		if pr.agent.Leaks([]byte(strings.Join(markdown.DroppedLines(e.After, e.Before), "\n"))) {
			return fmt.Errorf("%s holds a secret", e.Path)
		}
	}
	after, err := plan.Open(before.Root())
	if err != nil {
		return err
	}
	if err := pr.Stage(ctx, after); err != nil {
		return err
	}
	found, err := lint.Run(ctx, after)
	if err != nil {
		return err
	}
	return errors.Join(append(newFindings(known, found.Findings), pr.job.review(before, after))...)
}

// newFindings returns the faults that the proposal brought in. Sizes change with
// any edit, so a finding about one is new only if the file had none of that rule.
func newFindings(known, found lint.Findings) []error {
	var errs []error
	for _, f := range found {
		aboutSize := f.Code == lint.AlwaysLoadedSize || f.Code == lint.DuplicateText
		same := func(k finding.Finding) bool {
			return k.Code == f.Code && k.Path == f.Path && (aboutSize || k.Message == f.Message)
		}
		if f.Code != lint.StaleOutput && !slices.ContainsFunc(known, same) {
			errs = append(errs, fmt.Errorf("%s:%d: %s", f.Path, f.Line, f.Message))
		}
	}
	return errs
}

// Stage stages the edits and compiles them. It refuses if a file has changed since the agent began.
func (pr *Proposal) Stage(ctx context.Context, p *plan.Plan) error {
	for _, e := range pr.Edits {
		now, err := p.Read(e.Path)
		if text, _ := p.Text(e.Path); err != nil || text != e.Before {
			return exitcode.New("changed_meanwhile", "%s was edited while the agent worked", e.Path).
				WithHint("run the command again")
		}
		change := plan.Change{Path: e.Path, Executable: now.Executable, Reason: "proposed by " + pr.agent.Name}
		if len(markdown.DroppedLines(e.Before, e.After)) > 0 {
			change.Keep = plan.Archived
		}
		if err := p.WriteText(change, e.After); err != nil {
			return err
		}
	}
	if err := pr.job.record(p, pr); err != nil {
		return err
	}
	if _, err := compile.Stage(ctx, p, compile.Options{}); err != nil {
		return err
	}
	var errs []error
	for _, conflict := range p.Conflicts {
		errs = append(errs, fmt.Errorf("%s: %s", conflict.Path, conflict.Reason))
	}
	return errors.Join(errs...)
}

// readText returns a file that the agent may have written, and "" if there is none.
func readText(copied *os.Root, name string) (string, error) {
	text, err := textfile.ReadInside(copied.Name(), name, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}
