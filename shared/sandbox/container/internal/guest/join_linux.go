package guest

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// join moves into a copy of process 1's mounts, covers the folders there, and starts again without the capabilities
// that this took. It returns only on failure.
func join(private []string) error {
	runtime.LockOSThread() // Namespaces and capabilities belong to a thread.
	// The program is opened first, since the other container's root could have put another at its path.
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	command, err := os.ReadFile("/proc/self/cmdline") // with the loader's arguments, if there is one
	if err != nil {
		return err
	}
	args := strings.Split(string(command), "\x00")
	args = append(args[:slices.Index(args, Join)], Serve)
	mounts, err := os.Open("/proc/1/ns/mnt")
	if err != nil {
		return err
	}

	steps := []func() error{
		func() error { return unix.Unshare(unix.CLONE_FS) },
		func() error { return unix.Setns(int(mounts.Fd()), unix.CLONE_NEWNS) },
		func() error { return unix.Unshare(unix.CLONE_NEWNS) },
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
	}
	for _, dir := range private {
		steps = append(steps,
			func() error { return os.MkdirAll(dir, 0o755) },
			func() error {
				return unix.Mount(coverName(dir), dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=777")
			})
	}
	steps = append(steps, dropCapabilities)
	for _, step := range steps {
		if err := step(); err != nil {
			return fmt.Errorf("joining the container: %w", err)
		}
	}
	defer runtime.KeepAlive(self)
	return syscall.Exec(fmt.Sprint("/proc/self/fd/", self.Fd()), args, nil)
}

// coverName is the source by which a private folder is known among the mounts.
func coverName(dir string) string { return "private:" + dir }

// uncovered returns those of dirs that no longer lead to their private folders. To a process outside these mounts
// each is an ordinary folder, and by removing or renaming that it takes the cover away.
func uncovered(dirs []string) ([]string, error) {
	mounts, err := os.ReadFile("/proc/self/mountinfo")
	return slices.DeleteFunc(dirs, func(dir string) bool {
		var info unix.Stat_t
		if unix.Stat(dir, &info) != nil {
			return false
		}
		device := fmt.Sprintf(" %d:%d ", unix.Major(info.Dev), unix.Minor(info.Dev))
		return slices.ContainsFunc(strings.Split(string(mounts), "\n"), func(line string) bool {
			return strings.Contains(line, device) && strings.Contains(line, " - tmpfs "+coverName(dir)+" ")
		})
	}), err
}

// dropCapabilities gives up for good what joining took. CAP_LEASE stays: it is harmless, and a process that
// lacks one of another's capabilities cannot reach that one's files through /proc.
func dropCapabilities() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	for _, capability := range []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_PTRACE} {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
			return err
		}
		sets[0].Effective &^= 1 << capability
		sets[0].Permitted &^= 1 << capability
		sets[0].Inheritable &^= 1 << capability
	}
	return unix.Capset(&header, &sets[0])
}

// inheritedMark returns CAP_LEASE if this process has it, for commands of other users to keep.
func inheritedMark() []uintptr {
	if has, _ := unix.PrctlRetInt(unix.PR_CAPBSET_READ, unix.CAP_LEASE, 0, 0, 0); has == 1 {
		return []uintptr{unix.CAP_LEASE}
	}
	return nil
}
