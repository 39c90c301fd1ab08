// Package cli is rigmode's command line: one file for each command.
package cli

import (
	"context"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const appName = "rigmode"

// App returns the tool.
func App() *cliapp.App {
	return appWith(
		initCommand(), hookCommand(), checkCommand(), explainCommand(),
		logCommand(), gateCommand(), statsCommand(), replayCommand(), attachCommand(),
	)
}

func appWith(commands ...*cli.Command) *cliapp.App {
	return &cliapp.App{
		Name:  appName,
		Usage: "attach work modes to the prompts of coding agents",
		Description: "A mode is a Markdown file of instructions for one kind of work. A hook adds it to\n" +
			"each prompt that matches one of its terms.",
		Examples: "rigmode init\nrigmode hook install claude-code\nrigmode explain \"review this change\"",
		Commands: commands,
	}
}

// Main runs the tool and returns its exit status. It sets up no signal
// handling, which would start threads that the hook has no time for; every
// write is atomic, so an interrupt may simply end the process.
func Main(args []string) int {
	console := output.Stdio()
	if isAttach(args) {
		survive(console, func() error { return runHook(args, console) })
		return exitcode.Done // agents take another status for an order to block the prompt
	}
	if len(args) > 0 && args[0] == logName { // it reads so little that setting up the other commands would show
		return appWith(logCommand()).Run(context.Background(), args, console)
	}
	if len(args) == 0 && isPiped(os.Stdin) {
		console.Out = console.Err // an agent has dropped the hook's arguments, and help is no reply
	}
	return App().Run(context.Background(), args, console)
}

func isPiped(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

func modesDirFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "modes-dir", Usage: "load your modes from `PATH` instead of the configured folders", KeepSpace: true,
	}
}

// here returns the place of a command that a person runs.
func here() (config.Place, error) {
	at, err := config.FindPlace("")
	if err != nil {
		return at, err
	}
	return at, at.RequireHome()
}

// loadConfig passes on the errors that attach keeps to itself.
func loadConfig(c *cli.Context, at config.Place) config.Config {
	settings, findings := config.Load(at.ConfigFile())
	warn(cliapp.Console(c), finding.Errors(findings)...)
	return settings
}

// loadModes loads what attach would, and passes on the errors too.
func loadModes(c *cli.Context, at config.Place) (config.Config, []*mode.Mode) {
	settings := loadConfig(c, at)
	modes, findings := mode.Load(mode.Folders(at, c.StringSlice("modes-dir"), settings.ModesDirs))
	warn(cliapp.Console(c), finding.Errors(findings)...)
	return settings, modes
}

func warn(console *output.Console, findings ...finding.Finding) {
	for _, f := range findings {
		console.Warnf("%s\n  hint: %s", f, f.Hint)
	}
}

func agentChoice() string {
	return "AGENT is one of " + strings.Join(agent.IDs(hook.Agents()), ", ") + "."
}

// chosenSlot reads the AGENT argument and the --project flag.
func chosenSlot(c *cli.Context) (hook.Slot, error) {
	return findSlot(c.Args().First(), c.Bool("project"))
}

func findSlot(agentID string, isProject bool) (hook.Slot, error) {
	a, err := hook.FindAgent(agentID)
	if isProject {
		return hook.Slot{Agent: a, Scope: agent.Project}, err
	}
	return hook.Slot{Agent: a, Scope: agent.User}, err
}
