package cli

import (
	"cmp"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// repository returns the PATH argument.
func repository(c *cli.Context) string { return cmp.Or(c.Args().First(), ".") }

// refuseSubfolder lets PATH name any folder, and otherwise wants the top of a harness.
func refuseSubfolder(c *cli.Context) error {
	if c.Args().Present() {
		return nil
	}
	return loading.RefuseSubfolder(".")
}

// readPlan starts a plan for the PATH argument that will not be applied.
func readPlan(c *cli.Context) (*plan.Plan, error) {
	if err := refuseSubfolder(c); err != nil {
		return nil, err
	}
	return plan.Open(repository(c))
}

// rootOf returns the PATH argument as an absolute path to a folder.
func rootOf(c *cli.Context) (string, error) {
	p, err := readPlan(c)
	if err != nil {
		return "", err
	}
	return p.Root(), nil
}

// openPlan starts a plan for the PATH argument, which the caller closes. Unless it is a preview, it waits for other
// runs.
func openPlan(c *cli.Context) (*plan.Plan, error) {
	if c.Bool("global") {
		return openHome(c)
	}
	if err := refuseSubfolder(c); err != nil {
		return nil, err
	}
	return openPlanAt(c, repository(c))
}

func openPlanAt(c *cli.Context, root string) (*plan.Plan, error) {
	if isPreview(c) {
		return plan.Open(root)
	}
	workspace.SweepScratch(os.TempDir(), "agentrig")
	return plan.OpenLocked(c.Context, root, func() {
		cliapp.Console(c).Notef("waiting for another agentrig to finish in this repository")
	})
}
