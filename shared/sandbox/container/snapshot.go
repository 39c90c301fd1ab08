package container

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/sandbox/container/internal/guest"
)

// Find returns the paths of the container's regular files that have one of the names, less those of this machine.
func (c *Container) Find(ctx context.Context, names ...string) ([]string, error) {
	reply, err := c.ask(ctx, guest.Request{Find: names}, nil, nil)
	return slices.DeleteFunc(reply.Paths, func(file string) bool {
		return slices.ContainsFunc(c.mounts, func(m mount) bool { return strings.HasPrefix(file+"/", m.target+"/") })
	}), err
}

// A Snapshot holds what a container had at some paths. It is on this machine, where no process of the container's
// can read it. The nil Snapshot is that of no paths.
type Snapshot struct {
	names []string
	tar   *os.File
}

// Save makes a snapshot of the files and folders at absolute paths, and of the absence of any. The caller closes it.
func (c *Container) Save(ctx context.Context, paths []string) (_ *Snapshot, err error) {
	if len(paths) == 0 {
		return nil, nil //nolint:nilnil // See Snapshot.
	}
	s := &Snapshot{names: paths}
	if s.tar, err = os.CreateTemp("", "rigkit-snapshot-"); err != nil {
		return nil, err
	}
	archive := tar.NewWriter(s.tar)
	err = c.walk(ctx, "", guest.Archive{Dir: "/", Names: s.names}, func(header *tar.Header, content io.Reader) error {
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err := io.Copy(archive, content)
		return err
	})
	if err := errors.Join(err, archive.Close()); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Restore puts a snapshot in the place of whatever is at its paths, as the user's.
func (c *Container) Restore(ctx context.Context, s *Snapshot, user string) error {
	if s == nil {
		return nil
	}
	return c.extract(ctx, guest.Extract{Dir: "/", User: c.user(user), Remove: s.names}, func(w io.Writer) error {
		if _, err := s.tar.Seek(0, io.SeekStart); err != nil {
			return err
		}
		_, err := io.Copy(w, s.tar)
		return err
	})
}

// Paths returns those that the snapshot was made of.
func (s *Snapshot) Paths() (paths []string) {
	if s != nil {
		paths = s.names
	}
	return paths
}

// Close deletes the snapshot.
func (s *Snapshot) Close() {
	if s != nil {
		s.tar.Close()
		_ = os.Remove(s.tar.Name()) // It is a temporary file.
	}
}

// Uncovered returns those of the folders given to [Container.Private] that another process has since removed or
// renamed. What the commands have read and written there was then not theirs alone.
func (c *Container) Uncovered(ctx context.Context, dirs ...string) ([]string, error) {
	reply, err := c.ask(ctx, guest.Request{Uncovered: dirs}, nil, nil)
	return reply.Paths, err
}

// EndProcesses ends all that runs in the container itself. Its files and its services stay.
func (c *Container) EndProcesses(ctx context.Context) error {
	_, err := c.ask(ctx, guest.Request{EndAll: true}, nil, nil)
	return err
}
