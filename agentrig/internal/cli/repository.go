package cli

import (
	"cmp"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// repository returns the PATH argument.
func repository(c *cli.Context) string { return cmp.Or(c.Args().First(), ".") }

// refuseSubfolder keeps a package's AGENTS.md from being taken for a repository's, unless PATH says so.
func refuseSubfolder(c *cli.Context) error {
	root, below, err := loading.Locate(".")
	if err != nil || below == "" || c.Args().Present() {
		return err
	}
	if p, err := plan.Open(root); err != nil || !p.Exists(state.Path) {
		return err
	}
	return exitcode.New("in_subfolder", "this is a subfolder of the harness in %s", root).
		WithHint(`run the command there, or give "." as PATH to treat this folder as a repository of its own`)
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
	if isPreview(c) {
		return readPlan(c)
	}
	if err := refuseSubfolder(c); err != nil {
		return nil, err
	}
	workspace.SweepScratch(os.TempDir(), "agentrig")
	return plan.OpenLocked(c.Context, repository(c), func() {
		cliapp.Console(c).Notef("waiting for another agentrig to finish in this repository")
	})
}
