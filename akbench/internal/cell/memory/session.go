package memory

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Session is the learning phase of a memory experiment.
type Session struct {
	ID            string `json:"session_id" check:"required"`
	ExperimentUID string `json:"experiment_uid,omitempty"`
	Plugin        struct {
		ID      string `json:"id"`
		Version string `json:"version"`
	} `json:"plugin"`
	Tasks []SessionTask `json:"tasks"`
	// StoreDir is the folder of a store that was filled outside akbench.
	StoreDir string `json:"store,omitempty"`

	CollectionPrefix       string `json:"collection_prefix,omitempty"`
	CollectionPrefixSource string `json:"collection_prefix_source,omitempty"`
	StartedAt              string `json:"started_at,omitempty"`
	FinishedAt             string `json:"finished_at,omitempty"`
	Notes                  any    `json:"notes,omitempty"`

	// Planned is how many runs the session should have, if that is known.
	Planned int `json:"-"`
	// Merge lays each run's store over the earlier ones, where they did not build on each other.
	Merge bool `json:"-"`

	store     Snapshot // nil when it cannot be seen
	untouched bool
}

// SessionTask is one learning run.
type SessionTask struct {
	TaskUID    string `json:"task_uid" check:"required"`
	TaskDigest string `json:"task_digest" check:"required"`
	RunUID     string `json:"run_uid,omitempty"`
	Verdict    string `json:"verdict,omitempty"`
}

// ReadSession reads a session from a JSON file.
func ReadSession(path string) (*Session, error) {
	var s Session
	if err := yamlfile.Load(path, &s); err != nil {
		return nil, err
	}
	if s.StoreDir != "" {
		s.StoreDir = descriptor.ResolvePath(filepath.Dir(path), s.StoreDir)
	}
	return &s, nil
}

// Store returns the store as the session's last run left it, or nil.
func (s *Session) Store() Snapshot { return s.store }

// Add appends a learning run, whose artifacts read returns by path.
func (s *Session) Add(run *record.Run, read func(path string) ([]byte, error)) error {
	s.Tasks = append(s.Tasks, SessionTask{run.TaskUID, run.Manifest.Task.Digest, run.UID, string(run.Verdict())})
	if run.Memory == nil || !run.Memory.Kept {
		return nil
	}
	s.untouched = (s.untouched || s.store == nil) && run.Memory.Writes == 0
	if s.store == nil || !s.Merge {
		s.store = Snapshot{}
	}
	for _, artifact := range run.Artifacts {
		name, ok := strings.CutPrefix(artifact.Path, record.MemoryDir+"/")
		if !ok {
			continue
		}
		data, err := read(artifact.Path)
		if err != nil {
			return fmt.Errorf("reading the memory of %s: %w", run.UID, err)
		}
		if manifest.Bytes(data) != artifact.Checksum {
			return exitcode.New("history_mismatch", "%s of %s has changed since the run", artifact.Path, run.UID).
				WithHint("restore it from a backup, or raise the experiment's version to learn afresh")
		}
		s.store[name] = data
	}
	return nil
}
