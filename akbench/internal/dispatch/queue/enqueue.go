package queue

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// An Order tells workers all about an experiment.
type Order struct {
	Manifest
	// Needs is keyed by the kind of its jobs.
	Needs map[string]Need `json:"needs"`
	// Margins are those of a gate, which an early stop waits for.
	Margins analysis.Margins `json:"margins,omitempty"`
}

// A Need is what some cells ask of a worker: one variant's agent, and one
// toolchain. A worker tests itself on the Sample task.
type Need struct {
	Variant string `json:"variant_uid"`
	Label   string `json:"label"`
	Sample  string `json:"sample_task"`
}

// toolchain tells apart the tasks that may need different programs.
func toolchain(t *task.Task) string {
	if t.Container != nil { // The programs are the image's.
		return "container"
	}
	programs := slices.Concat(t.Tools, t.Evaluators)
	for _, input := range t.EvaluatorInputs {
		programs = append(programs, input.Command[:min(1, len(input.Command))]...)
	}
	for _, command := range t.Commands() {
		program, _, _ := strings.Cut(strings.TrimSpace(command), " ")
		programs = append(programs, program)
	}
	slices.Sort(programs)
	return fmt.Sprint(slices.Compact(programs))
}

// Enqueue uploads a stored experiment, and queues the cells in place of any that were waiting.
func (q *Queue) Enqueue(
	ctx context.Context, uploader Uploader, cells []experiment.Cell, settings history.Settings, margins analysis.Margins,
) (*Order, error) {
	stored, err := q.store.Experiments.Get(ctx, uploader.Plan.File.UID())
	if err != nil {
		return nil, err
	}
	uploaded, err := uploader.Send(ctx)
	if err != nil {
		return nil, err
	}
	order := &Order{Manifest: *uploaded, Needs: map[string]Need{}, Margins: margins}
	kinds := map[[2]string]string{}
	for _, t := range uploader.Plan.Tasks {
		tools := toolchain(t)
		for _, v := range uploader.Plan.Variants {
			// The time keeps apart an experiment that was deleted and stored anew.
			kind := "cell_" + manifest.Name(fmt.Sprint(stored.CreatedAt.UnixMilli(), v.UID, tools))[:20]
			if kinds[[2]string{t.UID(), v.UID}] = kind; order.Needs[kind] == (Need{}) {
				order.Needs[kind] = Need{v.UID, v.Label, t.UID()}
			}
		}
	}
	settings.Protocol = Protocol
	if settings.Order, err = uploader.SendDocument(ctx, order); err != nil {
		return nil, err
	}
	stopper, err := analysis.NewStopper(ctx, q.store, stored.UID, margins)
	if err != nil {
		return nil, err
	}
	if err := stopper.Start(ctx, settings); err != nil {
		return nil, err
	}

	inFlight, err := q.store.Cells.Leases(ctx, stored.UID)
	if err != nil {
		return nil, err
	}
	var jobs []job
	for _, c := range cells {
		if !slices.ContainsFunc(inFlight, func(l history.Lease) bool { return l.Position == c.Position }) {
			jobs = append(jobs, job{stored.UID, c.Position, kinds[[2]string{c.TaskUID, c.VariantUID}]})
		}
	}
	err = q.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM river_job WHERE `+ofExperiment+` AND `+waiting,
			stored.UID); err != nil {
			return err
		}
		return q.insert(ctx, tx, jobs, planned)
	})
	if err != nil {
		return nil, err
	}
	// Until autovacuum notices the new rows, each fetch would be planned as a scan of them all.
	if _, err := q.store.DB().ExecContext(ctx, `ANALYZE river_job, cells`); err != nil {
		return nil, err
	}
	return order, Withdraw(ctx, q.store, stored.UID) // in case it halted at once
}
