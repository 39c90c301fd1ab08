// Package export writes one experiment out for other people and programs.
// Everything passes through a report.Reader, and so is screened for secrets.
package export

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Format is a kind of export.
type Format string

// The formats.
const (
	JSON     Format = "json"
	CSV      Format = "csv"
	HTML     Format = "html"
	Markdown Format = "markdown"
	SWEBench Format = "swe-bench"
)

// ParseFormats reads the names of formats, which may be joined by commas.
// With none, it gives all but SWEBench.
func ParseFormats(names []string) ([]Format, error) {
	all := []Format{JSON, CSV, HTML, Markdown, SWEBench}
	if len(names) == 0 {
		return all[:len(all)-1], nil
	}
	var formats []Format
	for name := range strings.SplitSeq(strings.Join(names, ","), ",") {
		format := Format(strings.ToLower(strings.TrimSpace(name)))
		if format == "md" {
			format = Markdown
		}
		if !slices.Contains(all, format) {
			return nil, exitcode.Usage("unknown format %q", name).
				WithHint("choose from json, csv, html, markdown and swe-bench")
		}
		if !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	return formats, nil
}

// File is something that was written.
type File struct {
	Format Format `json:"format"`
	Path   string `json:"path"`
}

// Options says what is written, and into which folder.
type Options struct {
	Formats []Format
	// Artifacts adds a copy of each run's files.
	Artifacts bool
	Dir       string
}

// Result says what was written and what was kept out.
type Result struct {
	ExperimentUID string               `json:"experiment_uid"`
	Files         []File               `json:"files"`
	Withheld      []report.ContentKind `json:"withheld"`
	Redactions    redact.Counts        `json:"redactions"`
	Warnings      []string             `json:"warnings"`
}

// Write exports the experiment that ref names.
func Write(ctx context.Context, reader *report.Reader, ref string, options Options) (*Result, error) {
	if reader.Withholds(report.Diffs) && slices.Contains(options.Formats, SWEBench) {
		return nil, exitcode.Usage("SWE-bench predictions are diffs, which --no-diffs withholds").
			WithHint("give one of the two")
	}
	experiment, err := reader.Experiment(ctx, ref)
	if err != nil {
		return nil, err
	}
	x := exporter{reader: reader, experiment: experiment, dir: options.Dir}
	result := &Result{ExperimentUID: experiment.UID, Withheld: reader.Withheld, Redactions: reader.Redactions}
	for _, format := range options.Formats {
		paths, err := x.write(ctx, format)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			result.Files = append(result.Files, File{format, path})
		}
	}
	result.Warnings = x.warnings
	if options.Artifacts {
		dir := filepath.Join(options.Dir, "artifacts")
		result.Files = append(result.Files, File{"artifacts", dir})
		err = x.copyArtifacts(ctx, dir)
	}
	return result, err
}

type exporter struct {
	reader     *report.Reader
	experiment *report.Experiment
	dir        string
	warnings   []string
}

func (x *exporter) write(ctx context.Context, format Format) ([]string, error) {
	one := func(suffix string, write func(context.Context, io.Writer) error) ([]string, error) {
		return []string{
			x.path(suffix),
		}, report.WriteFile(x.path(suffix), func(w io.Writer) error { return write(ctx, w) })
	}
	switch format {
	case JSON:
		return one(".json", x.writeJSON)
	case CSV:
		return one(".runs.csv", x.writeCSV)
	case Markdown:
		return one(".md", x.writeMarkdown)
	case HTML:
		return []string{x.path(".html")}, x.reader.WritePage(ctx, x.experiment, x.path(".html"))
	default:
		return x.writePredictions(ctx)
	}
}

func (x *exporter) path(suffix string) string {
	return filepath.Join(x.dir, report.FileName(x.experiment.UID)+suffix)
}

// eachRun visits the latest run of each cell, and stops at the first error.
func (x *exporter) eachRun(ctx context.Context, visit func(history.Run) error) error {
	for run, err := range x.reader.Runs(ctx, history.Filter{Experiment: x.experiment.UID}) {
		if err == nil {
			err = visit(run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// artifact reads a file of a run. An export never passes over one that is lost.
func (x *exporter) artifact(ctx context.Context, run history.Run, name string) ([]byte, error) {
	data, err := x.reader.Artifact(ctx, run, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, exitcode.New("artifact_missing", "%s of %s is missing", name, run.UID).
			WithHint(`see what else is damaged with "akbench history verify"`)
	}
	return data, err
}

func (x *exporter) copyArtifacts(ctx context.Context, dir string) error {
	return x.eachRun(ctx, func(run history.Run) error {
		runDir := filepath.Join(dir, report.FileName(run.UID))
		for _, artifact := range run.Artifacts {
			data, err := x.artifact(ctx, run, artifact.Path)
			if err == nil && filepath.IsLocal(artifact.Path) {
				err = copyOrClear(filepath.Join(runDir, artifact.Path), data)
			}
			if err != nil {
				return err
			}
		}
		return report.WriteFile(filepath.Join(runDir, record.File), func(w io.Writer) error {
			return output.WriteJSON(w, run)
		})
	})
}

// copyOrClear writes data to path. For a withheld file, which is nil, it removes
// the copy that an earlier export may have left.
func copyOrClear(path string, data []byte) error {
	if data == nil {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	return report.WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
