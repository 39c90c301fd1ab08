package supervisor

import (
	"errors"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"unsafe"
)

// In a user namespace, overlayfs refuses to rename a folder that a lower layer holds, and "git mv" or os.rename give
// up where mv would copy. So the kernel is asked to pause each rename, until such a folder has been copied up.

// callNumbers are those of one kind of processor.
type callNumbers struct{ arch, seccomp, rename, renameat, renameat2 uint32 }

var calls = func() callNumbers {
	switch runtime.GOARCH {
	case "amd64":
		return callNumbers{arch: 0xc000003e, seccomp: 317, rename: 82, renameat: 264, renameat2: 316}
	case "arm64":
		return callNumbers{arch: 0xc00000b7, seccomp: 277, rename: ^uint32(0), renameat: 38, renameat2: 276}
	}
	return callNumbers{}
}()

// These are from linux/seccomp.h, linux/fcntl.h and linux/fs.h.
const (
	seccompSetFilter   = 1
	seccompSpecAllow   = 1 << 2 // Without it, older kernels slow the command down.
	seccompNewListener = 1 << 3
	seccompOnlyKill    = 1 << 5 // No other signal interrupts a call that is being served.
	seccompAllow       = 0x7fff0000
	seccompNotify      = 0x7fc00000
	seccompReceive     = 0xc0502100
	seccompSend        = 0xc0182101
	seccompContinue    = 1

	atCurrentFolder = -100
	renameExchange  = 2
)

// A pausedCall is the kernel's seccomp_notif.
type pausedCall struct {
	id        uint64
	pid, _    uint32
	number, _ uint32
	_         uint64
	args      [6]uint64
}

// A callReply is the kernel's seccomp_notif_resp.
type callReply struct {
	id, _    uint64
	_, flags uint32
}

// serveRenames lets what this goroutine starts from now on rename any folder of an overlay. The function that it
// returns waits until no folder is half moved, and lets no other be begun.
func serveRenames() (finish func(), err error) {
	runtime.LockOSThread() // No other goroutine or thread then gets the filter.
	listener, err := pauseRenames()
	if err != nil {
		return nil, err
	}
	var busy sync.Mutex
	go func() {
		for {
			var call pausedCall
			// It fails if a signal comes, or the caller has gone.
			if ioctl(listener, seccompReceive, unsafe.Pointer(&call)) != 0 {
				continue
			}
			busy.Lock()
			call.prepare()
			busy.Unlock()
			reply := callReply{id: call.id, flags: seccompContinue}
			for ioctl(listener, seccompSend, unsafe.Pointer(&reply)) == syscall.EINTR {
				runtime.Gosched()
			}
		}
	}()
	return busy.Lock, nil
}

func ioctl(fd, request uintptr, data unsafe.Pointer) syscall.Errno {
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, fd, request, uintptr(data))
	return errno
}

// pauseRenames puts the filter on this thread, and returns the descriptor on which its calls arrive.
func pauseRenames() (listener uintptr, err error) {
	if calls.arch == 0 {
		return 0, errors.ErrUnsupported
	}
	const (
		load     = syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS
		ifEqual  = syscall.BPF_JMP | syscall.BPF_JEQ | syscall.BPF_K // Jt and Jf say how many steps to skip.
		numberAt = 0
		archAt   = 4
	)
	steps := []syscall.SockFilter{
		{Code: load, K: archAt},
		{Code: ifEqual, K: calls.arch, Jf: 4},
		{Code: load, K: numberAt},
		{Code: ifEqual, K: calls.rename, Jt: 3},
		{Code: ifEqual, K: calls.renameat, Jt: 2},
		{Code: ifEqual, K: calls.renameat2, Jt: 1},
		{Code: syscall.BPF_RET, K: seccompAllow},
		{Code: syscall.BPF_RET, K: seccompNotify},
	}
	program := syscall.SockFprog{Len: uint16(len(steps)), Filter: &steps[0]}
	listener, _, errno := syscall.Syscall(uintptr(calls.seccomp), seccompSetFilter,
		seccompNewListener|seccompSpecAllow|seccompOnlyKill, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return listener, nil
}

// prepare copies up what the call would move. Where that fails, the call gets overlayfs's own answer.
func (c *pausedCall) prepare() {
	fromFolder, fromName, toFolder, toName := int32(c.args[0]), c.args[1], int32(c.args[2]), c.args[3]
	if c.number == calls.rename {
		fromFolder, fromName, toFolder, toName = atCurrentFolder, c.args[0], atCurrentFolder, c.args[1]
	}
	exchange := c.number == calls.renameat2 && c.args[4]&renameExchange != 0
	from := c.path(fromFolder, fromName)
	if !exchange && !isFolder(from) {
		return
	}
	to := c.path(toFolder, toName)
	if !onOneOverlay(from, to) {
		return
	}
	_ = copyUp(from)
	if exchange {
		_ = copyUp(to)
	}
}

// path returns a path of the caller's as this process can reach it, or "" if it cannot be read.
func (c *pausedCall) path(folder int32, address uint64) string {
	name := split(procFile(int(c.pid), "mem", int64(address), syscall.PathMax), 0)[0]
	for len(name) > 1 && name[len(name)-1] == '/' {
		name = name[:len(name)-1]
	}
	caller := "/proc/" + strconv.Itoa(int(c.pid))
	switch {
	case name == "":
		return ""
	case name[0] == '/':
		return caller + "/root" + name
	case folder == atCurrentFolder:
		return caller + "/cwd/" + name
	}
	return caller + "/fd/" + strconv.Itoa(int(folder)) + "/" + name
}
