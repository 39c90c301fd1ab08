package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install/propose"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/provider"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// agentStep is the part of init or update that an agent does.
type agentStep struct {
	// Status is skipped, unavailable, failed, proposed (shown, but not accepted) or applied.
	Status   string   `json:"status"`
	Reason   string   `json:"reason,omitempty"`
	Provider string   `json:"provider,omitempty"`
	Files    []string `json:"files"`
	Diff     string   `json:"diff,omitempty"`

	job propose.Job // nil if there is nothing for an agent to do
	// doing names the work, and lacking says how things stand without it.
	doing, lacking string
}

// renderWith prints the deterministic result, and has the agent's step follow it.
func (o *outcome) renderWith(c *cli.Context, step *agentStep, document any, forPeople func(*output.Console)) error {
	step.Status = "skipped"
	if step.job == nil || !o.OK || o.DryRun || c.Bool("skip-agent") {
		return o.render(c, document, forPeople)
	}
	if !cliapp.WantsJSON(c) {
		return cmp.Or(o.render(c, document, forPeople), step.run(c))
	}
	if err := step.run(c); err != nil {
		o.fail(err)
	}
	return o.render(c, document, forPeople)
}

func (s *agentStep) run(c *cli.Context) error {
	proposal, err := s.propose(c)
	if proposal != nil {
		err = s.offer(c, proposal)
	}
	if err == nil {
		return nil
	}
	if exitcode.Of(err) == exitcode.Interrupted {
		err = exitcode.New("interrupted", "interrupted").WithStatus(exitcode.Interrupted).
			WithHint(`run "agentrig %s" again`, c.Command.Name)
	}
	s.Status, s.Reason = "failed", err.Error()
	return fmt.Errorf("%s: %w", s.lacking, err)
}

// propose returns neither a proposal nor an error if no agent can start.
func (s *agentStep) propose(c *cli.Context) (*propose.Proposal, error) {
	root, err := rootOf(c)
	if err != nil {
		return nil, err
	}
	doing := newActivity(c)
	defer doing.end()
	chosen, settings, err := agentSettings(c, root, doing)
	var agent *provider.Agent
	if err == nil {
		agent, err = chosen.Start(c.Context, c.String("model"), settings)
	}
	if exitcode.Of(err) == exitcode.Failed {
		s.Status, s.Reason = "unavailable", err.Error()
		doing.console.Warnf("%s: %v", s.lacking, err)
		doing.console.Notef("next: %s; then run \"agentrig %s\" again", exitcode.Describe(err).Hint, c.Command.Name)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s.Provider = agent.Name
	doing.console.Notef("%s with %s", s.doing, agent)
	doing.begin(0, 0, s.doing)
	return propose.Propose(c.Context, agent, root, s.job)
}

// offer shows the proposal, and applies it if the user agrees.
func (s *agentStep) offer(c *cli.Context, proposal *propose.Proposal) error {
	console := cliapp.Console(c)
	p, err := openPlan(c)
	if err != nil {
		return err
	}
	defer p.Close()
	if err := proposal.Stage(c.Context, p); err != nil {
		return err
	}
	for _, e := range proposal.Edits {
		s.Files = append(s.Files, e.Path)
	}
	s.Diff = diffOf(slices.DeleteFunc(p.Changes(), func(change plan.Change) bool { return change.Phase != plan.Source }))
	say := func(format string, args ...any) {
		if !cliapp.WantsJSON(c) {
			console.Printf(format, args...)
		}
	}
	say("\n%s proposes, for %s:\n\n%s\n", s.Provider, strings.Join(s.Files, ", "), s.Diff)
	if !c.Bool("yes") && (cliapp.WantsJSON(c) || !console.Confirm("Apply this?")) {
		s.Status, s.Reason = "proposed", "it was not accepted; --yes accepts without asking"
		say("Not applied: %s. With --yes a proposal is accepted without asking.\n", s.lacking)
		return nil
	}
	if err := p.Apply(c.Context); err != nil {
		return err
	}
	s.Status = "applied"
	say("Applied and compiled.\n")
	return nil
}
