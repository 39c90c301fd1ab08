package checkout

import (
	"context"
	"fmt"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// PrepareIn is Prepare with an image for a task that names none.
func (s *Store) PrepareIn(
	ctx context.Context, t *task.Task, fallback containers.Default, noMutation bool,
) (*Start, error) {
	images, err := s.Images.Prepare(ctx, t, fallback)
	if err != nil {
		return nil, err
	}
	store := *s
	if images != nil {
		store.box = images.Box
	} else if err := host.Unavailable(s.box); err != nil {
		return nil, err
	}
	key := startKey{t, noMutation && t.Mutation != nil, images}
	return s.starts.Get(key, func() (*Start, error) {
		start := &Start{Task: t, Unmutated: key.noMutation, Images: images, store: &store}
		if err := start.prepare(ctx); err != nil {
			return nil, fmt.Errorf("task %s: %w", t.UID(), err)
		}
		return start, nil
	})
}

// prepareInImage gives a task that lives in its image a base with only the files that steer agents there, from
// which plugins work out their changes.
func (st *Start) prepareInImage(ctx context.Context) (err error) {
	if st.Fingerprint, err = st.store.Fingerprint(ctx, st.Task); err != nil {
		return err
	}
	st.baseKey = st.keyInImage(st.Fingerprint)
	st.Base, err = st.store.base(st.baseKey, func(dir string) (*workspace.Base, error) {
		return workspace.Build(ctx, dir, workspace.Recipe{
			Fill: func(dir string) error { return st.Images.ExportHarness(ctx, dir) },
		})
	})
	return err
}

// keyInImage extends the key of a base that is made in the task's container.
func (st *Start) keyInImage(key string) string {
	config := st.Images.Box.Config()
	return manifest.Bytes(fmt.Appendf(nil, "%s %s %q %q", key, config.Image.Digest, config.Workdir(), config.Env))
}

// image returns the digest of the image in which the store's commands run, or "" for this machine.
func (s *Store) image() string {
	if box, ok := s.box.(*container.Box); ok {
		return box.Config().Image.Digest
	}
	return ""
}

// platform names what the store's compiled files are made for.
func (s *Store) platform() string {
	if image := s.image(); image != "" {
		return fmt.Sprintf("image-%.16s", manifest.Hex(image))
	}
	return s.box.Name()
}

// Sandbox returns the one in which the task's commands run.
func (st *Start) Sandbox() sandbox.Sandbox { return st.store.box }

// NeedsWorkspace refuses a task that has none.
func NeedsWorkspace(t *task.Task) error {
	if !t.InImage() {
		return nil
	}
	return exitcode.New("no_workspace", "task %s lives in its image, so it has no workspace on this machine", t.UID()).
		WithHint(`try it with "akbench run single %s --agent reference"`, t.ID)
}
