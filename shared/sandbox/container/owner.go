package container

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// ownerLabel marks all that is made for one container: itself, its services and their volumes.
const ownerLabel = "dev.rigkit.owner"

// An owner holds a lock file from before the first thing with its label is made until the last is removed. A file
// that nobody holds is thus a dead process's, and nothing is ever removed but by the label of such a file.
type owner struct {
	id     string
	client client
	lock   *flock.Flock
}

func (e *Engine) ownerOf(c client, id string) *owner {
	return &owner{id, c, flock.New(filepath.Join(e.dir, id+lockSuffix(c)))}
}

// lockSuffix keeps one engine from taking another's leftovers for gone.
func lockSuffix(c client) string { return "." + c.name() + ".owner" }

func (e *Engine) newOwner(c client) (*owner, error) {
	for {
		o := e.ownerOf(c, "rigkit-"+strings.ToLower(rand.Text()[:16]))
		if err := o.lock.Lock(); err != nil || fspath.Exists(o.lock.Path()) {
			return o, err
		}
		_ = o.lock.Close() // A sweep came between the making of the file and its locking.
	}
}

func (o *owner) label() string { return ownerLabel + "=" + o.id }

// release says that nothing with the label is left.
func (o *owner) release() error {
	return errors.Join(os.RemoveAll(o.programDir()), o.lock.Close(), os.RemoveAll(o.lock.Path()))
}

// programDir is where the container finds its guest; see [brought.lentFrom].
func (o *owner) programDir() string { return filepath.Join(o.client.dir, o.id) }

// removeAll removes whatever has the label. If that fails, the lock file stays for a later sweep.
func (o *owner) removeAll() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	each := func(remove []string, list ...string) (err error) {
		// A container that is removing itself makes the first round fail.
		for range 3 {
			var names string
			if names, err = o.client.text(ctx, append(list, "--quiet", "--filter", "label="+o.label())...); names == "" {
				return err
			}
			err = nil
			for name := range strings.FieldsSeq(names) {
				err = errors.Join(err, o.client.run(ctx, nil, append(remove, name)...))
			}
			if err == nil {
				break
			}
		}
		return err
	}
	err := errors.Join(
		each([]string{"rm", "--force", "--volumes"}, "ps", "--all", "--filter", "label="+besideLabel),
		each([]string{"rm", "--force", "--volumes"}, "ps", "--all"),
		each([]string{"volume", "rm"}, "volume", "ls"))
	if err != nil {
		return errors.Join(err, o.lock.Close())
	}
	return o.release()
}

// besideLabel marks the containers that share another's namespaces. Podman wants them removed first.
const besideLabel = "dev.rigkit.beside=true"

func (e *Engine) sweep(c client) {
	entries, _ := os.ReadDir(e.dir) // It may not be there yet.
	for _, entry := range entries {
		id, ours := strings.CutSuffix(entry.Name(), lockSuffix(c))
		if !ours || !entry.Type().IsRegular() {
			continue
		}
		o := e.ownerOf(c, id)
		if abandoned, _ := o.lock.TryLock(); abandoned {
			if err := o.removeAll(); err != nil {
				slog.Warn("the containers of a killed run could not be removed", "error", err)
			}
		}
	}
}

// Sweep removes what killed processes have left. It starts the engine's client only if there may be something.
func (e *Engine) Sweep() {
	if left, _ := filepath.Glob(filepath.Join(e.dir, "*.owner")); len(left) > 0 {
		_, _ = e.connect() // Without an engine, nothing can be done.
	}
}
