package cli

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/propose"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// renderWith prints the deterministic result, and has the agent's step follow it.
func (o *outcome) renderWith(c *cli.Context, step *propose.Step, document any, forPeople func(*output.Console)) error {
	if !step.HasWork() || !o.OK || o.DryRun || c.Bool("skip-agent") {
		return o.render(c, document, forPeople)
	}
	if !cliapp.WantsJSON(c) {
		return cmp.Or(o.render(c, document, forPeople), runStep(c, step))
	}
	o.fail(runStep(c, step))
	return o.render(c, document, forPeople)
}

func runStep(c *cli.Context, step *propose.Step) error {
	root, err := rootOf(c)
	if err != nil {
		return err
	}
	host := stepHost{newActivity(c), c, root, step}
	err = step.Run(c.Context, host, root, c.Command.Name)
	switch {
	case cliapp.WantsJSON(c):
	case step.Status == propose.Proposed:
		host.console.Printf("Not applied: %s. With --yes a proposal is accepted without asking.\n", step.Shortfall)
	case step.Status == propose.Applied:
		host.console.Printf("Applied and compiled.\n")
	}
	return err
}

// stepHost gives a step the flags and the console of a command.
type stepHost struct {
	*activity
	c    *cli.Context
	root string
	step *propose.Step
}

func (h stepHost) StartAgent() (*provider.Runner, error) {
	chosen, settings, err := agentSettings(h.c, h.root, h.activity)
	if err != nil {
		return nil, err
	}
	agent, err := chosen.Start(h.c.Context, h.c.String("model"), settings)
	if err != nil {
		return nil, err
	}
	h.console.Notef("%s with %s", h.step.Activity, agent)
	h.begin(0, 0, h.step.Activity)
	return agent, nil
}

func (h stepHost) AgentDone() { h.end() }

func (h stepHost) ReportUnavailable(cause error) {
	h.console.Warnf("%s: %v", h.step.Shortfall, cause)
	h.console.Notef(`next: %s; then run "agentrig %s" again`, exitcode.Describe(cause).Hint, h.c.Command.Name)
}

func (h stepHost) OpenPlan() (*plan.Plan, error) { return openPlan(h.c) }

func (h stepHost) Accepts() bool {
	if cliapp.WantsJSON(h.c) {
		return h.c.Bool("yes")
	}
	h.console.Printf("\n%s proposes, for %s:\n\n%s\n", h.step.Provider, strings.Join(h.step.Files, ", "), h.step.Diff)
	return h.c.Bool("yes") || h.console.Confirm("Apply this?")
}
