package history

import (
	"context"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Halt is the reason why an experiment starts no more runs.
type Halt string

// The halts. Only Cancelled also ends the runs in flight.
const (
	Cancelled  Halt = "cancelled"
	Paused     Halt = "paused"
	OverBudget Halt = "over_budget"
	// Stopped means that the runs so far settle the experiment's question.
	Stopped Halt = "stopped"
)

// FaultLimit is the number of a variant's runs in a row that may end without a
// result before the experiment pauses. It counts by variant, so that an arm
// that works cannot hide one whose provider is down.
const FaultLimit = 5

// Start clears an experiment's halt and sets its settings. If the budget is
// already spent, the experiment is halted again at once.
func (s *Experiments) Start(ctx context.Context, uid string, settings Settings) error {
	return s.db.write(ctx, func(tx session) error {
		var p Progress
		err := tx.row(ctx, `
			UPDATE experiments SET halt = '', halt_reason = '', max_cost = $2, max_tokens = $3, unsandboxed = $4, work_order = $5, protocol = $6
			WHERE uid = $1 RETURNING `+progressColumns, uid, settings.MaxCost, settings.MaxTokens, settings.Unsandboxed,
			settings.Order, settings.Protocol).Scan(p.fields()...)
		if err != nil {
			return err
		}
		if reason := p.Overspent(p.Cost, p.Tokens); reason != "" {
			return halt(ctx, tx, uid, OverBudget, reason)
		}
		return tx.exec(ctx, `UPDATE variants SET faults = 0 WHERE experiment_uid = $1 AND faults > 0`, uid)
	})
}

// Halt marks an experiment so that no process starts another of its runs.
func (s *Experiments) Halt(ctx context.Context, uid string, kind Halt, reason string) error {
	return s.db.write(ctx, func(tx session) error { return halt(ctx, tx, uid, kind, reason) })
}

// halt keeps the first reason to stop, except that cancelling and an answer override a pause or a spent budget.
func halt(ctx context.Context, tx session, uid string, kind Halt, reason string) error {
	return tx.exec(ctx, `
		UPDATE experiments SET halt = $2, halt_reason = $3 WHERE uid = $1 AND (halt = '' OR $4 AND halt IN ($5, $6))`,
		uid, kind, reason, kind == Cancelled || kind == Stopped, Paused, OverBudget)
}

// haltIfDue halts the experiment if run was the one too many, and updates p to match.
func haltIfDue(ctx context.Context, tx session, p *Progress, run *record.Run) error {
	faults, err := countFaults(ctx, tx, run)
	if err != nil || p.Halt != "" {
		return err
	}
	usedModel := run.State == record.Completed && !run.Control
	switch {
	case p.Overspent(p.Cost, p.Tokens) != "":
		p.Halt, p.HaltReason = OverBudget, p.Overspent(p.Cost, p.Tokens)
	case usedModel && p.MaxCost > 0 && run.Observations.Cost.USD == nil:
		p.Halt, p.HaltReason = Paused, fmt.Sprintf("%s has no cost, so the budget cannot be kept: %s", run.UID,
			run.Observations.Cost.Reason)
	case usedModel && p.MaxTokens > 0 && run.Observations.TokenUsage == nil:
		p.Halt, p.HaltReason = Paused, fmt.Sprintf("%s has no token count, so the budget cannot be kept", run.UID)
	case faults >= FaultLimit:
		// PostgreSQL's text cannot hold a NUL, and an agent's error may.
		last := strings.ToValidUTF8(strings.ReplaceAll(run.Error, "\x00", ""), "")
		p.Halt, p.HaltReason = Paused, fmt.Sprintf("%d runs of %s in a row ended without a result; the last: %s",
			faults, run.AgentID, last)
	default:
		return nil
	}
	return halt(ctx, tx, run.ExperimentUID, p.Halt, p.HaltReason)
}

// countFaults returns how many runs in a row of run's variant have now ended without a result.
func countFaults(ctx context.Context, tx session, run *record.Run) (faults int, err error) {
	const variant = ` WHERE experiment_uid = $1 AND uid = $2`
	switch {
	case run.State.Scored():
		err = tx.exec(ctx, `UPDATE variants SET faults = 0`+variant+` AND faults > 0`, run.ExperimentUID, run.VariantUID)
	case run.State != record.Cancelled:
		err = tx.row(ctx, `UPDATE variants SET faults = faults + 1`+variant+` RETURNING faults`, run.ExperimentUID,
			run.VariantUID).Scan(&faults)
	}
	return faults, err
}
