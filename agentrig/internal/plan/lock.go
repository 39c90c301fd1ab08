package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/manifest"
)

const lockRetry = 10 * time.Millisecond

// OpenLocked is Open for a plan that will be applied. It waits until no other agentrig
// is changing the repository, calling waiting first if it has to. Close ends its turn.
// The plan starts once the transaction of any killed run has been finished or undone.
func OpenLocked(ctx context.Context, root string, waiting func()) (*Plan, error) {
	return openLocked(ctx, root, nil, waiting)
}

func openLocked(ctx context.Context, root string, home *Home, waiting func()) (*Plan, error) {
	p, err := open(root, home)
	if err != nil {
		return nil, err
	}
	// Locking the folder itself leaves no file behind. Windows can only lock files.
	lock := flock.New(p.root, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(filepath.Join(os.TempDir(), "agentrig-"+manifest.Name(p.root)+".lock"))
	}
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", root, err)
	}
	p.unlock = func() { _ = lock.Close() } // the lock ends with the process anyway
	outcome, err := p.recoverInterrupted()
	if err != nil {
		p.Close()
		return nil, err
	}
	if outcome != "" {
		p.Note(Note{Path: PendingDir, Message: outcome})
	}
	return p, nil
}

// Close lets other runs change the repository.
func (p *Plan) Close() {
	p.stopGit()
	if p.unlock != nil {
		p.unlock()
	}
}
