package propose

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Status says how far a Step got.
type Status string

// The statuses of a Step.
const (
	Skipped     Status = "skipped"
	Unavailable Status = "unavailable" // no agent can start, which is no failure
	Failed      Status = "failed"
	Proposed    Status = "proposed" // shown, but not accepted
	Applied     Status = "applied"
)

// A Step is the part of init or update that an agent does.
type Step struct {
	Status   Status   `json:"status"`
	Reason   string   `json:"reason,omitempty"`
	Provider string   `json:"provider,omitempty"`
	Files    []string `json:"files"`
	Diff     string   `json:"diff,omitempty"`
	// Activity names the work, and Shortfall says how things stand without it.
	Activity  string `json:"-"`
	Shortfall string `json:"-"`

	job Job // nil if there is nothing for an agent to do
}

// AfterInit returns the step that follows an init. A repository is investigated once, unless forced.
func AfterInit(p *plan.Plan, force bool) Step {
	if !force && p.Exists(evaldir.Context) {
		return Step{Status: Skipped}
	}
	return Step{
		Status: Skipped, job: investigation{}, Activity: "investigating the repository",
		Shortfall: "the harness is installed, but without context.md, or instructions and rules for this repository",
	}
}

// AfterUpdate returns the step that reconciles the files which an update could not merge.
func AfterUpdate(files []install.File) Step {
	open := slices.DeleteFunc(slices.Clone(files), func(f install.File) bool { return !f.IsOpen() })
	if len(open) == 0 {
		return Step{Status: Skipped}
	}
	count := output.Count(len(open), "file")
	return Step{
		Status: Skipped, job: reconciliation{Files: open}, Activity: "reconciling " + count,
		Shortfall: "the update stands, with " + count + " not reconciled",
	}
}

// HasWork reports whether there is anything for an agent to do.
func (s *Step) HasWork() bool { return s.job != nil }

// A Host is what a Step needs of the command that runs it.
type Host interface {
	// StartAgent starts the agent that the user chose.
	StartAgent() (*provider.Runner, error)
	// AgentDone follows StartAgent, once no agent is at work any more.
	AgentDone()
	// ReportUnavailable tells why no agent can start.
	ReportUnavailable(cause error)
	// OpenPlan starts a plan that may be applied.
	OpenPlan() (*plan.Plan, error)
	// Accepts shows the step's diff, and reports whether the user wants it.
	Accepts() bool
}

// Run has an agent do the work for the repository at root, and applies what it proposes if the user
// agrees. The command is the one to run again after an interruption.
func (s *Step) Run(ctx context.Context, host Host, root, command string) error {
	proposal, err := s.propose(ctx, host, root)
	if proposal != nil {
		err = s.offer(ctx, host, proposal)
	}
	if err == nil {
		return nil
	}
	if exitcode.Of(err) == exitcode.Interrupted {
		err = exitcode.New("interrupted", "interrupted").WithStatus(exitcode.Interrupted).
			WithHint(`run "agentrig %s" again`, command)
	}
	s.Status, s.Reason = Failed, err.Error()
	return fmt.Errorf("%s: %w", s.Shortfall, err)
}

// propose returns neither a proposal nor an error if no agent can start.
func (s *Step) propose(ctx context.Context, host Host, root string) (*Proposal, error) {
	defer host.AgentDone()
	agent, err := host.StartAgent()
	if exitcode.Of(err) == exitcode.Failed {
		s.Status, s.Reason = Unavailable, err.Error()
		host.ReportUnavailable(err)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s.Provider = agent.Name
	return Propose(ctx, agent, root, s.job)
}

func (s *Step) offer(ctx context.Context, host Host, proposal *Proposal) error {
	p, err := host.OpenPlan()
	if err != nil {
		return err
	}
	defer p.Close()
	if err := proposal.Stage(ctx, p); err != nil {
		return err
	}
	for _, e := range proposal.Edits {
		s.Files = append(s.Files, e.Path)
	}
	s.Diff = plan.Diff(slices.DeleteFunc(p.Changes(), func(c plan.Change) bool { return c.Phase != plan.Source }))
	if !host.Accepts() {
		s.Status, s.Reason = Proposed, "it was not accepted; --yes accepts without asking"
		return nil
	}
	if err := p.Apply(ctx); err != nil {
		return err
	}
	s.Status = Applied
	return nil
}
