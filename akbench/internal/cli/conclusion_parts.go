package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// printParts gives each part several lines, since one would be too wide for a terminal.
func printParts(out *output.Console, r *analysis.Result) {
	const adviceWidth = 26
	table := output.NewTable(r.PartTable().Header...)
	for _, p := range r.Parts {
		how, often, _ := strings.Cut(p.Used(), " in ")
		columns := [][]string{
			{p.Factor},
			{p.Size(), p.RunCost(), p.Cost.Range()},
			{how + " in", often},
			p.Followed(),
			{cmp.Or(p.Success.Change(), metrics.NotMeasured), p.Success.Range()},
			append([]string{string(p.Advice)}, wrap(p.Why, adviceWidth)...),
		}
		for i, lines := range columns {
			columns[i] = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
		}
		tallest := slices.MaxFunc(columns, func(a, b []string) int { return len(a) - len(b) })
		for line := range tallest {
			cells := slices.Repeat([]any{""}, len(columns))
			for i, lines := range columns {
				if line < len(lines) {
					cells[i] = lines[line]
				}
			}
			if line == 0 {
				cells[0], cells[len(cells)-1] = output.Bold(p.Factor), styleAdvice(p.Advice)
			}
			table.Add(cells...)
		}
	}
	out.Table(table)
}

func styleAdvice(advice analysis.Advice) output.Styled {
	switch advice {
	case analysis.Keep:
		return output.Green(string(advice))
	case analysis.Remove:
		return output.Red(string(advice))
	default:
		return output.Yellow(string(advice))
	}
}

func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
