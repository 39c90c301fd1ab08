package supervisor

import (
	"errors"
	"strconv"
	"syscall"
)

const (
	prSetChildSubreaper = 36
	tmpfsMagic          = 0x01021994
	statusSize          = 256 // bytes, which hold the fields that are wanted
)

// takeCharge makes orphans this process's children, and closes its memory,
// descriptors and program file to them.
func takeCharge() error {
	for _, setting := range [][2]uintptr{{prSetChildSubreaper, 1}, {syscall.PR_SET_DUMPABLE, 0}} {
		if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setting[0], setting[1], 0); errno != 0 {
			return errno
		}
	}
	return nil
}

func isInit() bool { return syscall.Getpid() == 1 }

// killDescendants returns when no descendant is left.
func killDescendants() {
	for isInit() {
		_ = syscall.Kill(-1, syscall.SIGKILL) // This reaches all the others in its PID namespace, if there are any.
		if _, err := syscall.Wait4(-1, nil, syscall.WALL, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
	}
	for {
		reaped, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if reaped > 0 {
			continue
		}
		killed := false
		for _, pid := range descendants() {
			killed = !errors.Is(syscall.Kill(pid, syscall.SIGKILL), syscall.EPERM) || killed
		}
		if !killed {
			return // What remains has changed its user.
		}
		_ = syscall.Nanosleep(&syscall.Timespec{Nsec: 1e6}, nil) // A shorter pause does no harm.
	}
}

// descendants lists the processes below this one. They come and go meanwhile,
// so one that cannot be read is skipped.
func descendants() []int {
	all := numberedEntries("/proc")
	children := map[int][]int{}
	for _, pid := range all {
		parts := split(procFile(pid, "stat", 0, statusSize), ')') // pid (name) state parent ...
		if fields := split(parts[len(parts)-1], ' '); len(fields) > 2 {
			parent := number(fields[2])
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[syscall.Getpid()]
	for i := 0; i < len(found) && i < len(all); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// usage returns the number of descendants and the memory that they hold, apart
// from mapped files.
func usage() (processes int, memory int64) {
	pids := descendants()
	for _, pid := range pids {
		if pages := split(procFile(pid, "statm", 0, statusSize), ' '); len(pages) > 2 { // size resident shared ...
			memory += int64(number(pages[1])-number(pages[2])) * int64(syscall.Getpagesize())
		}
	}
	if isInit() {
		for _, tmpfs := range []string{"/", "/tmp", "/dev"} {
			var fs syscall.Statfs_t
			if syscall.Statfs(tmpfs, &fs) == nil && fs.Type == tmpfsMagic {
				//nolint:unconvert // Bsize is narrower on some processors.
				memory += int64(fs.Blocks-fs.Bfree) * int64(fs.Bsize)
			}
		}
	}
	return len(pids), memory
}

// procFile returns a part of one of a process's files.
func procFile(pid int, name string, offset int64, size int) string {
	fd, err := syscall.Open("/proc/"+strconv.Itoa(pid)+"/"+name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer syscall.Close(fd) //nolint:errcheck // It was only read.
	text := make([]byte, size)
	n, _ := syscall.Pread(fd, text, offset)
	return string(text[:max(n, 0)])
}
