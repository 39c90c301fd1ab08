package history

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Files holds the runs' artifacts, and the inputs that workers download.
type Files struct {
	db      *database
	dir     string // of the runs' folders
	backend runFiles
}

// runFiles keeps the artifacts of runs: diskFiles beside SQLite, tableFiles in PostgreSQL.
type runFiles interface {
	// settle readies a run's folder before the transaction that stores the run,
	// and save completes the job inside it.
	settle(run *record.Run) error
	save(ctx context.Context, tx session, run *record.Run, open opener) error
	// names lists the files that are really there.
	names(ctx context.Context, experimentUID, runUID string) ([]string, error)
	open(ctx context.Context, experimentUID, runUID, name string) (io.ReadCloser, error)
	// remove deletes whatever did not go with the run's rows.
	remove(runUID string) error
}

// An opener opens the files of one run by name.
type opener func(name string) (io.ReadCloser, error)

// Open opens a file of a run. The error for one that is not there wraps fs.ErrNotExist.
func (s *Files) Open(ctx context.Context, run *record.Run, name string) (io.ReadCloser, error) {
	if !fs.ValidPath(name) {
		return nil, fmt.Errorf("%s: %q: %w", run.UID, name, fs.ErrNotExist)
	}
	return s.backend.open(ctx, run.ExperimentUID, run.UID, name)
}

// Read returns the content of a file of a run.
func (s *Files) Read(ctx context.Context, run *record.Run, name string) ([]byte, error) {
	file, err := s.Open(ctx, run, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// FileNames returns the names of all the files that a run's folder should have.
func FileNames(run *record.Run) []string {
	names := []string{record.File}
	for _, artifact := range run.Artifacts {
		names = append(names, artifact.Path)
	}
	return names
}

// Folder returns the folder in which a run is written before it is stored.
func (s *Files) Folder(runUID string) (string, error) {
	return diskFiles{root: s.dir}.dir(runUID)
}

// PutInput keeps one of an experiment's inputs for workers, unless it is already there.
func (s *Files) PutInput(ctx context.Context, experimentUID, digest string, content io.Reader) error {
	return s.db.write(ctx, func(tx session) error {
		var there bool
		err := tx.row(ctx, `SELECT COUNT(*) > 0 FROM files WHERE experiment_uid = $1 AND run_uid = '' AND name = $2`,
			experimentUID, digest).Scan(&there)
		if err != nil || there {
			return err
		}
		return putFile(ctx, tx, fileKey{experimentUID, "", digest}, content)
	})
}

// OpenInput reads what PutInput kept.
func (s *Files) OpenInput(ctx context.Context, experimentUID, digest string) (io.Reader, error) {
	return tableFiles{s.db}.open(ctx, experimentUID, "", digest)
}

// Discard removes the folder of a run that the history has no use for.
func (s *Files) Discard(runUID string) {
	dir, err := s.Folder(runUID)
	if err == nil {
		err = os.RemoveAll(dir)
	}
	if err != nil {
		slog.Warn("cannot remove a run's folder", "error", err)
	}
}
