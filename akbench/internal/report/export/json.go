package export

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// formatVersion is the version of the JSON document.
const formatVersion = 1

type unverified struct {
	Variant    string `json:"variant"`
	VariantUID string `json:"variant_uid"`
	Reason     string `json:"reason"`
}

// writeJSON streams the document, so that its size costs no memory.
func (x *exporter) writeJSON(ctx context.Context, w io.Writer) error {
	e := x.experiment
	var doubts []unverified
	for _, arm := range e.Result.Arms {
		for _, reason := range arm.Unverified {
			doubts = append(doubts, unverified{arm.Label, arm.UID, reason})
		}
	}
	doc := output.NewObject(w)
	doc.Field("export_version", formatVersion)
	doc.Field("generated_at", time.Now().UTC().Truncate(time.Second))
	doc.Field("withheld", x.reader.Withheld)
	doc.Field("experiment", struct {
		history.Overview
		history.Design
	}{e.Overview, e.Design})
	doc.Field("variants", e.Variants)
	doc.Field("tasks", e.Tasks)
	doc.Field("pinned_descriptors", e.Descriptors)
	doc.Field("summary", e.Result)
	doc.Field("unverified_configurations", doubts)

	totals := metrics.Catalog().AskedBy(e.Experiment).ByVariant(e.Experiment)
	err := doc.List("runs", func(add func(any) error) error {
		return x.eachRun(ctx, func(run history.Run) error {
			totals.Add(run.Run)
			diff, err := x.artifact(ctx, run, record.DiffFile)
			if err != nil {
				return err
			}
			return add(struct {
				history.Run
				Diff string `json:"diff,omitempty"`
			}{run, string(diff)})
		})
	})
	if err != nil {
		return err
	}
	doc.Field("metrics", totals.Variants())
	err = doc.List("artifacts", func(add func(any) error) error {
		return x.eachRun(ctx, func(run history.Run) (err error) {
			for _, artifact := range run.Artifacts {
				err = add(struct {
					RunUID string `json:"run_uid"`
					record.Artifact
				}{run.UID, artifact})
			}
			return err
		})
	})
	return cmp.Or(err, doc.Close())
}
