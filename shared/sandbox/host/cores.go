//go:build unix

package host

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/sandbox/host/internal/supervisor"
)

// coreUse counts the runs on each processor core, so that runs with a limit on
// cores spread over the machine.
type coreUse struct {
	sync.Mutex
	runs map[int]int
}

var busyCores = coreUse{runs: map[int]int{}}

// take returns the n least used of the cores, or nil if a run may have them all.
func (u *coreUse) take(n int) []int {
	if n == 0 {
		return nil
	}
	cores := supervisor.Cores()
	if n >= len(cores) {
		return nil
	}
	u.Lock()
	defer u.Unlock()
	slices.SortStableFunc(cores, func(a, b int) int { return cmp.Compare(u.runs[a], u.runs[b]) })
	for _, core := range cores[:n] {
		u.runs[core]++
	}
	return cores[:n]
}

func (u *coreUse) release(cores []int) {
	u.Lock()
	defer u.Unlock()
	for _, core := range cores {
		u.runs[core]--
	}
}
