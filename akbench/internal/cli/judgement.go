package cli

import (
	"fmt"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// printJudgement shows each criterion's score, with the judge's reason below it.
func printJudgement(out *output.Console, j record.Judgement) {
	out.Printf("\n%s\n", analysis.DescribeJudgement(j))
	for _, c := range j.Criteria {
		name := c.Name
		if c.Advisory {
			name += " (advisory)"
		}
		out.Printf("  %-3g  %s\n       %s\n", c.Score, output.Bold(name), output.Dim(c.Reason))
	}
}

func scoreText(score *float64) string {
	if score == nil {
		return "none"
	}
	return fmt.Sprint(*score)
}
