package cli

import (
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func globalFlag() cli.Flag {
	return &cli.BoolFlag{Name: "global", Usage: "work on ~/.agents and the agents' home folders, and on no repository"}
}

// openHome is openPlan for --global.
func openHome(c *cli.Context) (*plan.Plan, error) {
	if c.Args().Present() {
		return nil, exitcode.Usage("--global takes no PATH").WithHint("it always works on your home folder")
	}
	for _, flag := range []string{"staged", "strict", "restore"} {
		if c.Bool(flag) {
			return nil, exitcode.Usage("--%s is for a repository", flag).WithHint("leave out that or --global")
		}
	}
	home, err := target.Home()
	if err != nil {
		return nil, err
	}
	console := cliapp.Console(c)
	console.Notef("in %s", home.Dir)
	if isPreview(c) {
		return plan.OpenHome(home)
	}
	return plan.OpenHomeLocked(c.Context, home, func() { console.Notef("waiting for another agentrig to finish there") })
}

// withGlobalHint makes the commands that an error suggests work on the home folder too.
func withGlobalHint(err error) error {
	described := exitcode.Describe(err)
	hint := regexp.MustCompile(`"agentrig (compile|import)`).ReplaceAllString(described.Hint, "$0 --global")
	return described.WithHint("%s", strings.TrimSuffix(hint, ", and commit the result"))
}
