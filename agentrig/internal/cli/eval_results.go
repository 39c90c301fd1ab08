package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func evalReport(c *cli.Context, root string) error {
	records, err := savedRecords(c, root)
	if err != nil {
		return err
	}
	report := results.NewReport(records)
	return cliapp.Render(c, struct {
		output.Outcome
		results.Report
	}{output.OutcomeOf(nil), report}, func(out *output.Console) {
		printRows(out, report.Results)
		if len(report.Axes) > 0 {
			table := output.NewTable("AXIS", "MEAN")
			for _, axis := range report.Axes {
				table.Add(axis.Name, decimal(&axis.Mean, 2))
			}
			out.Printf("\n")
			out.Table(table)
		}
	})
}

func evalSaved(c *cli.Context, root string) error {
	baseline := results.Name(c.String("baseline"))
	records, err := savedRecords(c, root, baseline)
	if err != nil {
		return err
	}
	comparison, err := results.Compare(records, baseline)
	if err != nil {
		return err
	}
	failure := comparison.Harm()
	return cliapp.Finish(c, struct {
		output.Outcome
		Scenario results.Name `json:"scenario"`
		*results.Comparison
	}{output.OutcomeOf(failure), results.Name(c.String("scenario")), comparison}, failure, func(out *output.Console) {
		printRows(out, results.NewReport(records).Results)
		printComparison(out, comparison)
	})
}

// savedRecords returns the records that --scenario and --variant select, and those of the variants in always.
func savedRecords(c *cli.Context, root string, always ...results.Name) ([]results.Record, error) {
	records, skipped, err := results.Load(root)
	for _, reason := range skipped {
		cliapp.Console(c).Warnf("skipped %s", reason)
	}
	return results.Select(records, c.String("scenario"), results.Name(c.String("variant")), always...), err
}

func evalSave(c *cli.Context, root string) error {
	name := c.String("save")
	text, err := readInput(c, name)
	if err != nil {
		return err
	}
	r, err := evaldir.LoadRubric(root)
	if err != nil {
		return err
	}
	record := results.Record{
		Scenario: c.String("scenario"), Variant: results.Name(c.String("variant")),
		AllowSameFamily: c.Bool("allow-same-family"),
	}
	record.ProducerModel, record.JudgeModel = results.Name(c.String("producer-model")), results.Name(
		c.String("judge-model"))
	if record, err = eval.GradeExternal(name, text, record, r); err != nil {
		return err
	}
	file, err := record.Save(root, time.Now())
	if err != nil {
		return err
	}
	return cliapp.Render(c, struct {
		output.Outcome
		Path   string         `json:"path"`
		Result results.Record `json:"result"`
	}{output.OutcomeOf(nil), file, record}, func(out *output.Console) {
		out.Printf("%s %s%s\nSaved %s\n", trialMark(&record), record.Scenario, trialReason(&record), file)
	})
}

func readInput(c *cli.Context, name string) (string, error) {
	if name != "-" {
		return textfile.Read(name, evaldir.MaxSize)
	}
	return textfile.ReadFrom("stdin", cliapp.Console(c).In, evaldir.MaxSize)
}

func printRows(out *output.Console, rows []results.Row) {
	if len(rows) == 0 {
		out.Printf("No results yet; run \"agentrig eval\".\n")
		return
	}
	table := output.NewTable("SCENARIO", "VARIANT", "PASSED", "ERRORS", "AGGREGATE", "TOKENS", "JUDGE")
	for _, row := range rows {
		style := output.Red
		if row.Pass {
			style = output.Green
		}
		table.Add(row.Scenario, cmp.Or(row.Variant, "-"), style(fmt.Sprintf("%d/%d", row.Passed, row.Scored)), row.Errors,
			decimal(row.Aggregate, 2), decimal(row.Tokens, 0), cmp.Or(row.Judge, "none"))
	}
	out.Table(table)
}

func decimal(value *float64, places int) string {
	if value == nil {
		return "-"
	}
	return strconv.FormatFloat(*value, 'f', places, 64)
}

func printComparison(out *output.Console, c *results.Comparison) {
	styles := map[results.Verdict]func(string) output.Styled{
		results.Helps: output.Green, results.Hurts: output.Red, results.Inconclusive: output.Yellow,
	}
	for _, l := range c.Lift {
		out.Printf("\n%s against %s: %s\n", l.Variant, c.Baseline, styles[l.Verdict](strings.ToLower(string(l.Verdict))))
		out.Printf("  pass rate  %+.0f points (95%% interval %+.0f to %+.0f), p = %.2g\n", 100*l.PassRateDelta,
			100*l.Interval.Low, 100*l.Interval.High, l.PValue)
		if l.TokenDelta != nil {
			out.Printf("  tokens     %+.0f a trial\n", *l.TokenDelta)
		} else {
			out.Printf("  tokens     not reported\n")
		}
		if l.Verdict == results.Inconclusive {
			out.Printf("  That does not mean equal: a smaller effect takes more trials to show.\n")
		}
	}
	for _, reason := range c.Skipped {
		out.Warnf("%s", reason)
	}
	out.Printf("%s\n", output.Dim(c.Claim))
}
