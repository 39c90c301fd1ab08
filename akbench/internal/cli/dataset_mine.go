package cli

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/task/mine"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func datasetMineCommand() *cli.Command {
	return &cli.Command{
		Name:      "mine",
		Usage:     "make tasks from a git repository's history; exit 1 if it gives none",
		ArgsUsage: "REPO",
		Description: "A commit that changes both code and tests becomes a task, once its tests have failed " +
			"before it and\n" +
			"passed after it three times in the sandbox. REPO is a path or a URL, and is only read. The project is\n" +
			"created if there is none. After an interruption, the same command goes on where it stopped.",
		UsageText: `akbench dataset mine ../service
akbench dataset mine ../service --since 2026-01-01 --path parser --limit 50
akbench dataset mine ../service --setup "make deps" --test-command "make test REPORT={report}"`,
		Flags: slices.Concat([]cli.Flag{
			&cli.IntFlag{Name: "limit", Value: 20, Usage: "stop at `N` tasks, counting those mined before; 0 for all"},
			&cli.StringFlag{
				Name: "since", Usage: "look only after `WHEN`: a revision, a date, or an age such as \"6 months\"",
			},
			&cli.StringSliceFlag{Name: "path", Usage: "look only at commits that touch `PATH` (repeatable)"},
		}, testRunFlags(), []cli.Flag{
			&cli.StringFlag{Name: "image", Usage: "prove the tasks, and later run them, in the container image `NAME`"},
			&cli.StringFlag{Name: "describe-with", Usage: "have `AGENT` rewrite each prompt"},
			modelFlag(),
			evaluationLimitFlag(),
			&cli.BoolFlag{Name: "fresh", Usage: "try again the commits that were rejected, or whose task was deleted"},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		}),
		Action: action(runDatasetMine),
	}
}

func runDatasetMine(c *cli.Context, e *env) (err error) {
	miner := &mine.Miner{Project: e.project, Limit: c.Int("limit"), Fresh: c.Bool("fresh"), Image: c.String("image")}
	if err := readMineFlags(c, miner); err != nil {
		return err
	}
	sandbox := e.sandbox
	if miner.Image != "" {
		sandbox = e.sandboxIfNeeded
	}
	if miner.Sandbox, err = sandbox(c); err != nil {
		return err
	}
	search := mine.Range{Since: c.String("since"), Paths: c.StringSlice("path")}
	if miner.History, err = mine.OpenHistory(c.Context, c.Args().First(), e.project.Paths.Repositories,
		search); err != nil {
		return err
	}
	defer miner.History.Close()
	if err := miner.CheckProject(); err != nil {
		return err
	}
	if err := ensureProject(c, e); err != nil {
		return err
	}
	if miner.Registry, err = e.registry(); err != nil {
		return err
	}
	if err := chooseDescriber(c, miner); err != nil {
		return err
	}

	progress := e.console.Progress()
	progress.Update(0, miner.Limit, "tasks")
	miner.OnOutcome = func(o mine.Outcome, r *mine.Report) {
		slog.Debug("examined", "commit", o.Commit, "reason", o.Reason, "detail", o.Detail)
		if o.Reason.IsCandidates() && !o.Earlier && r.Rejections[o.Reason] == 1 {
			e.console.Notef("%.10s is the first rejected as %s: %s", o.Commit, o.Reason, o.Cause())
		}
		progress.Update(len(r.Tasks), miner.Limit, describeSearch(r))
	}
	miner.OnWait = func(commit string, r *mine.Report) {
		progress.Update(len(r.Tasks), miner.Limit, fmt.Sprintf("%s; proving %.10s", describeSearch(r), commit))
	}
	report, err := miner.Run(c.Context)
	progress.Done()
	if err != nil {
		if len(report.Tasks) > 0 {
			e.console.Notef("kept %s so far; the same command goes on from there",
				output.Count(len(report.Tasks), "task"))
		}
		return err
	}
	failure := report.Err()
	result := struct {
		output.Outcome
		*mine.Report
	}{output.OutcomeOf(failure), report}
	return cliapp.Finish(c, result, failure, func(out *output.Console) { printMined(out, report) })
}

// describeSearch counts the commits so far, and the rejected candidates by reason.
func describeSearch(r *mine.Report) string {
	counts := []string{"tasks from " + output.Count(r.Examined, "commit")}
	for _, reason := range r.Reasons() {
		if reason.IsCandidates() {
			counts = append(counts, fmt.Sprintf("%d %s", r.Rejections[reason], reason))
		}
	}
	return strings.Join(counts, ", ")
}

func readMineFlags(c *cli.Context, miner *mine.Miner) error {
	if miner.Limit < 0 {
		return exitcode.Usage("--limit %d is below 0", miner.Limit).
			WithHint("give the number of tasks wanted, or 0 for all")
	}
	if c.IsSet("model") && !c.IsSet("describe-with") {
		return exitcode.Usage("--model is for the agent of --describe-with").WithHint("name that agent too")
	}
	if c.IsSet("image") && miner.Image == "" {
		return exitcode.Usage("--image is empty").WithHint("name an image, such as golang:1.26")
	}
	options, err := gradeOptions(c)
	if err != nil {
		return err
	}
	miner.Timeout = options.Timeout
	miner.Tests, err = testRunOptions(c)
	return err
}

func chooseDescriber(c *cli.Context, miner *mine.Miner) error {
	if !c.IsSet("describe-with") {
		return nil
	}
	values, err := parameters(c)
	if err != nil {
		return err
	}
	return miner.DescribeWith(c.Context, c.String("describe-with"), values)
}

func printMined(out *output.Console, report *mine.Report) {
	var tasks, reasons output.Table
	for _, t := range report.Tasks {
		tasks.Add(t.ID, output.Clip(t.Subject, 80))
	}
	out.Table(&tasks)
	summary := fmt.Sprintf("%s from %s", output.Count(len(report.Tasks), "task"), output.Count(report.Examined, "commit"))
	out.Printf("\n%s\n", output.Bold(summary))
	for _, reason := range report.Reasons() {
		reasons.Add(fmt.Sprintf("%6d", report.Rejections[reason]), reason, output.Dim(reason.Meaning()))
	}
	out.Table(&reasons)

	for _, gap := range report.Unguarded() {
		out.Warnf("%s", output.CleanLine(gap))
	}
	if report.Shallow {
		out.Printf("\nThe clone is shallow; \"git fetch --unshallow\" gets the older commits.\n")
	}
	if o := report.StoppedBy; o != nil {
		out.Printf("\nThe search stopped early, since one candidate after another was rejected as %s.\n", o.Reason)
	}
	if len(report.Tasks) > 0 {
		out.Printf(
			"\nNext: read the prompts with \"akbench dataset show ID\", then compare agents with \"akbench " +
				"experiment new\".\n")
		return
	}
	i := slices.IndexFunc(report.Rejected, func(o mine.Outcome) bool { return o.Detail != "" })
	if i >= 0 && !report.GaveUp {
		out.Printf("\nFor example, %.10s: %s\n", report.Rejected[i].Commit, report.Rejected[i].Detail)
	}
}
