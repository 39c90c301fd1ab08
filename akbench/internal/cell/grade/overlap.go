package grade

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// An overlap scores a diff by how many of the lines that a reference touches it
// touches too. That shows where an agent looked, and never that it was right.
type overlap map[sourceLine]bool

type sourceLine struct {
	path string
	line int
}

func newOverlap(ctx context.Context, e *evaluator) (_ scorer, err error) {
	reference := e.start.Solution
	if e.input.ReferencePatch != "" {
		if reference, err = e.start.PatchDiff(ctx, e.input.ReferencePatch); err != nil {
			return nil, err
		}
	}
	if len(reference) == 0 {
		return nil, e.lacks("reference_patch")
	}
	return touchedBy(reference), nil
}

func touchedBy(diff workspace.Diff) overlap {
	touched := overlap{}
	for _, c := range diff {
		for _, line := range c.TouchedLines() {
			touched[sourceLine{c.Path, line}] = true
		}
	}
	return touched
}

func (o overlap) grade(_ context.Context, s submission) (Result, error) {
	shared := 0
	for line := range touchedBy(s.diff) {
		if o[line] {
			shared++
		}
	}
	verdict := record.VerdictFailed
	if shared > 0 {
		verdict = record.VerdictPartial
	}
	result := verdictf(verdict, "the diff touches %d of the %d lines that the reference touches", shared, len(o))
	result.Score = ratio(float64(shared), float64(len(o)))
	return result, nil
}
