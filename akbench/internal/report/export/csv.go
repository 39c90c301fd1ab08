package export

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// cell is one value of a row, with its column's name.
type cell struct{ column, value string }

// row spells a run. What is unknown is empty.
func row(run *record.Run, variant string) []cell {
	graded := func(pick func(*record.Evaluation) string) string {
		if run.Evaluation == nil {
			return ""
		}
		return pick(run.Evaluation)
	}
	tokens := func(pick func(transcript.Usage) int64) string {
		if run.Observations.TokenUsage == nil {
			return ""
		}
		return number(pick(*run.Observations.TokenUsage))
	}
	return []cell{
		{"run_uid", text(run.UID)},
		{"experiment_uid", text(run.ExperimentUID)},
		{"variant_uid", text(run.VariantUID)},
		{"task_uid", text(run.TaskUID)},
		{"agent", text(run.AgentID)},
		{"mode", text(run.Mode)},
		{"runtime_id", text(run.RuntimeID)},
		{"repetition", number(run.Repetition)},
		{"status", text(string(run.State))},
		{"verdict", text(string(run.Verdict()))},
		{"score", graded(func(e *record.Evaluation) string { return optional(e.Score) })},
		{"tests_passed", graded(func(e *record.Evaluation) string { return number(e.Passed) })},
		{"tests_failed", graded(func(e *record.Evaluation) string { return number(e.Failed) })},
		{"tests_total", graded(func(e *record.Evaluation) string { return number(e.Total) })},
		{"exit_code", optional(run.ExitCode)},
		{"failure_class", text(string(run.FailureClass))},
		{"error_message", text(run.Error)},
		{"started_at", run.StartedAt.UTC().Format(time.RFC3339)},
		{"finished_at", run.FinishedAt.UTC().Format(time.RFC3339)},
		{"duration_seconds", number(run.FinishedAt.Sub(run.StartedAt).Round(time.Millisecond).Seconds())},
		{"input_tokens", tokens(func(u transcript.Usage) int64 { return u.Input })},
		{"total_tokens", tokens(transcript.Usage.Total)},
		{"manifest_digest", text(run.ManifestDigest)},
		{"variant", text(variant)},
		{"control", strconv.FormatBool(run.Control)},
		{"agent_version", text(run.AgentVersion)},
		{"agent_seconds", number(run.Timings.AgentSeconds)},
		{"cost_usd", optional(run.Observations.Cost.USD)},
		{"late_verdict", text(string(cmp.Or(run.LateEvaluation, new(record.Evaluation)).Verdict))},
	}
}

func (x *exporter) writeCSV(ctx context.Context, w io.Writer) error {
	table := csv.NewWriter(w)
	write := func(cells []cell, pick func(cell) string) error {
		fields := make([]string, len(cells))
		for i, c := range cells {
			fields[i] = pick(c)
		}
		return table.Write(fields)
	}
	if err := write(row(new(record.Run), ""), func(c cell) string { return c.column }); err != nil {
		return err
	}
	labels := map[string]string{}
	for _, v := range x.experiment.Variants {
		labels[v.UID] = v.Label
	}
	if err := x.eachRun(ctx, func(run history.Run) error {
		return write(row(run.Run, labels[run.VariantUID]), func(c cell) string { return c.value })
	}); err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

// text keeps a spreadsheet from taking a value for a formula.
func text(value string) string {
	value = output.CleanLine(value)
	if trimmed := strings.TrimSpace(value); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + value
	}
	return value
}

func number[N int | int64 | float64](n N) string {
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

func optional[N int | float64](n *N) string {
	if n == nil {
		return ""
	}
	return number(*n)
}
