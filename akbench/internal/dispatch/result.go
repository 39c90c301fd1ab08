package dispatch

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/akbench/internal/report/export"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Run is one run that was dispatched.
type Run struct {
	RunUID     string         `json:"run_uid"`
	TaskUID    string         `json:"task_uid"`
	VariantUID string         `json:"variant"`
	Repetition int            `json:"repetition"`
	State      record.State   `json:"state"`
	Verdict    record.Verdict `json:"verdict,omitempty"`
	Score      *float64       `json:"score"`
	Detail     string         `json:"detail"`
}

// Result is how an experiment stands once dispatching has ended.
type Result struct {
	Experiment string `json:"experiment"`
	Stored     bool   `json:"stored"`
	Status     string `json:"status"`
	Completed  int    `json:"completed"`
	Planned    int    `json:"planned"`
	HaltReason string `json:"halt_reason,omitempty"`
	// Runs are the new ones, in the order in which they ended.
	Runs []Run `json:"runs"`

	// [Dispatcher.Conclude] adds these three.
	*analysis.Result
	Report  string        `json:"report,omitempty"`
	Exports []export.File `json:"exports"`

	Totals history.Progress `json:"-"`
	// Failure is why cells are left without a result, or else why the gate is shut, or nil.
	Failure error `json:"-"`
}

// Result says how the experiment stands, even once ctx has ended.
func (d *Dispatcher) Result(ctx context.Context) (*Result, error) {
	totals, err := d.Store.Experiments.Progress(context.WithoutCancel(ctx), d.uid)
	if err != nil {
		return nil, err
	}
	return &Result{
		Experiment: d.uid, Stored: !d.Scratch, Status: totals.Status(), Completed: totals.Finished,
		Planned:    totals.Planned,
		HaltReason: totals.HaltReason, Runs: d.tried, Totals: totals, Failure: d.failure(ctx, totals),
	}, nil
}

// Conclude adds the comparison to result, and writes the report, and the exports that the file asks for.
func (d *Dispatcher) Conclude(ctx context.Context, result *Result, site *report.Site, exportsDir string) error {
	site.Margins = d.Gate.Margins
	experiment, err := site.Experiment(ctx, d.uid)
	if err != nil {
		return err
	}
	result.Result = experiment.Result
	if result.Failure == nil && d.Gate.Set() {
		// A result that was screened for display may have lost what the gate needs.
		whole, err := analysis.Load(ctx, d.Store, experiment.Experiment, analysis.Options{Margins: d.Gate.Margins})
		if err != nil {
			return err
		}
		result.Failure = d.Gate.Check(whole)
	}
	if !d.Scratch {
		if result.Report, err = site.WriteExperiment(ctx, experiment); err != nil {
			return err
		}
	}
	formats := d.exportFormats()
	if len(formats) == 0 {
		return nil
	}
	exported, err := export.Write(ctx, site.Reader, d.uid, export.Options{Formats: formats, Dir: exportsDir})
	if err != nil {
		return err
	}
	result.Exports = exported.Files
	return nil
}

func (d *Dispatcher) exportFormats() (formats []export.Format) {
	asked := d.Plan.File.Reporting
	if asked.JSON {
		formats = append(formats, export.JSON)
	}
	if asked.CSV {
		formats = append(formats, export.CSV)
	}
	if asked.HTML {
		formats = append(formats, export.HTML)
	}
	return formats
}

func (d *Dispatcher) failure(ctx context.Context, totals history.Progress) error {
	unscored := 0
	for _, run := range d.tried {
		if !run.State.Scored() {
			unscored++
		}
	}
	switch {
	case ctx.Err() != nil:
		return d.Interrupted(ctx)
	case totals.Finished == totals.Planned, totals.Halt == history.Stopped:
		return nil
	case totals.Halt == history.Cancelled:
		return exitcode.New("experiment_cancelled", "%s was cancelled", d.uid).WithHint("%s", d.ResumeHint(ctx))
	case totals.Halt == history.Paused:
		return exitcode.New("experiment_paused", "%s is paused: %s", d.uid, totals.HaltReason).
			WithHint("once that is fixed, %s", d.ResumeHint(ctx))
	case d.stranded != nil:
		return d.stranded
	case unscored > 0:
		return exitcode.New("cells_without_result", "%s ended without a result", output.Count(unscored, "cell")).
			WithHint("once the cause is fixed, %s", d.ResumeHint(ctx))
	}
	return nil
}

// Interrupted explains what the end of ctx has left behind. It is nil while ctx lasts.
func (d *Dispatcher) Interrupted(ctx context.Context) error {
	switch {
	case ctx.Err() == nil:
		return nil
	case d.queued != nil:
		return exitcode.New("interrupted", "detached; the workers go on").WithStatus(exitcode.Interrupted).
			WithHint(`watch again with "akbench experiment resume %s", or stop them with "akbench experiment cancel %[1]s"`, d.uid)
	}
	return exitcode.New("interrupted", "interrupted").WithHint("%s", d.ResumeHint(ctx)).WithStatus(exitcode.Interrupted)
}

// ResumeHint tells the user how to run the cells that are still missing.
func (d *Dispatcher) ResumeHint(ctx context.Context) string {
	if stored, _ := d.Store.Experiments.Has(context.WithoutCancel(ctx), d.uid); stored && !d.Scratch {
		return `go on with "akbench experiment resume ` + d.uid + `"`
	}
	return "run it again, with --store"
}
