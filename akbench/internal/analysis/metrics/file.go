package metrics

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The limits of a record's file. An empty object is two bytes there, and a whole struct in memory.
const (
	maxRecordSize    = 64 * textfile.MiB
	maxRecordObjects = 500_000
)

// RunMetrics is every metric of one run.
type RunMetrics struct {
	UID     string  `json:"run_uid"`
	TaskUID string  `json:"task_uid"`
	AgentID string  `json:"agent_id"`
	Control bool    `json:"control"`
	Metrics []Value `json:"metrics"`
}

// OfFiles measures the runs whose record files, or folders, are at paths.
func (s Set) OfFiles(paths []string) ([]RunMetrics, *Totals, error) {
	runs, totals := make([]RunMetrics, len(paths)), s.Totals()
	for i, path := range paths {
		run, err := readRecord(path)
		if err != nil {
			return nil, nil, err
		}
		runs[i] = RunMetrics{run.UID, run.TaskUID, run.AgentID, run.Control, s.Of(run)}
		totals.Add(run)
	}
	return runs, totals, nil
}

func readRecord(path string) (*record.Run, error) {
	if fspath.IsDir(path) {
		path = filepath.Join(path, record.File)
	}
	text, err := textfile.Read(path, maxRecordSize)
	if err != nil {
		return nil, err
	}
	if strings.Count(text, "{") > maxRecordObjects {
		return nil, exitcode.New("too_large", "%s has more objects than the limit of %d", path, maxRecordObjects).
			WithHint("check that it is the right file")
	}
	run, err := record.Parse([]byte(text))
	if err == nil && (run.UID == "" || run.State == "") {
		err = errors.New("not a run record: it has no run_uid or no state")
	}
	if err != nil {
		return nil, exitcode.New("invalid_record", "%s: %w", path, err).
			WithHint("give the %s in a run's folder under the artifacts directory", record.File)
	}
	if run.Version == 0 {
		upgrade(run)
	}
	return run, nil
}

// upgrade converts a record of the Python AK-Bench, which timed the whole run
// and whose token counts overlap.
func upgrade(run *record.Run) {
	run.Timings.AgentSeconds = run.FinishedAt.Sub(run.StartedAt).Seconds()
	if usage := run.Observations.TokenUsage; usage != nil {
		usage.Input -= usage.CacheRead
		usage.Output -= usage.Reasoning
	}
}
