package cliapp

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// urfave/cli gets the sorted call, which must mean what was typed.
func FuzzASortedCallMeansTheSame(f *testing.F) {
	f.Add("group run a --name x -n=y --dry-run -- --b")
	app := &App{Name: "tool", Commands: []*cli.Command{{Name: "group", Subcommands: []*cli.Command{{
		Name: "run", ArgsUsage: "[ARG...]",
		Flags: []cli.Flag{&cli.StringFlag{Name: "name", Aliases: []string{"n"}}, &cli.BoolFlag{Name: "dry-run"}},
	}}}}}
	f.Fuzz(func(t *testing.T, line string) {
		typed, err := app.parse(strings.Split(line, " "))
		if err != nil || typed.isGroup() || typed.has(helpName) {
			return
		}
		sorted, err := app.parse(slices.Concat(typed.path[1:], typed.canonical()[1:]))
		if err != nil || !slices.Equal(sorted.canonical(), typed.canonical()) {
			t.Errorf("%q was sorted as %q, and that as %q, %v", line, typed.canonical(), sorted.canonical(), err)
		}
	})
}
