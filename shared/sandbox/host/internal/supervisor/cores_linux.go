package supervisor

import (
	"syscall"
	"unsafe"
)

// A coreSet is the kernel's cpu_set_t.
type coreSet [1024 / 64]uint64

func (s *coreSet) exchange(call uintptr) error {
	if _, _, errno := syscall.RawSyscall(call, 0, unsafe.Sizeof(*s), uintptr(unsafe.Pointer(s))); errno != 0 {
		return errno
	}
	return nil
}

// Cores lists the processor cores on which this thread may run.
func Cores() (cores []int) {
	var set coreSet
	_ = set.exchange(syscall.SYS_SCHED_GETAFFINITY) // It stays empty on a machine with more cores than it holds.
	for core := range len(set) * 64 {
		if set[core/64]&(1<<(core%64)) != 0 {
			cores = append(cores, core)
		}
	}
	return cores
}

// keepTo keeps this thread, and what it starts from now on, to the cores.
func keepTo(cores []int) error {
	var set coreSet
	for _, core := range cores {
		set[core/64] |= 1 << (core % 64)
	}
	return set.exchange(syscall.SYS_SCHED_SETAFFINITY)
}
