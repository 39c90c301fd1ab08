package plan

import (
	"os"
	"strings"
	"sync"
	"syscall"
)

// Faults holds, by root, a func() error that is called before each change to that repository.
var Faults sync.Map

// MountedSuffix ends the root of a repository in which nothing can be renamed into or out of PendingDir.
const MountedSuffix = "-mounted"

func init() {
	beforeMutation = func(root string) error {
		if fault, ok := Faults.Load(root); ok {
			return fault.(func() error)()
		}
		return nil
	}
	rename = func(from, to string) error {
		if strings.Contains(from, MountedSuffix+string(os.PathSeparator)) {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: syscall.EXDEV}
		}
		return os.Rename(from, to)
	}
}
