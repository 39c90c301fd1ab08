//go:build unix

package supervisor

import (
	"errors"
	"strconv"
	"sync/atomic"
	"syscall"
)

const maxProcesses = 2048

// watchInterval is how often the limits are checked.
var watchInterval = syscall.Timeval{Usec: 200_000}

func init() {
	if _, asked := syscall.Getenv(markerName); !asked {
		return
	}
	for fds := nextJob(); len(fds) == 4; fds = nextJob() {
		// Even what the tool itself inherited is kept from the command.
		for _, fd := range append(append(numberedEntries("/dev/fd"), jobsFD), fds...) {
			syscall.CloseOnExec(fd)
		}
		line := lifeline(fds[3])
		if job, ok := line.receiveJob(); ok {
			line.send(line.supervise(job, fds[:3]))
		}
		for _, fd := range fds {
			_ = syscall.Close(fd) // It is known to be open.
		}
	}
	syscall.Exit(0)
}

func (l lifeline) supervise(job Job, streams []int) Report {
	if err := errors.Join(takeCharge(),
		syscall.SetsockoptTimeval(int(l), syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &watchInterval)); err != nil {
		return Report{Outcome: CannotStart, Reason: "its supervisor failed: " + err.Error()}
	}
	for _, port := range job.Ports {
		if err := l.sendListener(port); err != nil {
			return Report{Outcome: CannotStart, Reason: "listening on port " + strconv.Itoa(port) + ": " + err.Error()}
		}
	}
	if job.Overlay {
		finish, err := serveRenames()
		if err != nil {
			return Report{Outcome: CannotStart, Reason: "watching for renamed folders: " + err.Error()}
		}
		defer finish()
	}
	// From here on, the command may be what kills this process.
	lost := killedBy(syscall.SIGKILL, Lost)
	l.send(lost)
	pid, err := spawn(job, streams)
	if err != nil {
		return Report{Outcome: CannotStart, Reason: err.Error()}
	}
	lost.Group = pid
	l.send(lost)

	end := make(chan Report, 2)
	var terminating atomic.Bool
	go func() {
		report := reap(pid)
		if terminating.Load() {
			awaitGroup(pid) // A launcher dies of SIGTERM at once, before its program has saved anything.
		}
		end <- report
	}()
	go func() { end <- l.watch(pid, job.Memory, &terminating) }()
	report := <-end
	// Whichever of the two has not returned is made to. The rest is gone already.
	_ = errors.Join(syscall.Kill(-pid, syscall.SIGKILL), syscall.Kill(pid, syscall.SIGKILL),
		syscall.Shutdown(int(l), syscall.SHUT_RD))
	<-end
	killDescendants()
	return report
}

// sendListener opens a port on the sandbox's loopback and hands it to the tool,
// which then serves it from outside.
func (l lifeline) sendListener(port int) error {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(fd) //nolint:errcheck // The tool has its own copy.
	if err := syscall.Bind(fd, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return err
	}
	if err := syscall.Listen(fd, syscall.SOMAXCONN); err != nil {
		return err
	}
	return syscall.Sendmsg(int(l), []byte{0}, syscall.UnixRights(fd), nil, 0)
}

// spawn starts the command as a process group, found as a shell would find it.
func spawn(job Job, streams []int) (int, error) {
	path := job.Command[0]
	if len(split(path, '/')) == 1 {
		if path = lookPath(path, job.Env); path == "" {
			return 0, errors.New("it is not installed, or not on PATH")
		}
	}
	if len(job.Cores) > 0 {
		// During initialisation, this goroutine keeps its thread.
		defer keepTo(Cores()) //nolint:errcheck // It had these a moment ago.
		if err := keepTo(job.Cores); err != nil {
			return 0, err
		}
	}
	return syscall.ForkExec(path, job.Command, &syscall.ProcAttr{
		Env:   job.Env,
		Dir:   job.Dir,
		Files: []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])},
		Sys:   &syscall.SysProcAttr{Setpgid: true},
	})
}

func lookPath(name string, env []string) string {
	const prefix = "PATH="
	for _, pair := range env {
		if len(pair) <= len(prefix) || pair[:len(prefix)] != prefix {
			continue
		}
		for _, dir := range split(pair[len(prefix):], ':') {
			var file syscall.Stat_t
			if syscall.Stat(dir+"/"+name, &file) == nil && file.Mode&syscall.S_IFMT == syscall.S_IFREG &&
				file.Mode&0o111 != 0 {
				return dir + "/" + name
			}
		}
	}
	return ""
}

// reap collects orphans until the command itself ends.
func reap(command int) Report {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return killedBy(syscall.SIGKILL, Ended)
		case pid != command:
		case status.Signaled():
			return killedBy(status.Signal(), Ended)
		default:
			return Report{Outcome: Ended, ExitCode: status.ExitStatus()}
		}
	}
}

// awaitGroup collects orphans until none of the process group is left.
func awaitGroup(group int) {
	for {
		if _, err := syscall.Wait4(-group, nil, 0, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
	}
}

// watch passes on requests to terminate. It returns when the lifeline is cut or
// the run passes a limit.
func (l lifeline) watch(group int, memoryLimit int64, terminating *atomic.Bool) Report {
	for request := make([]byte, 1); ; {
		n, err := syscall.Read(int(l), request)
		if n > 0 {
			terminating.Store(true)
			_ = syscall.Kill(-group, syscall.SIGTERM) // The group may be empty already.
		} else if !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EINTR) {
			return killedBy(syscall.SIGKILL, Ended)
		}
		switch processes, memory := usage(); {
		case memory > memoryLimit:
			return killedBy(syscall.SIGKILL, OutOfMemory)
		case processes > maxProcesses:
			return killedBy(syscall.SIGKILL, TooManyProcesses)
		}
	}
}

// numberedEntries lists the entries of a folder whose names are numbers above 0.
func numberedEntries(dir string) (numbers []int) {
	for _, name := range entries(dir) {
		if number(name) > 0 {
			numbers = append(numbers, number(name))
		}
	}
	return numbers
}

// entries lists the names in a folder, as far as it can be read.
func entries(dir string) (names []string) {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd) //nolint:errcheck // It was only read.
	for buffer := make([]byte, 4096); ; {
		n, _ := syscall.ReadDirent(fd, buffer)
		if n <= 0 {
			return names
		}
		_, _, names = syscall.ParseDirent(buffer[:n], -1, names)
	}
}
