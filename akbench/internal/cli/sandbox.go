package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

func noSandboxFlag() cli.Flag {
	return &cli.BoolFlag{
		Name: "no-sandbox", Usage: "run without confinement: the code can read the hidden tests and your files",
	}
}

// sandbox returns a proven sandbox that hides the project, or none under --no-sandbox.
func (e *env) sandbox(c *cli.Context) (sandbox.Sandbox, error) {
	if err := e.gatherTempFiles(); err != nil {
		return nil, err
	}
	if c.Bool("no-sandbox") {
		return host.Unconfined(), nil
	}
	return host.New(c.Context, e.project.PrivateDirs()...)
}
