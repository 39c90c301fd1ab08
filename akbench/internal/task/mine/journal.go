package mine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

const journalVersion = 1

// proofRules goes up when mining learns to prove commits that it used to reject, so that those are tried again.
const proofRules = 3

// A journal lists the commits whose proof has been run, one JSON line each, so
// that a search can go on where it stopped.
type journal struct {
	file     *os.File
	lock     *flock.Flock
	settings string
	entries  map[string]journalEntry // from before this search
}

type journalEntry struct {
	Version int    `json:"version"`
	Commit  string `json:"commit"`
	// Settings digests the options that bear on a proof.
	Settings string `json:"settings"`
	Reason   Reason `json:"reason,omitempty"` // none for a task that was written
	Detail   string `json:"detail,omitempty"`
}

func (m *Miner) openJournal(place string) (*journal, error) {
	path := filepath.Join(m.Project.Paths.Data, "mining", m.History.name+".jsonl")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	j := &journal{
		lock: flock.New(path + ".lock"),
		settings: manifest.Bytes(fmt.Appendf(nil, "%d %q %#v %v %s", proofRules, m.Tests.TestCommand, m.Tests.Setup, m.Timeout,
			place)),
		entries: map[string]journalEntry{},
	}
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, exitcode.New("already_mining", "another akbench is mining %s", m.History.Source).
			WithHint("wait for it to end")
	}
	flags := os.O_RDWR | os.O_CREATE | os.O_APPEND
	if m.Fresh {
		flags |= os.O_TRUNC
	}
	var err error
	if j.file, err = os.OpenFile(path, flags, 0o644); err == nil {
		err = j.read()
	}
	if err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j, nil
}

func (j *journal) read() error {
	data, err := io.ReadAll(j.file)
	for line := range bytes.Lines(data) {
		var e journalEntry
		switch {
		case json.Unmarshal(line, &e) != nil: // It was cut off, and its proof is run again.
		case e.Version > journalVersion:
			return exitcode.New("newer_format", "%s was written by a newer akbench", j.file.Name()).
				WithHint("upgrade, or start over with --fresh")
		case e.Reason == "" || e.Settings == j.settings:
			j.entries[e.Commit] = e
		}
	}
	return err
}

func (j *journal) add(o Outcome) error {
	if o.Reason != "" && !o.Reason.isPermanent() {
		return nil
	}
	line, err := json.Marshal(journalEntry{journalVersion, o.Commit, j.settings, o.Reason, o.Detail})
	if err == nil {
		_, err = fmt.Fprintf(j.file, "\n%s", line) // A line that was cut off ends here.
	}
	return err
}

func (j *journal) close() error {
	j.file.Close()
	return j.lock.Close()
}
