package agenttest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// markMTU on the loopback device marks a namespace as ours. Unlike a
	// variable, it is seen by every process inside and by none outside.
	markMTU = 65000
	// setupVariable tells the restarted program to bring loopback up.
	setupVariable = "RIGKIT_AGENTTEST_SETUP"
)

// Isolate restarts this program in a network namespace that has only loopback,
// and exits with its status. It returns in the restarted program, and where
// the system allows no namespace; tests that need a client are then skipped.
// Call it first in TestMain.
func Isolate() {
	if os.Getenv(setupVariable) != "" {
		fmt.Fprintln(os.Stderr, "agenttest: set up the network namespace:", setUpNamespace())
		os.Exit(1)
	}
	if isolated() {
		return
	}
	runtime.LockOSThread() // Pdeathsig follows the thread
	cmd := exec.Command("/proc/self/exe")
	cmd.Args, cmd.Env = os.Args, append(os.Environ(), setupVariable+"=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = namespaceAttributes()
	if cmd.Start() != nil {
		runtime.UnlockOSThread()
		return
	}
	signal.Ignore(os.Interrupt) // the terminal sends it to the child as well
	_ = cmd.Wait()              // the status is all that matters
	os.Exit(cmd.ProcessState.ExitCode())
}

func namespaceAttributes() *syscall.SysProcAttr {
	// Root keeps the other accounts, so that it can start a database as one.
	ids, root := 1, os.Getuid() == 0
	if root {
		ids = 1 << 16
	}
	return &syscall.SysProcAttr{
		// A container engine can mount only in a namespace that belongs to the new user namespace.
		Cloneflags:                 syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
		UidMappings:                []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: ids}},
		GidMappings:                []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: ids}},
		GidMappingsEnableSetgroups: root,
		AmbientCaps:                []uintptr{unix.CAP_NET_ADMIN},
		Pdeathsig:                  syscall.SIGKILL,
	}
}

// setUpNamespace brings loopback up, then starts the program once more without
// the capability for that, which bubblewrap would refuse. It returns only on failure.
func setUpNamespace() error {
	runtime.LockOSThread() // capabilities belong to a thread
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint32(markMTU)
	marked := unix.IoctlIfreq(socket, unix.SIOCSIFMTU, loopback)
	loopback.SetUint16(unix.IFF_UP)
	self, err := os.Executable()
	if err := errors.Join(err, marked,
		unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0),
		unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0),
		os.Unsetenv(setupVariable),
	); err != nil {
		return err
	}
	return syscall.Exec(self, os.Args, os.Environ())
}

// isolated is settled when Isolate starts. The bridges that a test's Podman adds later lead only to its containers.
var isolated = sync.OnceValue(func() bool {
	devices, err := net.Interfaces()
	marked := false
	for _, device := range devices {
		if device.Flags&net.FlagLoopback != 0 {
			marked = device.MTU == markMTU
		} else if device.Flags&net.FlagUp != 0 {
			return false
		}
	}
	return err == nil && marked
})
