package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/dashboard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const (
	tasksShown = 8 // of each state
	runsShown  = 6
)

func dashboardCommand() *cli.Command {
	return &cli.Command{
		Name:      "dashboard",
		Usage:     "show the roster, tasks, scores and eval results",
		ArgsUsage: "[PATH]",
		UsageText: "agentrig dashboard\nagentrig dashboard --no-tasks --html harness.html",
		Flags: []cli.Flag{
			optionalFile("html", "write one self-contained page to `FILE`, by default "+dashboard.DefaultFile,
				".html", ".htm"),
			&cli.BoolFlag{Name: "no-tasks", Usage: "do not ask GitHub for issues and pull requests"},
			cliapp.JSONFlag(),
		},
		Action: runDashboard,
	}
}

func runDashboard(c *cli.Context) error {
	root, err := rootOf(c)
	if err != nil {
		return err
	}
	home, _ := os.UserHomeDir() // without one, no agent has saved a session
	progress := cliapp.Console(c).Progress()
	progress.Update(0, 0, "reading the harness and its tasks")
	d, err := dashboard.Gather(c.Context, root, home, !c.Bool("no-tasks"), time.Now())
	progress.Done()
	if err != nil {
		return err
	}
	var file string
	if c.IsSet("html") {
		if file, err = writePage(c, root, d); err != nil {
			return err
		}
	}
	return cliapp.Render(c, struct {
		output.Outcome
		*dashboard.Dashboard
		HTML string `json:"html,omitempty"`
	}{output.OutcomeOf(nil), d, file}, func(out *output.Console) {
		if file != "" {
			out.Printf("Wrote %s\n", file)
		} else {
			printDashboard(out, d)
		}
	})
}

func writePage(c *cli.Context, root string, d *dashboard.Dashboard) (string, error) {
	html, err := d.Page()
	if err != nil {
		return "", err
	}
	if file := c.String("html"); file != "" {
		return file, safefile.Write(file, html, 0o666)
	}
	return filepath.Join(root, dashboard.DefaultFile), dashboard.WriteDefault(c.Context, root, html)
}

func printDashboard(out *output.Console, d *dashboard.Dashboard) {
	section := func(title string) { out.Printf("\n%s\n", output.Bold(title)) }
	for _, warning := range d.Warnings {
		out.Warnf("%s", warning)
	}
	out.Printf("%s\n", output.Bold(d.Repo))
	printScores(out, d.InstallCompleteness, d.QualityProbes, d.Installed)
	if len(d.Findings)+len(d.FailedChecks) > 0 {
		section("What to fix")
		printFindings(out, d.Findings)
		printChecks(out, d.FailedChecks)
	}
	if len(d.Roster) > 0 {
		section("Roster")
		roster := output.NewTable("ROLE", "MODEL", "TIER")
		for _, role := range d.Roster {
			roster.Add(role.Role, role.Model, role.Tier)
		}
		out.Table(roster)
	}
	section("Loaded on every prompt")
	overheads := output.NewTable("AGENT", "SIZE", "FROM")
	for _, overhead := range d.Overheads {
		overheads.Add(overhead.Name, textfile.Size(int64(overhead.Bytes)), overhead.Sources())
	}
	out.Table(overheads)
	section("Usage")
	printUsage(out, d.Usage, false)
	section("Tasks")
	printTasks(out, d.Tasks)
	section("Evaluations")
	printRows(out, d.Evals.Results)
	if d.Comparison != nil {
		printComparison(out, d.Comparison)
	}
	printRecentRuns(out, d.Evals.Runs)
}

func printTasks(out *output.Console, tasks dashboard.Tasks) {
	if !tasks.Available {
		out.Printf("Not shown: %s.\n", tasks.Reason)
	}
	for _, column := range tasks.Columns() {
		out.Printf("%s (%s): %d\n", column.State, column.Label, len(column.Items))
		table := &output.Table{}
		for _, item := range column.Items[:min(len(column.Items), tasksShown)] {
			table.Add(fmt.Sprintf("  %s #%d", item.Kind, item.Number), item.Title,
				output.Dim(strings.Join(item.Assignees, " ")))
		}
		out.Table(table)
	}
}

func printRecentRuns(out *output.Console, runs []results.Run) {
	if len(runs) == 0 {
		return
	}
	table := output.NewTable("RUN", "VARIANT", "PASSED", "AGGREGATE")
	for _, run := range runs[max(0, len(runs)-runsShown):] {
		table.Add(run.Timestamp, cmp.Or(run.Variant, "-"), fmt.Sprintf("%d/%d", run.Passed, run.Scored),
			decimal(run.Aggregate, 2))
	}
	out.Printf("\n")
	out.Table(table)
}
