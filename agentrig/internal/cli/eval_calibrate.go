package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/calibration"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/judge"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/rubric"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func evalCalibrate(c *cli.Context, root string) error {
	r, err := rubric.Load(root)
	if err != nil {
		return err
	}
	set, err := calibration.Load(root, r)
	if err != nil {
		return err
	}
	scored, err := judgeAll(c, root, r, set)
	if err != nil {
		return err
	}
	if err := calibration.Save(root, scored, time.Now()); err != nil {
		return err
	}
	summary := calibration.Summarise(scored)
	modelLabelled := slices.ContainsFunc(set, calibration.Instance.ModelLabelled)
	return cliapp.Finish(c, struct {
		output.Outcome
		Threshold     float64                `json:"threshold"`
		Judges        []calibration.Standing `json:"judges"`
		ModelLabelled bool                   `json:"modelLabelled"`
		Instances     []calibration.Result   `json:"instances"`
	}{output.OutcomeOf(summary.Err()), summary.Threshold, summary.Judges, modelLabelled, scored}, summary.Err(),
		func(out *output.Console) {
			printDisagreements(out, scored)
			out.Printf("\n%s\n", standing(summary.Judges[0]))
			if modelLabelled {
				out.Printf("%s\n",
					output.Dim("The set has model-labelled trials, so this is agreement with another model."))
			}
		})
}

func judgeAll(c *cli.Context, root string, r *rubric.Rubric, set []calibration.Instance) ([]calibration.Result, error) {
	doing := newActivity(c)
	defer doing.end()
	wishes, err := wishesOf(c, root, doing)
	if err != nil {
		return nil, err
	}
	agent, err := wishes.StartJudge(c.Context)
	if err != nil {
		return nil, err
	}
	doing.console.Notef("judging %s with %s", output.Count(len(set), "trial"), agent)
	return calibration.Run(c.Context, judge.Judge{Agent: agent, Rubric: r}, set, c.Int("jobs"),
		func(done int) { doing.begin(done, len(set), "trials judged") })
}

func printDisagreements(out *output.Console, scored []calibration.Result) {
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

func standing(s calibration.Standing) string {
	return fmt.Sprintf("%s agrees with %.0f%% of %s, with a bias of %+.2f", s.Judge, 100*s.Agreement,
		output.Count(s.Labels, "label"), s.Bias)
}
