package record

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// FormatVersion is the version of the record that this build writes.
const FormatVersion = 1

// The files of a run's folder. One that would be empty is left out.
const (
	File           = "run_record.json" // written last: a folder that has it is finished
	DiffFile       = "diff.patch"
	SourceDiffFile = "source.patch"    // DiffFile as it applies to the source's commit, where the setup made that differ
	TrajectoryFile = "trajectory.json" // ATIF
	StdoutFile     = "agent_stdout.jsonl"
	StderrFile     = "agent_stderr.log"
	MessageFile    = "last_message.txt"
	ModelCallsFile = "model_calls.jsonl"
	EvaluationDir  = "evaluation"
	MemoryDir      = "memory" // the store after a learning run
)

// Artifact is one file of a run's folder.
type Artifact struct {
	Kind     string `json:"kind"`
	Path     string `json:"path"`     // relative to the folder, with slashes
	Checksum string `json:"checksum"` // sha256:<hex>
	Size     int64  `json:"size_bytes"`
}

// Dir returns the folder of a run's record and artifacts.
func Dir(artifactsDir, runUID string) string {
	return filepath.Join(artifactsDir, "runs", runUID)
}

// Read returns the record in a run's folder.
func Read(dir string) (*Run, error) {
	path := filepath.Join(dir, File)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	run, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return run, nil
}

// Parse decodes a record, and refuses one from a newer akbench.
func Parse(data []byte) (*Run, error) {
	run := Run{GradingRules: FirstGradingRules}
	err := json.Unmarshal(data, &run)
	// A newer format may also fail to decode; its version is the better explanation.
	if run.Version > FormatVersion {
		return nil, exitcode.New("record_too_new", "the record has version %d, and this akbench reads up to %d",
			run.Version, FormatVersion).WithHint("upgrade akbench")
	}
	if err != nil {
		return nil, exitcode.New("invalid_record", "not a run record: %w", err).
			WithHint(`restore it from a backup; "akbench history verify" lists what is damaged`)
	}
	return &run, nil
}

// Encode returns the content of the run's record file.
func (r *Run) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	return append(data, '\n'), err
}
