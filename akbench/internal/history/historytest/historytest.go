// Package historytest fills histories with made-up runs, for tests and benchmarks.
package historytest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// History is a store with its artifacts directory.
type History struct {
	*history.Store
	ArtifactsDir string
}

// Open creates an empty history. For PostgreSQL, TestMain must call pgtest.CloseShared.
func Open(t testing.TB, backend history.Backend) History {
	t.Helper()
	options := history.Options{URL: "history.sqlite", Root: t.TempDir(), ArtifactsDir: t.TempDir(), Create: true}
	if backend == history.PostgreSQL {
		options.URL = pgtest.URL(t)
	}
	store, err := history.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return History{store, options.ArtifactsDir}
}

// Each runs a test on an empty history of each backend.
func Each(t *testing.T, test func(*testing.T, History)) {
	for _, backend := range []history.Backend{history.SQLite, history.PostgreSQL} {
		t.Run(string(backend), func(t *testing.T) { test(t, Open(t, backend)) })
	}
}

// Plan returns an experiment with one variant for each agent, the first being the baseline.
func Plan(uid string, tasks, repetitions int, agents ...string) (*history.Experiment, []experiment.Cell) {
	e := &history.Experiment{
		Overview: history.Overview{UID: uid, Title: "Made-up runs", Type: "agent_comparison", CreatedAt: time.Now()},
		Design:   history.Design{Digest: manifest.Bytes([]byte(uid)), Repetitions: repetitions},
	}
	for i, id := range agents {
		e.Variants = append(e.Variants, history.Variant{
			UID: "v-" + id, Label: id, Baseline: i == 0, Values: map[string]any{"agent": id}, Agent: id,
			ConfigHash: manifest.Bytes([]byte(id)),
		})
	}
	var cells []experiment.Cell
	for i := range tasks {
		task := fmt.Sprintf("task-%04d@1", i)
		e.Tasks = append(e.Tasks, history.Task{
			UID: task, Digest: manifest.Bytes([]byte(task)), Title: fmt.Sprint("Task ", i), Category: "bug_fix",
			Difficulty: "easy", Prompt: "Fix it.",
		})
		for repetition := 1; repetition <= repetitions; repetition++ {
			for _, v := range e.Variants {
				cells = append(cells,
					experiment.Cell{Position: len(cells), TaskUID: task, VariantUID: v.UID, Repetition: repetition})
			}
		}
	}
	return e, cells
}

// Run is a record with the content of its files.
type Run struct {
	record.Run
	Files map[string]string
}

// NewRun returns a pass that cost $0.25 and 1,000 tokens, for a cell of Plan.
func NewRun(lease history.Lease) *Run {
	agentID := lease.VariantUID[len("v-"):]
	now := time.Now()
	return &Run{
		Files: map[string]string{record.DiffFile: "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n", record.EvaluationDir +
			"/output.txt": "ok\n"},
		Run: record.Run{
			Version: record.FormatVersion, UID: lease.RunUID, ExperimentUID: lease.ExperimentUID, TaskUID: lease.TaskUID,
			VariantUID: lease.VariantUID, Repetition: lease.Repetition, AgentID: agentID, AgentVersion: "1.0",
			Sandbox:      "bubblewrap",
			State:        record.Completed,
			GradingRules: record.GradingRules,
			Evaluation:   &record.Evaluation{Verdict: record.VerdictPassed, Score: new(1.0), Passed: 1, Total: 1},
			Observations: record.Observations{
				TokenUsage: &transcript.Usage{Input: 900, Output: 100}, Cost: record.Cost{USD: new(0.25)},
			},
			StartedAt: now.Add(-time.Minute), FinishedAt: now, Timings: record.Timings{AgentSeconds: 50},
			Manifest: record.Manifest{
				ExperimentUID: lease.ExperimentUID, VariantUID: lease.VariantUID,
				ConfigHash: manifest.Bytes([]byte(agentID)),
				Task:       record.TaskPin{UID: lease.TaskUID, Digest: manifest.Bytes([]byte(lease.TaskUID))},
				Agent:      record.AgentPin{ID: agentID},
			},
		},
	}
}

// Fail makes r a graded failure.
func Fail(r *Run) {
	r.Evaluation = &record.Evaluation{Verdict: record.VerdictFailed, Score: new(0.0), Failed: 1, Total: 1}
}

// FailAs returns a change that leaves the evidence of a kind of failure, or for "" does nothing.
func FailAs(kind record.FailureKind) func(*Run) {
	return func(r *Run) {
		if kind == "" {
			return
		}
		Fail(r)
		switch kind {
		case record.NoChange:
			delete(r.Files, record.DiffFile)
		case record.DoesNotBuild:
			r.Evaluation.Details = "0 of 1 required test passed; " + record.LoadFailure + "undefined: total"
		case record.WrongResult:
			r.Evaluation.Details = "0 of 1 required test passed"
		case record.BrokeOtherTests:
			r.Evaluation.Verdict, r.Evaluation.Details = record.VerdictRegression, "a test passed before and now fails"
		case record.TimedOut:
			r.State, r.Evaluation, r.Error = record.Timeout, nil, "the agent ran past 600 s"
		case record.Crashed:
			r.State, r.Evaluation, r.Error = record.Failed, nil, "the agent exited with status 1"
		}
	}
}

// Fault makes r a run that the provider broke.
func Fault(r *Run) {
	r.State, r.Evaluation, r.Error = record.InfrastructureError, nil, "the provider answered 503"
	r.Observations = record.Observations{}
}

// Write writes a run's folder, as the cell runner would.
func (h History) Write(r *Run) (err error) {
	write := func(name string, data []byte) error {
		path := filepath.Join(record.Dir(h.ArtifactsDir, r.UID), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		return os.WriteFile(path, data, 0o644)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		data := []byte(r.Files[name])
		r.Artifacts = append(r.Artifacts,
			record.Artifact{Kind: "file", Path: name, Checksum: manifest.Bytes(data), Size: int64(len(data))})
		if err := write(name, data); err != nil {
			return err
		}
	}
	if r.ManifestDigest, err = manifest.Document(r.Manifest); err != nil {
		return err
	}
	text, err := r.Encode()
	if err != nil {
		return err
	}
	return write(record.File, text)
}

// Finish claims a cell and stores a NewRun for it, after the given changes.
func (h History) Finish(ctx context.Context, uid string, position int, changes ...func(*Run)) (*record.Run, error) {
	lease, err := h.Cells.Claim(ctx, uid, position, "historytest")
	if err != nil {
		return nil, err
	}
	run := NewRun(lease)
	for _, change := range changes {
		change(run)
	}
	if err := h.Write(run); err != nil {
		return nil, err
	}
	_, err = h.Cells.Accept(ctx, lease, &run.Run)
	return &run.Run, err
}
