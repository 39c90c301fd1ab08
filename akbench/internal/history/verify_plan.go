package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// storedPlan is what an experiment's tables say that its runs should be.
type storedPlan struct {
	cells       map[int]experiment.Cell
	variants    map[string]Variant
	tasks       map[[2]string]Task // by uid and digest
	descriptors map[string]string  // digests, keyed as in a manifest
}

func (s verifier) storedPlan(ctx context.Context, uid string) (*storedPlan, error) {
	plan := &storedPlan{map[int]experiment.Cell{}, map[string]Variant{}, map[[2]string]Task{}, map[string]string{}}
	if found, err := s.Experiments.Has(ctx, uid); err != nil || !found {
		return plan, err
	}
	e, err := s.Experiments.Get(ctx, uid)
	if errors.Is(err, errDamaged) {
		return plan, nil // VerifyPlans names the row
	} else if err != nil {
		return nil, err
	}
	for _, v := range e.Variants {
		plan.variants[v.UID] = v
	}
	for _, t := range e.Tasks {
		plan.tasks[[2]string{t.UID, t.Digest}] = t
	}
	for _, d := range e.Descriptors {
		plan.descriptors[d.Kind+"/"+d.UID] = d.Digest
	}
	for cell, err := range stream(ctx, s.read(), cellFields, selectCells, uid) {
		if err != nil {
			return nil, err
		}
		plan.cells[cell.Position] = cell
	}
	return plan, nil
}

// check notes where the plan disagrees with a run's manifest.
func (p *storedPlan) check(a *audit, run *record.Run) {
	const source = "the manifest"
	m := run.Manifest
	if variant, ok := p.variants[m.VariantUID]; ok {
		a.agree("database", "variants.config_hash", variant.ConfigHash, source, m.ConfigHash)
		a.agree("database", "variants.agent_id", variant.Agent, source, m.Agent.ID)
	} else {
		a.note("database", "variants", "has no row for "+m.VariantUID)
	}
	if _, ok := p.tasks[[2]string{m.Task.UID, m.Task.Digest}]; !ok {
		a.note("database", "tasks", fmt.Sprintf("has no row for %s with the digest %s", m.Task.UID, m.Task.Digest))
	}
	for name, digest := range m.DescriptorDigests {
		if pinned, ok := p.descriptors[name]; ok {
			a.agree("database", "experiments.pinned_descriptors "+name, pinned, source, digest)
		}
	}
	if a.row.cell != nil {
		want := experiment.Cell{
			Position: *a.row.cell, TaskUID: run.TaskUID, VariantUID: run.VariantUID, Repetition: run.Repetition,
		}
		a.agree("database", "cells", p.cells[*a.row.cell], "the record", want)
	}
}

// VerifyPlans finds what no single run can show: an edited experiment, variant
// or task, runs or cells that were removed, and totals that the runs do not add up to.
func (s *Store) VerifyPlans(ctx context.Context) ([]Mismatch, error) {
	documents, documentsErr := verifier{s}.verifyDocuments(ctx, "")
	cells, cellsErr := verifier{s}.verifyCells(ctx)
	totals, totalsErr := verifier{s}.verifyTotals(ctx)
	return slices.Concat(documents, cells, totals), errors.Join(documentsErr, cellsErr, totalsErr)
}

// verifyDocuments checks what was planned for the experiment with this uid, or
// if that is empty for all. A variant's label, for one, is in no run's manifest.
func (s verifier) verifyDocuments(ctx context.Context, uid string) ([]Mismatch, error) {
	mismatches, err := s.verifyHeadings(ctx, uid)
	if err != nil {
		return nil, err
	}
	type row struct{ experiment, subject, text, checksum string }
	for r, err := range stream(ctx, s.read(), func(r *row) []any {
		return []any{&r.experiment, &r.subject, &r.text, &r.checksum}
	}, `
		SELECT * FROM (
			SELECT uid AS experiment, 'experiments.document' AS subject, document, checksum FROM experiments
			UNION ALL SELECT experiment_uid, 'variants.document ' || uid, document, checksum FROM variants
			UNION ALL SELECT experiment_uid, 'tasks.document ' || uid, document, checksum FROM tasks
		) planned
		WHERE $1 IN ('', experiment) ORDER BY experiment, subject`, uid) {
		if err != nil {
			return nil, err
		}
		if manifest.Bytes([]byte(r.text)) != r.checksum {
			mismatches = append(mismatches, planMismatch(r.experiment, r.subject, "checksum mismatch"))
		}
	}
	return mismatches, nil
}

// verifyHeadings checks the columns that repeat a part of an experiment's document.
func (s verifier) verifyHeadings(ctx context.Context, uid string) (mismatches []Mismatch, err error) {
	type row struct {
		Overview
		text []byte
	}
	for r, err := range stream(ctx, s.read(), func(r *row) []any { return append(r.fields(), &r.text) },
		`SELECT `+overviewColumns+`, document FROM experiments WHERE $1 IN ('', uid) ORDER BY uid`, uid) {
		if err != nil {
			return nil, err
		}
		columns := r.heading()
		stored := experimentDocument{heading: columns}
		_ = json.Unmarshal(r.text, &stored) // a damaged one fails its checksum
		for _, c := range []struct {
			name      string
			got, want any
		}{{"title", columns.Title, stored.Title}, {"type", columns.Type, stored.Type}, {
			"created_at", columns.CreatedAt, stored.CreatedAt,
		}} {
			if c.got != c.want {
				mismatches = append(mismatches, planMismatch(r.UID, "experiments."+c.name,
					fmt.Sprintf("is %v, but its document says %v", c.got, c.want)))
			}
		}
	}
	return mismatches, nil
}

func planMismatch(experimentUID, subject, reason string) Mismatch {
	return Mismatch{ExperimentUID: experimentUID, Part: "database", Subject: subject, Reason: reason}
}

// verifyCells finds a cell whose runs were removed, and one that is marked done
// or not done against what its runs say.
func (s verifier) verifyCells(ctx context.Context) ([]Mismatch, error) {
	type row struct {
		uid string
		experiment.Cell
		done                   bool
		attempts, runs, scored int
	}
	rows, err := list(ctx, s.read(), func(r *row) []any {
		return append(cellFields(&r.Cell), &r.uid, &r.done, &r.attempts, &r.runs, &r.scored)
	}, `
		SELECT * FROM (
			SELECT c.position, c.task_uid, c.variant_uid, c.repetition, c.experiment_uid, c.done, c.attempts, COUNT(r.uid) AS stored,
				COUNT(r.uid) FILTER (WHERE `+isScored+`) AS scored
			FROM cells c LEFT JOIN runs r ON r.experiment_uid = c.experiment_uid AND r.cell = c.position
			GROUP BY c.experiment_uid, c.position
		) counted
		WHERE stored <> attempts OR scored <> CASE WHEN done THEN 1 ELSE 0 END
		ORDER BY experiment_uid, position`)
	mismatches := make([]Mismatch, len(rows))
	for i, r := range rows {
		mismatches[i] = planMismatch(r.uid,
			fmt.Sprintf("cell %s, %s, repetition %d", r.TaskUID, r.VariantUID, r.Repetition),
			fmt.Sprintf("should have %d runs and %d results, but has %d and %d", r.attempts, count(r.done),
				r.runs, r.scored))
	}
	return mismatches, err
}
