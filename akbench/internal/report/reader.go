// Package report writes the history as static pages that open from disk.
//
// An experiment's page holds its runs too, so that it can be sent as one file.
// Only when they outgrow it do further sheets of runs appear beside it.
package report

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// ContentKind is a kind of content that can be kept back.
type ContentKind string

// What can be withheld.
const (
	Prompts ContentKind = "prompts"
	Diffs   ContentKind = "diffs"
	Traces  ContentKind = "traces" // the agent's steps and logs, and the tests' output
)

// Reader is the history as it may be shown to others: screened for secrets and
// without what is withheld. Reports and exports read it in no other way.
type Reader struct {
	// Withheld lists what is kept back, and Redactions counts the secrets replaced so far.
	Withheld   []ContentKind
	Redactions redact.Counts
	// Margins replace those of each experiment's file.
	Margins analysis.Margins
	// OnRun, if set, is called for each run that is read. Calls do not overlap.
	OnRun func()

	store  *history.Store
	screen *redact.Screen
	mu     sync.Mutex // for Redactions and OnRun
}

// NewReader returns a reader of store. Traces quote both the prompt and the
// changes, so withholding either withholds them too.
func NewReader(store *history.Store, screen *redact.Screen, withheld ...ContentKind) *Reader {
	if len(withheld) > 0 && !slices.Contains(withheld, Traces) {
		withheld = append(withheld, Traces)
	}
	return &Reader{Withheld: withheld, Redactions: redact.Counts{}, store: store, screen: screen}
}

// Withholds reports whether m is kept back.
func (r *Reader) Withholds(m ContentKind) bool { return slices.Contains(r.Withheld, m) }

// Experiment is a stored experiment with its conclusions.
type Experiment struct {
	*history.Experiment
	Result *analysis.Result
}

// Experiment returns the experiment that ref names.
func (r *Reader) Experiment(ctx context.Context, ref string) (*Experiment, error) {
	stored, err := r.store.Experiments.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	result, err := analysis.Load(ctx, r.store, stored, analysis.Options{Margins: r.Margins})
	if err != nil {
		return nil, err
	}
	if r.Withholds(Prompts) {
		for i := range stored.Tasks {
			t := &stored.Tasks[i]
			t.Prompt, t.Constraints, t.Turns, t.Notes = "", nil, nil, ""
		}
	}
	if r.Withholds(Prompts) || r.Withholds(Diffs) { // instructions are a part of the prompt
		for i := range stored.Versions {
			stored.Versions[i].Diff = ""
		}
	}
	return screened(r, &Experiment{stored, result})
}

// Runs streams the latest run of each cell that filter selects.
func (r *Reader) Runs(ctx context.Context, filter history.Filter) iter.Seq2[history.Run, error] {
	return readRuns(ctx, r, filter, func(run history.Run) (history.Run, error) { return run, nil })
}

// readRuns is Runs with further work on each run, which it does for several at once.
func readRuns[T any](
	ctx context.Context, r *Reader, filter history.Filter, work func(history.Run) (T, error),
) iter.Seq2[T, error] {
	return concurrent.MapInOrder(r.store.Runs.Records(ctx, filter), func(run history.Run) (done T, err error) {
		r.withholdFrom(run)
		if run, err = screened(r, run); err != nil {
			return done, err
		}
		if r.OnRun != nil {
			r.mu.Lock()
			r.OnRun()
			r.mu.Unlock()
		}
		return work(run)
	})
}

// withholdFrom drops the messages of tests and the reasons of judges, which quote code.
func (r *Reader) withholdFrom(run history.Run) {
	if !r.Withholds(Traces) {
		return
	}
	var silence func(*record.Evaluation)
	silence = func(e *record.Evaluation) {
		if e == nil {
			return
		}
		e.Details = ""
		for i := range e.Tests {
			e.Tests[i].Message = ""
		}
		for i := range e.Judgements {
			j := &e.Judgements[i]
			for k := range j.Criteria {
				j.Criteria[k].Reason = ""
			}
			if j.Error != "" {
				j.Error = "withheld"
			}
		}
		for i := range e.Parts {
			silence(&e.Parts[i])
		}
	}
	silence(run.Evaluation)
	silence(run.LateEvaluation)
	silence(run.FirstEvaluation)
	for i := range run.Regrades {
		silence(&run.Regrades[i].Evaluation)
	}
}

// Artifact returns a file of a run, or nil if it is withheld or the run made none.
func (r *Reader) Artifact(ctx context.Context, run history.Run, name string) ([]byte, error) {
	material := Traces
	if name == record.DiffFile || name == record.SourceDiffFile {
		material = Diffs
	}
	if r.Withholds(material) ||
		!slices.ContainsFunc(run.Artifacts, func(a record.Artifact) bool { return a.Path == name }) {
		return nil, nil
	}
	data, err := r.store.Files.Read(ctx, run.Run, name)
	return r.clean(data), err
}

// clean screens data, and counts the secrets in it.
func (r *Reader) clean(data []byte) []byte {
	found := redact.Counts{}
	data = r.screen.Bytes(data, found)
	r.mu.Lock()
	defer r.mu.Unlock()
	for kind, n := range found {
		r.Redactions[kind] += n
	}
	return data
}

// screened passes v through the screen as JSON, so that no field is forgotten
// and the name of a field can give its value away.
func screened[T any](r *Reader, v T) (T, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return v, err
	}
	clean := r.clean(data)
	if bytes.Equal(clean, data) {
		return v, nil
	}
	var copied T
	err = json.Unmarshal(clean, &copied)
	return copied, err
}

// withheldText lists what is kept back, for a page's footer.
func (r *Reader) withheldText() string {
	names := make([]string, len(r.Withheld))
	for i, m := range r.Withheld {
		names[i] = string(m)
	}
	return strings.Join(names, ", ")
}
