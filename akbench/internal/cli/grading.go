package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func evaluationLimitFlag() cli.Flag {
	return &cli.Float64Flag{
		Name: "timeout", Value: grade.DefaultTimeout.Seconds(), Usage: "stop each test command after `SECONDS`",
	}
}

// gradeOptions reads evaluationLimitFlag.
func gradeOptions(c *cli.Context) (grade.Options, error) {
	limit, err := timeLimit(c, "timeout")
	return grade.Options{Timeout: limit}, err
}

// printEvaluation shows a verdict, and the first tests that stand in the way of a pass.
func printEvaluation(out *output.Console, evaluation record.Evaluation) {
	style := output.Red
	switch {
	case evaluation.Verdict == record.VerdictPassed:
		style = output.Green
	case evaluation.Verdict.Broken():
		style = output.Yellow
	}
	out.Printf("%s  %s\n", style(string(evaluation.Verdict)), evaluation.Details)
	for _, judgement := range evaluation.Judgements {
		printJudgement(out, judgement)
	}
	const most = 5
	shown := 0
	for _, test := range evaluation.Tests {
		if test.Status != record.TestPassed && test.Message != "" && shown < most {
			out.Printf("\n%s %s\n%s\n", output.Bold(test.Name), test.Status, output.Dim(test.Message))
			shown++
		}
	}
}
