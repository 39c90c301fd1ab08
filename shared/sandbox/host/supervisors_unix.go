//go:build unix

package host

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host/internal/supervisor"
)

// A supervisorProcess is this program again, waiting for jobs until their socket closes.
type supervisorProcess struct {
	jobs   *net.UnixConn
	exited chan error // with what it, or bwrap, complained of
}

// idleSupervisors holds those whose last job is over. They end with this process.
type idleSupervisors struct {
	mu   sync.Mutex
	list []*supervisorProcess
}

func (i *idleSupervisors) take() (p *supervisorProcess) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if n := len(i.list); n > 0 {
		p, i.list = i.list[n-1], i.list[:n-1]
	}
	return p
}

func (i *idleSupervisors) put(p *supervisorProcess) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.list = append(i.list, p)
}

// assign hands the descriptors of a job to a supervisor.
func (m *machine) assign(l *launch, files ...*os.File) (*supervisorProcess, error) {
	var fds []int
	for _, f := range files {
		fds = append(fds, int(f.Fd()))
	}
	defer runtime.KeepAlive(files)
	send := func(p *supervisorProcess) error {
		_, _, err := p.jobs.WriteMsgUnix([]byte{0}, syscall.UnixRights(fds...), nil)
		if err != nil {
			return errors.Join(err, p.dismiss())
		}
		return nil
	}
	if p := m.idle.take(); p != nil && send(p) == nil {
		return p, nil
	}
	p, err := m.startSupervisor(l)
	if err != nil {
		return nil, err
	}
	return p, send(p)
}

func (m *machine) startSupervisor(l *launch) (*supervisorProcess, error) {
	self, err := selfPath()
	if err != nil {
		return nil, err
	}
	args := []string{self}
	var inherited []*os.File
	if m.kind == bubblewrap {
		// Started from a descriptor, the program needs no path inside.
		file, err := os.Open(self)
		if err != nil {
			return nil, err
		}
		args, inherited = m.bubblewrapArgs(l, 5)
		args, inherited = append(args, "/proc/self/fd/4"), append([]*os.File{file}, inherited...)
		for _, f := range inherited {
			defer f.Close()
		}
	}
	jobs, farEnd, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer farEnd.Close()

	var complaints sandbox.Tail
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{supervisor.Marker}, &complaints
	cmd.ExtraFiles = append([]*os.File{farEnd}, inherited...)
	// A session of its own keeps the terminal from the run, and Ctrl-C from bwrap.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, jobs.Close())
	}
	p := &supervisorProcess{jobs, make(chan error, 1)}
	go func(exited chan<- error) {
		if err := cmd.Wait(); err != nil {
			exited <- fmt.Errorf("%w: %s", err, &complaints)
		}
		close(exited)
	}(p.exited)
	return p, nil
}

// dismiss returns when the supervisor has exited. Under bubblewrap, every
// process of its sandbox has then exited too.
func (p *supervisorProcess) dismiss() error {
	_ = p.jobs.Close() // Nothing is left to send.
	return <-p.exited
}

func selfPath() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // It survives an upgrade during a long run.
	}
	return os.Executable()
}

// socketPair returns this process's end of a connection, and a supervisor's.
func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	near, far := os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket")
	defer near.Close()
	conn, err := net.FileConn(near)
	if err != nil {
		far.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), far, nil
}
