package dispatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

var errLocked = errors.New("already running in another process")

// experimentLock is held by the one process that runs an experiment from a project folder.
type experimentLock struct {
	// WorkerID is the same for each holder. Whatever the history shows under it
	// when the lock is taken was left by a process that has ended, so a resume need
	// not wait for those leases to run out.
	WorkerID string
	file     *flock.Flock
}

// lockExperiment locks an experiment against other processes that use dataDir,
// and settles what ended processes have left of it.
func lockExperiment(ctx context.Context, store *history.Store, dataDir, uid string) (*experimentLock, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dataDir, "locks", shortDigest(uid))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	l := &experimentLock{WorkerID: "pool-" + shortDigest(host+path), file: flock.New(path)}
	locked, err := l.file.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, exitcode.New("experiment_running", "%s is %w", uid, errLocked).
			WithHint(`wait for it, or stop it with "akbench experiment cancel %s"`, uid)
	}
	if err := l.recover(ctx, store, uid); err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

// release lets the next process take the lock.
func (l *experimentLock) release() { _ = l.file.Close() } // exiting would unlock it too

func shortDigest(text string) string { return manifest.Name(text)[:16] }

// recover settles the leases that ended processes left on an experiment. A run
// that had finished, but was not yet stored, is stored now; any other cell is freed.
func (l *experimentLock) recover(ctx context.Context, store *history.Store, uid string) error {
	leases, err := l.abandoned(ctx, store, uid)
	if err == nil && slices.ContainsFunc(leases, func(lease history.Lease) bool { return lease.WorkerID != l.WorkerID }) {
		// If the database has only just come back, the living have yet to say so.
		time.Sleep(3 * history.BeatInterval)
		leases, err = l.abandoned(ctx, store, uid)
	}
	if err != nil {
		return err
	}
	for _, lease := range leases {
		if run := finished(store, lease); run != nil {
			_, err = store.Cells.Deliver(ctx, lease, run)
		} else {
			store.Files.Discard(lease.RunUID)
			err = store.Cells.Release(ctx, lease)
		}
		if err != nil && !errors.Is(err, history.ErrLeaseLost) {
			return err
		}
	}
	return nil
}

func (l *experimentLock) abandoned(ctx context.Context, store *history.Store, uid string) ([]history.Lease, error) {
	leases, leasesErr := store.Cells.Leases(ctx, uid)
	workers, workersErr := store.Workers.Live(ctx)
	return slices.DeleteFunc(leases, func(lease history.Lease) bool {
		return lease.WorkerID != l.WorkerID &&
			slices.ContainsFunc(workers, func(w history.Worker) bool { return w.ID == lease.WorkerID })
	}), errors.Join(leasesErr, workersErr)
}

// finished returns a lease's run if its folder is complete. After a power cut
// the record can be there without the files that were written before it.
func finished(store *history.Store, lease history.Lease) *record.Run {
	dir, err := store.Files.Folder(lease.RunUID)
	if err != nil {
		return nil
	}
	run, err := record.Read(dir)
	if err != nil {
		return nil
	}
	for _, artifact := range run.Artifacts {
		if digest, _, err := manifest.File(filepath.Join(dir, artifact.Path)); err != nil || digest != artifact.Checksum {
			return nil
		}
	}
	return run
}
