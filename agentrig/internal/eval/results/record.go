// Package results stores graded trials, and sums them up into reports and comparisons.
package results

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

// SchemaVersion is the version of the records that are written and read.
const SchemaVersion = 2

// The variants with a meaning of their own.
const (
	Baseline = "baseline" // the agent gets no harness
	Harness  = "harness"  // the other arm of a comparison, unless it is named
)

// Name is a text that is stored as null when it is empty.
type Name string

// MarshalJSON implements json.Marshaler.
func (n Name) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// A Record is one graded trial.
type Record struct {
	SchemaVersion int    `json:"schemaVersion"`
	Type          string `json:"type"`
	Task          string `json:"task"`
	Scenario      string `json:"scenario"`
	Variant       Name   `json:"variant"`
	Run           Name   `json:"run"`
	TrialIndex    *int   `json:"trialIndex"`
	Timestamp     string `json:"timestamp"`
	Setup
	ProducerFamily  Name `json:"producerFamily"`
	JudgeFamily     Name `json:"judgeFamily"`
	AllowSameFamily bool `json:"allowSameFamily"`
	judge.Grade
	// Error says why the trial could not be measured. It then counts neither
	// as a pass nor as a failure.
	Error    Name `json:"error"`
	TimedOut bool `json:"timedOut"`
	// Tokens is what the producer used, if its client reported that.
	Tokens *int64 `json:"tokens"`
}

// Setup is all that must be the same in two trials for them to be compared.
type Setup struct {
	ScenarioDigest   Name `json:"scenarioDigest"`
	ProducerProvider Name `json:"producerProvider"`
	ProducerModel    Name `json:"producerModel"`
	Judge            Name `json:"judge"`
	JudgeModel       Name `json:"judgeModel"`
}

// Scored reports whether the trial counts as a pass or a failure.
func (r *Record) Scored() bool { return r.Error == "" && r.Aggregate != nil }

// Save stamps the record with the time, stores it and returns its path.
func (r *Record) Save(root string, now time.Time) (string, error) {
	r.SchemaVersion, r.Timestamp, r.Task = SchemaVersion, state.Timestamp(now), cmp.Or(r.Task, r.Scenario)
	parts := []string{r.Type, r.Scenario, string(cmp.Or(r.Variant, "base"))}
	if r.TrialIndex != nil {
		parts = append(parts, "trial"+strconv.Itoa(*r.TrialIndex))
	}
	return evaldir.Store(root, evaldir.Results, evaldir.Name(parts...), now, r)
}

// Load returns the repository's records, oldest first, and why any file was skipped.
func Load(root string) (records []Record, skipped []string, err error) {
	records, skipped, err = evaldir.ReadAll(root, evaldir.Results, func(r *Record) error {
		r.Scenario = cmp.Or(r.Scenario, r.Task)
		switch {
		case r.SchemaVersion > SchemaVersion:
			return fmt.Errorf("version %d %w", r.SchemaVersion, evaldir.ErrNewer)
		case r.SchemaVersion < SchemaVersion:
			return errors.New("not a result of version 2")
		}
		return nil
	})
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	return records, skipped, err
}

// TrialName tells a trial from the others of its run.
func (r Record) TrialName() string {
	if r.Variant == "" {
		return fmt.Sprintf("%s trial %d", r.Scenario, *r.TrialIndex)
	}
	return fmt.Sprintf("%s (%s) trial %d", r.Scenario, r.Variant, *r.TrialIndex)
}

// Select keeps the records of a scenario and a variant, where "" is any, and those of the variants in always.
func Select(records []Record, scenario string, variant Name, always ...Name) []Record {
	return slices.DeleteFunc(records, func(r Record) bool {
		return scenario != "" && r.Scenario != scenario ||
			variant != "" && r.Variant != variant && !slices.Contains(always, r.Variant)
	})
}
