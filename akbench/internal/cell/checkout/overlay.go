package checkout

import (
	"log/slog"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

const (
	// overlayVariable is 0 for full copies only, and 1 for overlays even on small trees.
	overlayVariable = "AKBENCH_OVERLAY"
	// smallTree is how many files and folders are copied in a few milliseconds.
	smallTree = 200
)

type overlayKey struct{ sandbox, bases, copies string }

// overlaysWork remembers each probe, also among the stores that mining makes.
var overlaysWork concurrent.Memo[overlayKey, bool]

// Copier returns the cheapest way to make workspaces for commands in box, somewhere below the folder parent. Outside
// a sandbox from [Start.Confine], such a workspace may show only what was changed; see [workspace.Base.Layer].
func (st *Start) Copier(box sandbox.Sandbox, parent string, withGit bool) func(dir string) error {
	return func(dir string) error {
		switch overlay, err := st.overlays(box, parent); {
		case err != nil:
			return err
		case overlay:
			return st.Layer(dir, withGit)
		case withGit:
			return st.Checkout(dir)
		}
		return st.Copy(dir)
	}
}

func (st *Start) overlays(box sandbox.Sandbox, parent string) (bool, error) {
	wanted, err := wantsOverlay(st.Size())
	if !wanted || !box.Isolation().Overlay {
		return false, err
	}
	bases, err := filepath.Abs(st.store.startsDir)
	if err != nil {
		return false, err
	}
	key := overlayKey{box.Name(), bases, parent}
	if st.store.isScratch { // They all lie among the temporary files.
		key.bases = ""
	}
	return overlaysWork.Get(key, func() (bool, error) {
		err := attempt.CheckLayers(box, bases, parent)
		if exitcode.IsDiskFull(err) {
			return false, err
		}
		if err != nil {
			slog.Debug("each run gets a full copy, since overlays do not work here", "error", err)
		}
		return err == nil, nil
	})
}

func wantsOverlay(size int) (bool, error) {
	setting := os.Getenv(overlayVariable)
	if setting == "" {
		return size > smallTree, nil
	}
	wanted, err := strconv.ParseBool(setting)
	if err != nil {
		return false, exitcode.Usage("%s is %q", overlayVariable, setting).WithHint("set it to 0 or 1, or unset it")
	}
	return wanted, nil
}
