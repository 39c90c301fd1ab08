package cli

import (
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/usage"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const itemsShown = 20 // of each kind, without --verbose

func usageCommand() *cli.Command {
	return &cli.Command{
		Name:      "usage",
		Usage:     "show what skills, servers and rules cost, and which go unused",
		ArgsUsage: "[PATH]",
		Description: `It reads the transcripts that Claude Code, Codex, Copilot CLI, Gemini CLI and OpenCode
have saved on this machine. It calls no model, and sends nothing anywhere.`,
		UsageText: "agentrig usage\nagentrig usage --all-projects --since 30d",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all-projects", Usage: "read the sessions of every folder, not only this repository's"},
			&cli.StringFlag{Name: "since", Usage: "count from `WHEN`: an age such as 12h, 7d or 2w, or a date"},
			cliapp.JSONFlag(),
		},
		Action: runUsage,
	}
}

func runUsage(c *cli.Context) error {
	query, err := usageQuery(c)
	if err != nil {
		return err
	}
	report, err := usage.Measure(c.Context, query)
	if err != nil {
		return err
	}
	return cliapp.Render(c, struct {
		output.Outcome
		*usage.Report
	}{output.OutcomeOf(nil), report}, func(out *output.Console) {
		printUsage(out, report, c.Bool("verbose"))
		if report.Sessions == 0 && query.Root != "" {
			out.Printf("Only those of %s were sought; --all-projects reads them all.\n", output.CleanLine(query.Root))
		}
	})
}

func usageQuery(c *cli.Context) (q saved.Query, err error) {
	if q.Home, err = os.UserHomeDir(); err != nil {
		return q, err
	}
	if c.IsSet("since") {
		if q.Since, err = cliapp.ParseSince(c.String("since"), time.Now()); err != nil {
			return q, err
		}
	}
	if c.Bool("all-projects") {
		if c.Args().Present() {
			return q, exitcode.Usage("--all-projects takes no PATH").WithHint("leave one of them out")
		}
		return q, nil
	}
	if _, err := plan.Open(repository(c)); err != nil {
		return q, err
	}
	q.Root, _, err = loading.Locate(repository(c))
	return q, err
}

func printUsage(out *output.Console, r *usage.Report, all bool) {
	shown := func(count int) int {
		if all {
			return count
		}
		return min(count, itemsShown)
	}
	printTable := func(table *output.Table, count int) {
		out.Table(table)
		if rest := count - shown(count); rest > 0 {
			out.Printf("and %d more, which \"agentrig usage --verbose\" lists\n", rest)
		}
	}
	out.Printf("%s\n", r.Totals())
	for _, section := range r.Sections() {
		table := output.NewTable(strings.ToUpper(section.Title), "SESSIONS", "TOKENS", "USES", "FILE")
		for _, item := range section.Items[:shown(len(section.Items))] {
			table.Add(item.Name, item.SessionsText(), item.TokensText(), item.CallsText(), output.Dim(item.Path))
		}
		out.Printf("\n")
		printTable(table, len(section.Items))
	}
	if legend := r.Legend(); len(legend) > 0 {
		out.Printf("\n%s\n", output.Dim(strings.Join(legend, "\n")))
	}
	if len(r.Savings) == 0 {
		if r.Sessions > 0 {
			out.Printf("\nNothing of yours was found to remove or to load on demand.\n")
		}
		return
	}
	table := output.NewTable("SAVES", "CHANGE", "WHY")
	for _, s := range r.Savings[:shown(len(r.Savings))] {
		table.Add(s.TokensText(), s.Change(), s.Reason)
	}
	out.Printf("\n")
	printTable(table, len(r.Savings))
}
