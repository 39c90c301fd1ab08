package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// outcome is the part of the result that the commands which write have in common.
type outcome struct {
	output.Outcome
	DryRun    bool            `json:"dryRun"`
	Changes   []plan.Change   `json:"changes"`
	Conflicts []plan.Conflict `json:"conflicts"`
	Notes     []plan.Note     `json:"notes"`
	Diff      string          `json:"diff,omitempty"`
	// Context is what each agent loads on every prompt, before and after.
	Context []loading.Size `json:"context,omitempty"`

	verbose bool
	global  bool
	failure error
}

// carryOut applies a plan, unless only a preview was asked for.
func carryOut(c *cli.Context, p *plan.Plan) (*outcome, error) {
	o := &outcome{
		Outcome: output.OutcomeOf(nil), DryRun: isPreview(c), Changes: p.Changes(), Conflicts: p.Conflicts,
		Notes: p.Notes, verbose: c.Bool("verbose"), global: p.IsPersonal(),
	}
	if c.Bool("diff") {
		o.Diff = plan.Diff(o.Changes)
	}
	o.fail(plan.ConflictError(o.Conflicts))
	if o.DryRun {
		return o, nil
	}
	return o, p.Apply(c.Context)
}

// fail makes the command end with err, if that is one, unless it already fails.
func (o *outcome) fail(err error) {
	if o.OK && err != nil {
		if o.global {
			err = withGlobalHint(err)
		}
		o.Outcome, o.failure = output.OutcomeOf(err), err
	}
}

// render prints document, which holds o, and returns the command's failure, if any.
func (o *outcome) render(c *cli.Context, document any, forPeople func(*output.Console)) error {
	return cliapp.Finish(c, document, o.failure, func(console *output.Console) {
		forPeople(console)
		o.printNotes(console)
		o.printSizes(console)
	})
}

var errDeclined = exitcode.New("declined", "nothing was changed").WithHint("--diff shows what would change")

// confirm shows changes and asks a question, if there is a person to answer it.
func confirm(c *cli.Context, changes []plan.Change, question string) error {
	console := cliapp.Console(c)
	if len(changes) == 0 || isPreview(c) || c.Bool("yes") || cliapp.WantsJSON(c) || !console.CanPrompt() {
		return nil
	}
	printByFolder(console, changes)
	if !console.Confirm(question) {
		return errDeclined
	}
	return nil
}
