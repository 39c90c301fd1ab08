package cell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// limits returns what the agent may use. It may take nine tenths of the disk's room at
// most, so that filling the disk is its own failure, and not a fault to be retried.
// A disk that was nearly full to begin with is the machine's fault.
func (a *try) limits(s *workArea) sandbox.Limits {
	limits := a.spec.Resources.Limits(a.spec.Timeout)
	if free, err := workspace.FreeBytes(s.Root); err == nil &&
		free/textfile.MiB >= max(1, a.Project.Doctor.MinFreeDiskMB) {
		limits.Disk = min(limits.Disk, free/10*9)
	}
	return limits
}

// discard removes a work area while the next run begins, unless that one may need the room.
func (a *try) discard(dir string) {
	free, err := workspace.FreeBytes(dir)
	aside := dir + "-ended" + strconv.Itoa(a.run.Retries) // A retry takes the same name.
	if err != nil || free/10*9 < a.spec.Resources.Limits(0).Disk || os.Rename(dir, aside) != nil {
		workspace.Discard(dir)
		return
	}
	a.removing.Go(func() error { return workspace.Remove(aside) })
}

// exceededDisk reports whether err ended an attempt at the agent's own disk limit.
func exceededDisk(err error) bool {
	end, ok := errors.AsType[outcome](err)
	return ok && end.state == record.Failed &&
		strings.Contains(end.reason, sandbox.Result{Exceeded: sandbox.DiskLimit}.String())
}

// diskFull returns an error if dir has no room for one more small file.
func diskFull(dir string) error {
	probe := filepath.Join(dir, "room")
	err := os.WriteFile(probe, make([]byte, 64*textfile.KiB), 0o600)
	_ = os.Remove(probe) // it may never have been made
	if exitcode.IsDiskFull(err) {
		return fmt.Errorf("the disk filled up during the run: %w", err)
	}
	return nil
}
