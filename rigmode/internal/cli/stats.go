package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:  "stats",
		Usage: "show how often each mode attaches and draws pushback",
		Description: "Pushback is the share of a mode's attaches that a gate followed before the session's next\n" +
			"attach, with its 95% interval. The mode whose interval starts highest comes first.",
		UsageText: "rigmode stats\nrigmode stats --since 30d",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "since", Usage: "count from `WHEN`: an age such as 12h, 7d or 2w, or a date"},
			modesDirFlag(),
			cliapp.JSONFlag(),
		},
		Action: runStats,
	}
}

func runStats(c *cli.Context) error {
	var options journal.StatsOptions
	if c.IsSet("since") {
		since, err := cliapp.ParseSince(c.String("since"), time.Now())
		if err != nil {
			return err
		}
		options.Since = &since
	}
	at, err := here()
	if err != nil {
		return err
	}
	settings, modes := loadModes(c, at)
	options.HasMarkers = settings.Markers.CanMatch()
	for _, m := range modes {
		options.Known = append(options.Known, m.Name)
	}
	report, findings, err := journal.Journal{Dir: at.DataDir()}.Stats(options)
	if err != nil {
		return err
	}
	warn(cliapp.Console(c), findings...)
	return cliapp.Render(c, report, func(console *output.Console) { printStats(console, report) })
}

func printStats(console *output.Console, report journal.Stats) {
	table := output.NewTable("MODE", "ATTACHES", "PUSHBACK", "95% INTERVAL")
	for _, m := range report.Modes {
		if p := m.Pushback; p == nil {
			table.Add(m.Name, m.Attaches, "-", "-")
		} else {
			table.Add(m.Name, m.Attaches, fmt.Sprintf("%.0f%% (%d)", 100*p.Share, p.Attaches),
				fmt.Sprintf("%.0f%% to %.0f%%", 100*p.Interval.Low, 100*p.Interval.High))
		}
	}
	if len(report.Modes) > 0 {
		console.Table(table)
	} else {
		console.Printf("No attaches to count.\n")
	}
	if len(report.NeverFired) > 0 {
		console.Printf("\nNever fired: %s\n", strings.Join(report.NeverFired, ", "))
	}
	if report.UnknownReason != "" {
		console.Printf("\nPushback is unknown: %s. Add some under [gate] in config.toml.\n", report.UnknownReason)
	}
}
