// Package cliapp turns a tree of urfave/cli commands into one of our tools.
//
// Commands are plain [cli.Command] values, read with two conventions:
//
//   - ArgsUsage declares the arguments, and their number is enforced:
//     "TASK", "[PATH]", "RECORD...", "[REF...]".
//   - UsageText holds the examples, one a line, each starting with the tool's name.
//
// Flags, the global ones too, work anywhere on the line.
package cliapp

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// App describes a tool.
type App struct {
	Name        string
	Usage       string
	Description string
	Examples    string
	Flags       []cli.Flag // global; -v means --version unless one of these takes it
	Commands    []*cli.Command
}

// Main runs the tool on the process's own arguments and returns its exit status.
// The first SIGINT or SIGTERM cancels the command's context; a second ends the process.
func (a *App) Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return a.Run(ctx, os.Args[1:], output.Stdio())
}

// Run runs the command that args name, reports any failure, and returns the exit status.
func (a *App) Run(ctx context.Context, args []string, console *output.Console) int {
	call, err := a.parse(args)
	if err == nil {
		err = a.dispatch(ctx, call, console)
	}
	if err == nil {
		return exitcode.Done
	}
	if ctx.Err() != nil && exitcode.Of(err) != exitcode.Interrupted {
		// Whatever broke after an interrupt was broken by it.
		err = exitcode.New("interrupted", "interrupted: %w", err).WithHint("run the command again").
			WithStatus(exitcode.Interrupted)
	}
	console.Fail(a.Name, err, call.wantsJSON())
	return exitcode.Of(err)
}

// Check reports whether args are a valid call, without running it.
func (a *App) Check(args []string) error {
	_, err := a.parse(args)
	return err
}

func (a *App) dispatch(ctx context.Context, call *call, console *output.Console) error {
	switch {
	case call.has(helpName):
		a.writeHelp(console.Out, call.page)
		return nil
	case call.has(versionName) && call.isRoot():
		console.Printf("%s %s\n", a.Name, Version())
		return nil
	}
	// The chosen command runs as an app of its own: urfave/cli then sets up only
	// that one, and takes global flags in the same place as the command's.
	app := &cli.App{
		Name:                      call.name(),
		Flags:                     slices.Concat(call.command.Flags, a.Flags),
		Action:                    call.command.Action,
		Metadata:                  map[string]any{consoleKey: console},
		Reader:                    console.In,
		Writer:                    console.Out,
		ErrWriter:                 console.Err,
		HideHelp:                  true,
		DisableSliceFlagSeparator: true,
		Compiled:                  time.Unix(0, 0), // spares a stat of the binary
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError: func(_ *cli.Context, err error, _ bool) error {
			return call.usageError("%w", err)
		},
	}
	return app.RunContext(ctx, call.canonical())
}

// root returns the tool's command tree.
func (a *App) root() *cli.Command {
	version := &cli.BoolFlag{Name: versionName, Usage: "print the version"}
	if findFlag(a.Flags, "v") == nil {
		version.Aliases = []string{"v"}
	}
	return &cli.Command{
		Name:        a.Name,
		Usage:       a.Usage,
		Description: a.Description,
		UsageText:   a.Examples,
		Flags:       []cli.Flag{version},
		Subcommands: slices.Concat(a.Commands, []*cli.Command{a.completionCommand(), a.completeCommand()}),
	}
}
