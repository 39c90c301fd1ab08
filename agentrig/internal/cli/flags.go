package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Usage: "list the changes, and write nothing"}
}

func diffFlag() cli.Flag {
	return &cli.BoolFlag{Name: "diff", Usage: "show the changes as a diff, and write nothing"}
}

// isPreview reports whether a flag asks to see the plan and not to apply it.
func isPreview(c *cli.Context) bool { return c.Bool("dry-run") || c.Bool("diff") || c.Bool("check") }

func targetsFlag(usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: "targets", Usage: usage, Action: checkAgents}
}

// checkAgents makes a mistyped agent a mistake in the call, which it is not in the configuration.
func checkAgents(_ *cli.Context, names []string) error {
	if _, err := target.Named(names); err != nil {
		return exitcode.Describe(err).WithStatus(exitcode.WrongUsage)
	}
	return nil
}

func skipAgentFlag() cli.Flag {
	return &cli.BoolFlag{Name: "skip-agent", Usage: "use no agent and no network"}
}

func yesFlag(usage string) cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: usage}
}

func acceptFlag() cli.Flag { return yesFlag("ask no questions, and accept the agent's proposal") }

func modelFlag() cli.Flag {
	return &cli.StringFlag{Name: "model", Usage: "the agent's model `ID`, in place of the provider's default"}
}

func noSandboxFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-sandbox", Usage: "run agents unconfined, able to read and change any of your files"}
}

// timeoutFlag checks its value itself, since init and update have written files by the time that an agent starts.
func timeoutFlag() cli.Flag {
	const week = 7 * 24 * 60
	return &cli.Float64Flag{
		Name: "timeout", Value: provider.DefaultTimeout.Minutes(), Usage: "end an agent's turn after `MIN` minutes",
		Action: func(_ *cli.Context, minutes float64) error {
			if minutes > 0 && minutes <= week {
				return nil
			}
			return exitcode.Usage("--timeout must be a number of minutes, above 0 and up to %d", week).
				WithHint("leave it out for the default")
		},
	}
}

// allowHostFlag is no key of config.yml, since a repository must not choose where the agent's credential can go.
func allowHostFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "allow-host", EnvVars: []string{"AGENTRIG_ALLOW_HOSTS"},
		Usage: "let agents reach `HOST` besides their vendor; repeat it for more",
		Action: func(_ *cli.Context, lists []string) error {
			_, err := provider.ParseHosts(lists)
			return err
		},
	}
}

const mostJobs = 64

func jobsFlag() cli.Flag {
	return &cli.IntFlag{
		Name: "jobs", Value: 1, Usage: "run `N` trials at once",
		Action: func(_ *cli.Context, n int) error {
			if n >= 1 && n <= mostJobs {
				return nil
			}
			return exitcode.Usage("--jobs must be from 1 to %d", mostJobs).WithHint("leave it out for the default")
		},
	}
}

// optionalFile is a flag that takes the next word only if it has one of the
// extensions, so that it never swallows the repository's path.
func optionalFile(name, usage string, extensions ...string) cli.Flag {
	return &cliapp.OptionalFlag{
		StringFlag: &cli.StringFlag{Name: name, Usage: usage},
		Takes:      func(word string) bool { return slices.Contains(extensions, strings.ToLower(filepath.Ext(word))) },
	}
}
