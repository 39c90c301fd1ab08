package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func evalCalibrate(c *cli.Context, root string) error {
	r, err := evaldir.LoadRubric(root)
	if err != nil {
		return err
	}
	set, err := evaldir.LoadCalibrationSet(root, r)
	if err != nil {
		return err
	}
	scored, err := judgeAll(c, root, r, set)
	if err != nil {
		return err
	}
	if err := evaldir.SaveCalibration(root, scored, time.Now()); err != nil {
		return err
	}
	summary := judge.Summarise(scored)
	failure := evaldir.CalibrationError(summary)
	modelLabelled := slices.ContainsFunc(set, judge.CalibrationTrial.ModelLabelled)
	return cliapp.Finish(c, struct {
		output.Outcome
		Threshold     float64                   `json:"threshold"`
		Judges        []judge.CalibrationScore  `json:"judges"`
		ModelLabelled bool                      `json:"modelLabelled"`
		Instances     []judge.CalibrationResult `json:"instances"`
	}{output.OutcomeOf(failure), summary.Threshold, summary.Judges, modelLabelled, scored}, failure,
		func(out *output.Console) {
			printDisagreements(out, scored)
			out.Printf("\n%s\n", describeCalibration(summary.Judges[0]))
			if modelLabelled {
				out.Printf("%s\n",
					output.Dim("The set has model-labelled trials, so this is agreement with another model."))
			}
		})
}

func judgeAll(
	c *cli.Context, root string, r *judge.Rubric, set []judge.CalibrationTrial,
) ([]judge.CalibrationResult, error) {
	doing := newActivity(c)
	defer doing.end()
	options, err := agentOptions(c, root, doing)
	if err != nil {
		return nil, err
	}
	agent, err := options.StartJudge(c.Context)
	if err != nil {
		return nil, err
	}
	doing.console.Notef("judging %s with %s", output.Count(len(set), "trial"), agent)
	return agent.Judge(r).Calibrate(c.Context, set, c.Int("jobs"),
		func(done int) { doing.begin(done, len(set), "trials judged") })
}

func printDisagreements(out *output.Console, scored []judge.CalibrationResult) {
	table := output.NewTable("TRIAL", "AGREED", "DISAGREED ON")
	for _, r := range scored {
		var axes []string
		for _, a := range r.Axes {
			if !a.Within {
				axes = append(axes, fmt.Sprintf("%s (%s, not %s)", a.Axis, decimal(a.Judge, -1), decimal(a.Truth, -1)))
			}
		}
		table.Add(r.InstanceID, fmt.Sprintf("%d/%d", r.Matches, r.Compared), cmp.Or(r.Error, strings.Join(axes, ", ")))
	}
	out.Table(table)
}

func describeCalibration(s judge.CalibrationScore) string {
	return fmt.Sprintf("%s agrees with %.0f%% of %s, with a bias of %+.2f", s.Judge, 100*s.Agreement,
		output.Count(s.Labels, "label"), s.Bias)
}
