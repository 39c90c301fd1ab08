package history_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func mismatches(t *testing.T, h historytest.History) (subjects []string) {
	found := must.Value(h.VerifyPlans(t.Context()))
	for _, v := range must.Value(history.Collect(h.Verify(t.Context(), history.Filter{}))) {
		found = append(found, v.Mismatches...)
	}
	for _, m := range found {
		subjects = append(subjects, m.Subject)
	}
	return subjects
}

func TestVerifyFindsEditedRows(t *testing.T) {
	for statement, want := range map[string][]string{
		`UPDATE runs SET verdict = 'passed', cost = NULL`: {
			"experiments.passed", "experiments.cost", "experiments.unpriced", "runs.verdict", "runs.cost",
		},
		`UPDATE runs SET started_at = 5`:  {"runs.started_at"},
		`UPDATE cells SET repetition = 9`: {"cells"},
		`UPDATE runs SET retried = TRUE, grading_rules = 1`: {
			"runs.retried", "runs.grading_rules",
		},
		`DELETE FROM tasks`: {"tasks"},
		`DELETE FROM runs`: {
			"cell task-0000@1, v-a, repetition 1", "experiments.finished", "experiments.cost", "experiments.tokens",
		},
		`UPDATE experiments SET title = 'Another', type = 'other', created_at = 5`: {
			"experiments.title", "experiments.type", "experiments.created_at",
		},
		`UPDATE experiments SET passed = 1`: {"experiments.passed"},
		`UPDATE experiments SET cost = cost + 0.0001, tokens = tokens - 1`: {
			"experiments.cost", "experiments.tokens",
		},
		`UPDATE experiments SET unpriced = 1, uncounted = 1`: {
			"experiments.unpriced", "experiments.uncounted",
		},
		`DELETE FROM cells WHERE position = 1`:                                           {"experiments.planned"},
		`UPDATE variants SET document = replace(document, '"label":"a"', '"label":"b"')`: {"variants.document v-a"},
		`UPDATE experiments SET document = 'torn'`: {
			"experiments.document", "variants", "tasks", "cells",
		},
		`DELETE FROM records`: {
			"records.document", "records.document",
		},
		`UPDATE records SET document = replace(document, '"adapter": ""', '"adapter": "x"')`: {
			"records.document", "manifest_digest",
		},
		`INSERT INTO regrades SELECT uid, 1, '', 'passed', 1, 1, 1, '{}', '', 1, '' FROM runs`: {
			"experiments.passed", "regrades.document",
		},
	} {
		t.Run(want[0], func(t *testing.T) {
			planned(t, func(t *testing.T, h historytest.History) {
				must.Value(h.Finish(t.Context(), uid, 0, historytest.Fail))
				same(t, nil, mismatches(t, h))
				must.Value(h.DB().Exec(statement))
				same(t, want, mismatches(t, h))
			})
		})
	}
}

func TestVerifyFindsChangedMissingAndAddedFiles(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		run := must.Value(h.Finish(t.Context(), uid, 0))
		if dir := record.Dir(h.ArtifactsDir, run.UID); h.Location().Backend == history.SQLite {
			must.OK(t, os.WriteFile(filepath.Join(dir, record.DiffFile), nil, 0o644))
			must.OK(t, os.Rename(filepath.Join(dir, "evaluation/output.txt"), filepath.Join(dir, "evaluation/extra")))
		} else {
			must.Value(h.DB().Exec(`UPDATE files SET data = '' WHERE name = 'diff.patch'`))
			must.Value(h.DB().Exec(`UPDATE files SET name = 'evaluation/extra' WHERE name = 'evaluation/output.txt'`))
		}
		same(t, []history.ArtifactCheck{
			{Kind: "file", Path: record.DiffFile, Reason: "checksum mismatch"},
			{Kind: "file", Path: "evaluation/output.txt", Reason: "missing"},
			{Kind: "run_record", Path: record.File, OK: true},
			{Path: "evaluation/extra", Reason: "added"},
		}, must.Value(history.Collect(h.Verify(t.Context(), history.Filter{Run: run.UID})))[0].Artifacts)
	})
}

func TestVerifyCountsWhatDiscardedTriesSpent(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		for position := range 2 {
			must.Value(h.Finish(t.Context(), uid, position, func(r *historytest.Run) {
				r.Discarded = record.Spend{Tokens: 7, CostUSD: 0.1}
			}))
		}
		same(t, nil, mismatches(t, h))
		must.Value(h.DB().Exec(`UPDATE experiments SET cost = cost - 0.2, tokens = tokens - 14`))
		same(t, []string{"experiments.cost", "experiments.tokens"}, mismatches(t, h))
	})
}
