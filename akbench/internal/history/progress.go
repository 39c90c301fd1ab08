package history

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Progress is how far an experiment has come, and whether it may go on.
type Progress struct {
	Planned  int `json:"planned"`
	Finished int `json:"finished"` // cells that have a result
	Passed   int `json:"passed"`   // by the latest grading
	// Cost and Tokens add up every stored run that reported them, results or
	// not. Unpriced and Uncounted are the results that did not.
	Cost      float64 `json:"known_cost_usd"`
	Tokens    int64   `json:"known_tokens"`
	Unpriced  int     `json:"results_without_cost"`
	Uncounted int     `json:"results_without_tokens"`

	Settings
	Halt       Halt   `json:"halt,omitempty"`
	HaltReason string `json:"halt_reason,omitempty"`
}

// Settings are what the command line adds to an experiment's file.
type Settings struct {
	Unsandboxed bool `json:"unsandboxed"`
	experiment.Budget
	// Order is set while workers are to run the experiment. It names the input
	// that tells them how, in version Protocol.
	Order    string `json:"order,omitempty"`
	Protocol int    `json:"-"`
}

const (
	totalColumns    = `planned, finished, passed, cost, tokens, unpriced, uncounted`
	progressColumns = totalColumns + `, unsandboxed, max_cost, max_tokens, work_order, protocol, halt, halt_reason`
)

func (p *Progress) totals() []any {
	return []any{&p.Planned, &p.Finished, &p.Passed, &p.Cost, &p.Tokens, &p.Unpriced, &p.Uncounted}
}

func (p *Progress) fields() []any {
	return append(p.totals(), &p.Unsandboxed, &p.MaxCost, &p.MaxTokens, &p.Order, &p.Protocol, &p.Halt, &p.HaltReason)
}

// Status is the experiment's state in one word.
func (p Progress) Status() string {
	switch {
	case p.Finished >= p.Planned:
		return "complete"
	case p.Halt != "":
		return string(p.Halt)
	default:
		return "incomplete"
	}
}

// Dispatched is the SQL condition on the experiments that workers are now to run.
const Dispatched = `work_order <> '' AND halt = '' AND finished < planned`

// Queued lists the experiments that workers are now to run.
func (s *Experiments) Queued(ctx context.Context) ([]Overview, error) {
	return list(ctx, s.db.read(), (*Overview).fields,
		`SELECT `+overviewColumns+` FROM experiments WHERE `+Dispatched+` ORDER BY created_at`)
}

// Progress returns an experiment's totals.
func (s *Experiments) Progress(ctx context.Context, uid string) (Progress, error) {
	var p Progress
	err := s.db.read().row(ctx, `SELECT `+progressColumns+` FROM experiments WHERE uid = $1`, uid).Scan(p.fields()...)
	return p, err
}

// tally adds a run to its experiment's totals, and returns them.
func tally(ctx context.Context, tx session, run Summary, retried record.Spend) (Progress, error) {
	scored := run.State.Scored()
	var p Progress
	err := tx.row(ctx, `
		UPDATE experiments SET
			finished = finished + $2, passed = passed + $3, cost = cost + $4, tokens = tokens + $5,
			unpriced = unpriced + $6, uncounted = uncounted + $7
		WHERE uid = $1 RETURNING `+progressColumns,
		run.ExperimentUID, count(scored), count(run.Passed()), valueOf(run.Cost)+retried.CostUSD,
		valueOf(run.Tokens)+retried.Tokens,
		count(scored && run.Cost == nil), count(scored && run.Tokens == nil),
	).Scan(p.fields()...)
	return p, err
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func valueOf[T any](p *T) T {
	if p == nil {
		p = new(T)
	}
	return *p
}
