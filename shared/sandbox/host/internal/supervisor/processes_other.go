//go:build unix && !linux

package supervisor

import "errors"

// Without subreapers and /proc, the command's process group is all that can be
// found and ended, and its memory is not watched.

func takeCharge() error { return nil }

func killDescendants() {}

func usage() (processes int, memory int64) { return 0, 0 }

// Cores lists none, since a process cannot be kept to any.
func Cores() []int { return nil }

func keepTo([]int) error { return nil }

func serveRenames() (finish func(), err error) { return nil, errors.ErrUnsupported }
