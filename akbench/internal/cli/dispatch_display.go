package cli

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// dispatchDisplay is the [dispatch.Observer] that shows the runs as they go.
type dispatchDisplay struct {
	console  *output.Console
	plan     *bind.Plan
	progress *output.Progress

	cells int
	began time.Time
	// What the user was last told of the workers.
	idle     bool
	stranded []string
}

func (d *dispatchDisplay) Registered(plan *bind.Plan) {
	for _, f := range plan.Findings {
		d.console.Warnf("%s; %s", f.Message, f.Hint)
	}
}

func (d *dispatchDisplay) Preparing(done, total int, step string) {
	d.progress.Update(done, total, step)
}

func (d *dispatchDisplay) Regraded(runs []dispatch.Regraded, err error) {
	d.progress.Done()
	d.progress = d.console.Progress()
	if err != nil {
		d.console.Warnf("the runs of earlier grading rules could not be regraded: %s", output.CleanLine(err.Error()))
		return
	}
	regraded, changed, unaffected := 0, 0, 0
	for _, run := range runs {
		if why := cmp.Or(run.Error, run.Kept); why != "" {
			d.console.Warnf("%s keeps its verdict by earlier grading rules: %s", run.RunUID, output.CleanLine(why))
			continue
		}
		if run.Unaffected {
			unaffected++
		} else if regraded++; run.After != run.Before {
			changed++
		}
	}
	d.console.Notef("%s: regraded %s by the present grading rules, which changed %s",
		d.plan.File.UID(), output.Count(regraded, "run"), output.Count(changed, "verdict"))
	if unaffected > 0 {
		d.console.Notef("%s: kept %s of tasks that the rules judge as before", d.plan.File.UID(),
			output.Count(unaffected, "run"))
	}
}

func (d *dispatchDisplay) Running(cells, concurrency int) {
	d.begin(cells)
	d.console.Notef("%s: running %d of %d cells, %d at a time", d.plan.File.UID(), cells,
		d.plan.Matrix().Runs(), concurrency)
}

func (d *dispatchDisplay) Queued(cells int) {
	d.begin(cells)
	d.console.Notef("%s: queued %d of %d cells", d.plan.File.UID(), cells, d.plan.Matrix().Runs())
}

func (d *dispatchDisplay) begin(cells int) {
	d.progress.Done()
	d.progress, d.cells, d.began = d.console.Progress(), cells, time.Now()
}

func (d *dispatchDisplay) Ended(run *record.Run) {
	if !run.State.Scored() && run.State != record.Cancelled {
		d.console.Warnf("%s on %s has no result: %s: %s", d.plan.Variant(run.VariantUID).Label, run.TaskUID, run.State,
			output.CleanLine(run.Error))
	}
}

func (d *dispatchDisplay) Stored(done int, totals history.Progress) {
	d.progress.Update(done, d.cells, d.standing(done, totals))
}

func (d *dispatchDisplay) Watched(done int, status queue.Status) {
	d.progress.Update(done, d.cells, fmt.Sprintf("%s; %d running on %s", d.standing(done, status.Progress),
		status.InFlight, output.Count(status.Workers, "worker")))
	if status.Over {
		return
	}
	if status.Workers == 0 && !d.idle {
		d.console.Warnf(`no worker is live; the cells wait until you start "akbench worker" with this database`)
	}
	d.idle = status.Workers == 0
	for _, reason := range status.Stranded {
		if !slices.Contains(d.stranded, reason) {
			d.stranded = append(d.stranded, reason)
			d.console.Warnf("%s", reason)
		}
	}
}

func (d *dispatchDisplay) standing(done int, totals history.Progress) string {
	text := fmt.Sprintf("%d of %d passed, %s", totals.Passed, totals.Finished, spending(totals))
	if done > 0 && done < d.cells {
		left := time.Since(d.began).Seconds() / float64(done) * float64(d.cells-done)
		text += ", about " + metrics.Format("seconds", &left) + " left"
	}
	return text
}

func printDispatched(out *output.Console, result *dispatch.Result, detached bool, resumeHint string) {
	if result.Result != nil {
		printResult(out, result.Result)
		out.Printf("\n")
	}
	totals := result.Totals
	out.Printf("%d of %d cells have a result; %s.\n", totals.Finished, totals.Planned, spending(totals))
	if detached && totals.Status() == "incomplete" {
		out.Printf("The workers go on. Watch them with \"akbench experiment resume %s\".\n", result.Experiment)
	} else if status := history.Halt(totals.Status()); status == history.Stopped {
		out.Printf("The rest are not needed.\n")
	} else if result.Failure == nil && totals.Finished < totals.Planned || status == history.OverBudget {
		if totals.Halt == history.OverBudget {
			out.Printf("%s %s. Raise --max-cost or --max-tokens to run the rest.\n", output.Yellow("Stopped:"),
				totals.HaltReason)
		}
		out.Printf("For the rest, %s.\n", resumeHint)
	}
	for _, file := range result.Exports {
		out.Printf("Export: %s\n", file.Path)
	}
	if result.Report != "" {
		out.Printf("Report: %s\n", result.Report)
	}
}
