package history

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Summary is the part of a run that is cheap to read in bulk. A nil figure is unknown.
type Summary struct {
	UID           string `json:"run_uid"`
	ExperimentUID string `json:"experiment_uid"`
	TaskUID       string `json:"task_uid"`
	TaskDigest    string `json:"task_digest"`
	VariantUID    string `json:"variant_uid"`
	Repetition    int    `json:"repetition"`
	AgentID       string `json:"agent_id"`
	AgentVersion  string `json:"agent_version"`
	Control       bool   `json:"control"`
	Sandbox       string `json:"sandbox"`
	Worker        string `json:"worker"`
	// Position is that of the run's cell in the planned order, and 0 for a standalone run.
	Position int `json:"-"`
	// Retried says that an earlier try of this run ended in an infrastructure error.
	Retried bool `json:"retried"`

	State        record.State       `json:"state"`
	Verdict      *record.Verdict    `json:"verdict"`
	Score        *float64           `json:"score"`
	TestsPassed  *int               `json:"tests_passed"`
	TestsTotal   *int               `json:"tests_total"`
	GradingRules int                `json:"grading_rules"`
	Failure      record.FailureKind `json:"failure_kind,omitempty"`
	// Regraded says that the seven fields above come from a later grading.
	Regraded bool `json:"regraded"`

	Tokens         *int64    `json:"total_tokens"`
	Cost           *float64  `json:"cost_usd"`
	AgentSeconds   float64   `json:"agent_seconds"`
	StartedAt      time.Time `json:"started_at"`
	FinishedAt     time.Time `json:"finished_at"`
	ManifestDigest string    `json:"manifest_digest"`
}

// Passed reports whether the agent solved the task.
func (s Summary) Passed() bool {
	return s.State == record.Completed && valueOf(s.Verdict) == record.VerdictPassed
}

const summaryColumns = `uid, experiment_uid, task_uid, task_digest, variant_uid, repetition,
	agent_id, agent_version, control, sandbox, worker, state, verdict, score, tests_passed, tests_total,
	tokens, cost, agent_seconds, started_at, finished_at, manifest_digest, retried, grading_rules, failure`

// fields serves both to scan summaryColumns and to insert them.
func (s *Summary) fields() []any {
	return []any{
		&s.UID, &s.ExperimentUID, &s.TaskUID, &s.TaskDigest, &s.VariantUID, &s.Repetition,
		&s.AgentID, &s.AgentVersion, &s.Control, &s.Sandbox, &s.Worker, &s.State, &s.Verdict, &s.Score,
		&s.TestsPassed, &s.TestsTotal,
		&s.Tokens, &s.Cost, &s.AgentSeconds, instant{&s.StartedAt}, instant{&s.FinishedAt}, &s.ManifestDigest,
		&s.Retried, &s.GradingRules, &s.Failure,
	}
}

func summarize(run *record.Run) Summary {
	s := Summary{
		UID: run.UID, ExperimentUID: run.ExperimentUID, TaskUID: run.TaskUID, TaskDigest: run.Manifest.Task.Digest,
		VariantUID: run.VariantUID, Repetition: run.Repetition,
		AgentID: run.AgentID, AgentVersion: run.AgentVersion, Control: run.Control, Sandbox: run.Sandbox,
		Worker: run.Worker,
		State:  run.State, Cost: run.Observations.Cost.USD, AgentSeconds: run.Timings.AgentSeconds,
		StartedAt: run.StartedAt, FinishedAt: run.FinishedAt, ManifestDigest: run.ManifestDigest,
		Retried: run.Retries > 0, GradingRules: run.GradingRules, Failure: run.Failure(),
	}
	if e := run.Evaluation; e != nil {
		s.Verdict, s.Score, s.TestsPassed, s.TestsTotal = new(e.Verdict), e.Score, new(e.Passed), new(e.Total)
	}
	if usage := run.Observations.TokenUsage; usage != nil {
		s.Tokens = new(usage.Total())
	}
	return s
}

// Filter selects runs. Its zero value selects the latest run of every cell,
// which is the result if there is one, and every standalone run.
type Filter struct {
	Experiment, Task, Run string // exact uids
	// Variants holds uids, of which a run must have one.
	Variants []string
	// Failure goes by the latest grading.
	Failure record.FailureKind
	// All adds the earlier runs of a cell: those cancelled or lost to a fault.
	All bool
	// ByTask keeps the runs of each task together.
	ByTask bool
}

const latestFailure = `COALESCE(
	(SELECT failure FROM regrades WHERE run_uid = r.uid ORDER BY number DESC LIMIT 1), r.failure)`

// where returns the condition on the runs table, named r.
func (f Filter) where() (string, []any) {
	conditions, args := []string{"TRUE"}, []any(nil)
	for _, match := range [][2]string{
		{"r.experiment_uid", f.Experiment}, {"r.task_uid", f.Task}, {"r.uid", f.Run}, {latestFailure, string(f.Failure)},
	} {
		if match[1] != "" {
			args = append(args, match[1])
			conditions = append(conditions, fmt.Sprintf("%s = $%d", match[0], len(args)))
		}
	}
	if len(f.Variants) > 0 {
		conditions = append(conditions, "r.variant_uid IN "+placeholders(len(args), len(f.Variants)))
		for _, uid := range f.Variants {
			args = append(args, uid)
		}
	}
	if !f.All {
		conditions = append(conditions, `(r.is_result OR NOT EXISTS (
			SELECT 1 FROM runs later
			WHERE later.experiment_uid = r.experiment_uid AND later.cell = r.cell AND later.attempt > r.attempt))`)
	}
	return " WHERE " + strings.Join(conditions, " AND "), args
}

// order is the planned order, in all or within each task. An index gives either without sorting.
func (f Filter) order() string {
	if f.ByTask {
		return ` ORDER BY r.experiment_uid, r.task_uid, r.cell, r.attempt, r.started_at, r.uid`
	}
	return ` ORDER BY r.experiment_uid, r.cell, r.attempt, r.started_at, r.uid`
}

// Summaries streams the summaries of runs, with their latest grading, by experiment
// and in the planned order.
func (s *Runs) Summaries(ctx context.Context, filter Filter) iter.Seq2[Summary, error] {
	type row struct {
		Summary
		regrade Summary
		rules   *int
		failure *record.FailureKind
	}
	fields := func(r *row) []any {
		return append(r.fields(), &r.regrade.Verdict, &r.regrade.Score, &r.regrade.TestsPassed,
			&r.regrade.TestsTotal, &r.rules, &r.failure, &r.Position)
	}
	where, args := filter.where()
	query := `SELECT ` + summaryColumns + `, new_verdict, new_score, new_passed, new_total, new_rules, new_failure,
			COALESCE(r.cell, 0) FROM runs r
		LEFT JOIN (
			SELECT run_uid, number, verdict AS new_verdict, score AS new_score, tests_passed AS new_passed, tests_total AS new_total,
				grading_rules AS new_rules, failure AS new_failure FROM regrades
		) g ON g.run_uid = r.uid AND NOT EXISTS (SELECT 1 FROM regrades later WHERE later.run_uid = g.run_uid AND later.number > g.number)`
	return func(yield func(Summary, error) bool) {
		for r, err := range stream(ctx, s.db.read(), fields, query+where+filter.order(), args...) {
			if g := r.regrade; g.Verdict != nil {
				r.State, r.Regraded, r.GradingRules, r.Failure = record.Completed, true, *r.rules, *r.failure
				r.Verdict, r.Score, r.TestsPassed, r.TestsTotal = g.Verdict, g.Score, g.TestsPassed, g.TestsTotal
			}
			if !yield(r.Summary, err) {
				return
			}
		}
	}
}
