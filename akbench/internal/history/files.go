package history

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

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

// OpenArtifact opens a file of a run. The error for one that is not there wraps fs.ErrNotExist.
func (s *Store) OpenArtifact(ctx context.Context, run *record.Run, name string) (io.ReadCloser, error) {
	if !fs.ValidPath(name) {
		return nil, fmt.Errorf("%s: %q: %w", run.UID, name, fs.ErrNotExist)
	}
	return s.files.open(ctx, run.ExperimentUID, run.UID, name)
}

// ReadArtifact returns the content of a file of a run.
func (s *Store) ReadArtifact(ctx context.Context, run *record.Run, name string) ([]byte, error) {
	file, err := s.OpenArtifact(ctx, run, name)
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
