package history

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// chunkSize bounds the memory that a file takes on its way to or from the table.
// A file ends with its first shorter chunk, which may be empty.
const chunkSize = 1 << 20

// tableFiles keeps artifacts in the files table.
type tableFiles struct{ db *database }

// fileKey names a file of the table.
type fileKey struct{ experimentUID, runUID, name string }

func (tableFiles) settle(*record.Run) error { return nil }

func (tableFiles) save(ctx context.Context, tx session, run *record.Run, open opener) error {
	for _, name := range FileNames(run) {
		file, err := open(name)
		if err != nil {
			return err
		}
		err = putFile(ctx, tx, fileKey{run.ExperimentUID, run.UID, name}, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func putFile(ctx context.Context, tx session, key fileKey, content io.Reader) error {
	for chunk := 0; ; chunk++ {
		data, err := io.ReadAll(io.LimitReader(content, chunkSize))
		if err != nil {
			return err
		}
		err = tx.exec(ctx,
			`INSERT INTO files (experiment_uid, run_uid, name, chunk, data) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			key.experimentUID, key.runUID, key.name, chunk, data)
		if err != nil || len(data) < chunkSize {
			return err
		}
	}
}

func (t tableFiles) names(ctx context.Context, experimentUID, runUID string) ([]string, error) {
	return list(ctx, t.db.read(), scalar[string],
		`SELECT DISTINCT name FROM files WHERE experiment_uid = $1 AND run_uid = $2 ORDER BY name`, experimentUID, runUID)
}

func (t tableFiles) open(ctx context.Context, experimentUID, runUID, name string) (io.ReadCloser, error) {
	r := &chunkReader{fetch: func(chunk int) (data []byte, err error) {
		err = t.db.read().
			row(ctx, `SELECT data FROM files WHERE experiment_uid = $1 AND run_uid = $2 AND name = $3 AND chunk = $4`,
				experimentUID, runUID, name, chunk).Scan(&data)
		if errors.Is(err, sql.ErrNoRows) {
			err = fmt.Errorf("%s %s: %w", runUID, name, fs.ErrNotExist)
		}
		return data, err
	}}
	if err := r.advance(); err != nil {
		return nil, err
	}
	return io.NopCloser(r), nil
}

// remove leaves any local folder alone: it may belong to the SQLite history that this one was copied from.
func (tableFiles) remove(string) error { return nil }

// chunkReader reads a file from the table, fetching each chunk when it is needed.
type chunkReader struct {
	fetch   func(chunk int) ([]byte, error)
	next    int
	current *bytes.Reader
}

func (r *chunkReader) advance() error {
	data, err := r.fetch(r.next)
	if err == nil {
		r.current = bytes.NewReader(data)
		r.next++
	}
	return err
}

func (r *chunkReader) Read(p []byte) (int, error) {
	if r.current.Len() == 0 && r.current.Size() == chunkSize {
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
	return r.current.Read(p)
}
