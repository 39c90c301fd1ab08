package export

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// prediction is one line of what the SWE-bench harness reads.
type prediction struct {
	InstanceID string `json:"instance_id"`
	Model      string `json:"model_name_or_path"`
	Patch      string `json:"model_patch"`
}

// attempt is one try at every task. The harness keeps one prediction for each
// instance, so every attempt gets a file of its own.
type attempt struct {
	variantUID string
	number     int
}

func (x *exporter) writePredictions(ctx context.Context) ([]string, error) {
	// Only what finds a run's diff is kept, and each diff is read when it is written.
	runs, tries := map[attempt][]history.Run{}, map[[2]string]int{}
	if err := x.eachRun(ctx, func(run history.Run) error {
		if run.InImage() {
			return exitcode.New("no_diff", "the task %s lives in its image, so its runs have no patch", run.TaskUID).
				WithHint("for predictions, import the instances with --repo in place of --image")
		}
		if cell := [2]string{run.VariantUID, instanceID(run.TaskUID)}; run.State.Scored() {
			tries[cell]++
			a := attempt{run.VariantUID, tries[cell]}
			runs[a] = append(runs[a], history.Run{Run: &record.Run{
				UID: run.UID, ExperimentUID: run.ExperimentUID, TaskUID: run.TaskUID, State: run.State,
				Artifacts: run.Artifacts, DiffScreened: run.DiffScreened,
			}})
		}
		return nil
	}); err != nil {
		return nil, err
	}
	var paths []string
	for _, v := range x.experiment.Variants {
		for a := (attempt{v.UID, 1}); runs[a] != nil; a.number++ {
			path := x.path(fmt.Sprintf(".%s.%d.predictions.jsonl", report.FileName(v.UID), a.number))
			// The harness names a folder after the model.
			model := strings.NewReplacer(" ", "-", "(", "", ")", "").Replace(analysis.Name(v.Label, v.Control))
			if err := report.WriteFile(path, func(w io.Writer) error {
				return x.writeAttempt(ctx, w, model, runs[a])
			}); err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
	}
	if paths == nil {
		return nil, exitcode.New("no_results", "%s has no results to export", x.experiment.UID).
			WithHint(`run its cells with "akbench experiment resume"`)
	}
	return paths, nil
}

func (x *exporter) writeAttempt(ctx context.Context, w io.Writer, model string, runs []history.Run) error {
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	for _, run := range runs {
		p := prediction{InstanceID: instanceID(run.TaskUID), Model: model}
		// A crash or timeout is a failure here, so the harness must not grade its leavings.
		if run.State == record.Completed {
			diff, err := x.artifact(ctx, run, patchFile(run))
			if err != nil {
				return err
			}
			if p.Patch = string(diff); strings.Contains(p.Patch, redact.Marker) ||
				run.DiffScreened != nil && *run.DiffScreened {
				x.warnings = append(x.warnings,
					fmt.Sprintf("screening changed the patch of %s in %s, so the harness may judge it differently",
						p.InstanceID, run.UID))
			}
		}
		if err := lines.Encode(p); err != nil {
			return err
		}
	}
	return nil
}

// patchFile names the run's diff against the base commit, on which the harness runs no setup of ours.
func patchFile(run history.Run) string {
	if slices.ContainsFunc(run.Artifacts, func(a record.Artifact) bool { return a.Path == record.SourceDiffFile }) {
		return record.SourceDiffFile
	}
	return record.DiffFile
}

// instanceID is the task's id, which an import takes from the instance.
func instanceID(taskUID string) string {
	id, _, _ := strings.Cut(taskUID, "@")
	return id
}
