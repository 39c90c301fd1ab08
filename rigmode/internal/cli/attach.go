package cli

import (
	"context"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/attach"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const attachName = "attach"

func attachCommand() *cli.Command {
	return &cli.Command{
		Name:      attachName,
		Usage:     "answer an agent's hook with the modes that match its prompt",
		ArgsUsage: "AGENT",
		Description: "Reads the hook's JSON on stdin and prints the agent's form of reply. It always exits 0,\n" +
			"with nothing on stdout if no mode matches or something fails.\n\n" + agentChoice(),
		UsageText: `rigmode attach claude-code --modes-dir ./modes`,
		Flags: []cli.Flag{
			modesDirFlag(),
			&cli.BoolFlag{Name: "project", Usage: "run as the repository's hook, which stays silent if yours fires too"},
		},
		Action: func(c *cli.Context) error {
			slot, err := chosenSlot(c)
			if err != nil {
				return err
			}
			console := cliapp.Console(c)
			return attach.Run(slot, c.StringSlice("modes-dir"), console.In, console.Out)
		},
	}
}

// survive runs the hook. It tells of any failure on stderr, even a panic, and returns.
func survive(console *output.Console, run func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			console.Errorf("rigmode: internal error: %v", cause)
		}
	}()
	signal.Ignore(syscall.SIGPIPE)
	debug.SetTraceback("crash") // a fatal error would exit 2, which blocks the prompt; a signal does not
	if err := run(); err != nil {
		console.Fail(appName, err, false) // even if the wrong flag is --json
	}
}

// runHook answers the calls that "hook install" registers without setting up the flag parser, which is slow.
func runHook(args []string, console *output.Console) error {
	isProject := len(args) == 3 && args[2] == "--project"
	if (len(args) == 2 || isProject) && args[0] == attachName && !isFlag(args[1]) {
		slot, err := findSlot(args[1], isProject)
		if err != nil {
			return err
		}
		return attach.Run(slot, nil, console.In, console.Out)
	}
	app := appWith(attachCommand())
	if err := app.Check(args); err != nil {
		return err
	}
	app.Run(context.Background(), args, console)
	return nil
}

// isAttach also knows a call that opens with a flag, which may be a wrong one.
func isAttach(args []string) bool {
	if len(args) > 0 && !isFlag(args[0]) {
		return args[0] == attachName
	}
	return slices.Contains(args, attachName)
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }
