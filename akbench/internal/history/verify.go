package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Verification is what Verify found of one run.
type Verification struct {
	RunUID     string          `json:"run_uid"`
	Artifacts  []ArtifactCheck `json:"artifacts"`
	Mismatches []Mismatch      `json:"mismatches"`
}

// ArtifactCheck is the state of one file of a run.
type ArtifactCheck struct {
	Kind   string `json:"kind"`
	Path   string `json:"path"`
	OK     bool   `json:"ok"`
	Reason string `json:"reason,omitempty"`
}

// Mismatch is one way in which the history disagrees with itself.
type Mismatch struct {
	ExperimentUID string `json:"experiment_uid"`
	RunUID        string `json:"run_uid,omitempty"`
	// Part is artifact, manifest or database, and Subject is the file, field or column.
	Part    string `json:"part"`
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
}

// Verify checks runs against their records: each file, the manifest's digest,
// and each row that repeats something of the record. It yields them in order.
func (s *Store) Verify(ctx context.Context, filter Filter) iter.Seq2[Verification, error] {
	filter.All = true
	var plans concurrent.Memo[string, *storedPlan]
	return concurrent.MapInOrder(s.Runs.rows(ctx, filter), func(row *storedRun) (Verification, error) {
		plan, err := plans.Get(row.ExperimentUID, func() (*storedPlan, error) {
			return verifier{s}.storedPlan(ctx, row.ExperimentUID)
		})
		if err != nil {
			return Verification{}, err
		}
		return verifier{s}.verify(ctx, row, plan)
	})
}

// verifier checks the parts of a history against each other.
type verifier struct{ *Store }

// audit gathers the mismatches of one run.
type audit struct {
	Verification
	row *storedRun
}

func (a *audit) note(part, subject, reason string) {
	a.Mismatches = append(a.Mismatches, Mismatch{a.row.ExperimentUID, a.row.UID, part, subject, reason})
}

// agree notes a stored value that is not what it was copied from.
func (a *audit) agree(part, subject string, got any, source string, want any) {
	if got, want := plain(got), plain(want); got != want {
		a.note(part, subject, fmt.Sprintf("is %v, but %s says %v", got, source, want))
	}
}

// plain follows pointers to a value that can be compared and printed.
func plain(v any) any {
	if i, ok := v.(instant); ok {
		return i.at.Truncate(time.Millisecond).UTC()
	}
	value := reflect.ValueOf(v)
	for value.Kind() == reflect.Pointer {
		if value.IsNil() {
			return "null"
		}
		value = value.Elem()
	}
	return value.Interface()
}

func (s verifier) verify(ctx context.Context, row *storedRun, plan *storedPlan) (Verification, error) {
	a := &audit{Verification: Verification{RunUID: row.UID}, row: row}
	if manifest.Bytes(row.text) != row.checksum {
		a.note("database", "records.document", "checksum mismatch")
	}
	run, err := record.Parse(row.text)
	if err != nil {
		a.note("database", "records.document", err.Error())
		return a.Verification, nil
	}
	if err := a.checkManifest(run); err != nil {
		return Verification{}, err
	}
	a.checkColumns(run)
	a.checkRegrades(run)
	plan.check(a, run)
	err = s.checkFiles(ctx, a, run)
	return a.Verification, err
}

func (a *audit) checkManifest(run *record.Run) error {
	m := run.Manifest
	digest, err := manifest.Document(m)
	a.agree("manifest", "manifest_digest", run.ManifestDigest, "the manifest's content", digest)
	a.agree("manifest", "experiment_uid", run.ExperimentUID, "the manifest", m.ExperimentUID)
	a.agree("manifest", "variant_uid", run.VariantUID, "the manifest", m.VariantUID)
	a.agree("manifest", "task_uid", run.TaskUID, "the manifest", m.Task.UID)
	a.agree("manifest", "agent_id", run.AgentID, "the manifest", m.Agent.ID)
	return err
}

func (a *audit) checkColumns(run *record.Run) {
	want := summarize(run)
	stored, derived := a.row.fields(), want.fields()
	for i, column := range strings.Split(summaryColumns, ",") {
		if plain(stored[i]) != plain(derived[i]) {
			a.agree("database", "runs."+strings.TrimSpace(column), stored[i], "the record", derived[i])
		}
	}
	a.agree("database", "runs.is_result", a.row.isResult, "the record", run.State.Scored())
}

func (a *audit) checkRegrades(run *record.Run) {
	for _, stored := range a.row.regrades {
		regrade, err := stored.decode()
		if err != nil || manifest.Bytes(stored.text) != valueOf(stored.checksum) {
			a.note("database", "regrades.document", "checksum mismatch")
			continue
		}
		const source = "its evaluation"
		e := regrade.Evaluation
		a.agree("database", "regrades.task_digest", stored.taskDigest, source, regrade.TaskDigest)
		a.agree("database", "regrades.grading_rules", stored.rules, source, regrade.GradingRules)
		a.agree("database", "regrades.verdict", stored.verdict, source, e.Verdict)
		a.agree("database", "regrades.failure", stored.failure, source, run.FailureBy(&e))
		a.agree("database", "regrades.score", stored.score, source, e.Score)
		a.agree("database", "regrades.tests_passed", stored.passed, source, e.Passed)
		a.agree("database", "regrades.tests_total", stored.total, source, e.Total)
	}
}

func (s verifier) checkFiles(ctx context.Context, a *audit, run *record.Run) error {
	present, err := s.Files.backend.names(ctx, a.row.ExperimentUID, a.row.UID)
	if err != nil {
		return err
	}
	found := func(kind, path, reason string) {
		a.Artifacts = append(a.Artifacts, ArtifactCheck{kind, path, reason == "", reason})
		if reason != "" {
			a.note("artifact", path, reason)
		}
	}
	for _, artifact := range append(run.Artifacts,
		record.Artifact{Kind: "run_record", Path: record.File, Checksum: a.row.checksum}) {
		found(artifact.Kind, artifact.Path, s.checkFile(ctx, a.row, artifact))
	}
	listed := FileNames(run)
	for _, name := range present {
		if !slices.Contains(listed, name) {
			found("", name, "added")
		}
	}
	return ctx.Err()
}

// checkFile returns what is wrong with a file, or "".
func (s verifier) checkFile(ctx context.Context, row *storedRun, artifact record.Artifact) string {
	var digest string
	file, err := s.Files.backend.open(ctx, row.ExperimentUID, row.UID, artifact.Path)
	if err == nil {
		defer file.Close()
		digest, _, err = manifest.Reader(file)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "missing"
	case err != nil:
		return "unreadable: " + err.Error()
	case digest != artifact.Checksum:
		return "checksum mismatch"
	}
	return ""
}
