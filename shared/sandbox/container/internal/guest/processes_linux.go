package guest

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// processes starts commands, and collects them and every orphan.
type processes struct {
	mu      sync.Mutex
	running map[int]*process
}

type process struct {
	ended chan syscall.WaitStatus
	stop  chan time.Duration
}

func newProcesses() *processes {
	p := &processes{running: map[int]*process{}}
	children := make(chan os.Signal, 1)
	signal.Notify(children, syscall.SIGCHLD)
	go func() {
		for range children {
			p.reap()
		}
	}()
	return p
}

func (p *processes) reap() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		if command := p.running[pid]; command != nil {
			command.ended <- status
			delete(p.running, pid)
		}
	}
}

func (p *processes) stop(s Stop) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if command := p.running[s.PID]; command != nil && len(command.stop) == 0 {
		command.stop <- s.Grace
	}
}

// run returns when the command has ended and its output is sent. An error means that it did not start.
func (p *processes) run(r Run, stream *Stream) (Reply, error) {
	user, err := lookUp(r.User)
	if r.OwnerOfDir {
		user, err = ownerOf(r.Dir)
	}
	if err != nil {
		return Reply{}, err
	}
	std, err := newPipes(r.OneStream, user)
	if err != nil {
		return Reply{}, err
	}
	killsBefore := memoryKills()
	command := &process{make(chan syscall.WaitStatus, 1), make(chan time.Duration, 1)}
	p.mu.Lock()
	pid, err := spawn(r, user, std.theirs)
	if err == nil && !r.Detach {
		p.running[pid] = command
		_ = stream.Send(Reply{PID: pid}) // If the tool is gone, so is the container in a moment.
	}
	p.mu.Unlock()
	finish := std.connect(stream)
	defer finish()
	if err != nil || r.Detach {
		return Reply{}, err
	}

	status := command.wait(pid)
	if r.EndAll {
		endAll()
	}
	reply := Reply{ExitCode: status.ExitStatus()}
	if status.Signaled() {
		reply.ExitCode, reply.Signal = 128+int(status.Signal()), int(status.Signal())
	}
	reply.OutOfMemory = reply.ExitCode != 0 && memoryKills() != killsBefore
	return reply, nil
}

func (c *process) wait(group int) syscall.WaitStatus {
	select {
	case status := <-c.ended:
		return status
	case grace := <-c.stop:
		// A launcher dies of SIGTERM at once, before its program has saved anything. The group may be empty already.
		_ = syscall.Kill(-group, syscall.SIGTERM)
		awaitEnd(-group, grace)
		_ = errors.Join(syscall.Kill(-group, syscall.SIGKILL), syscall.Kill(group, syscall.SIGKILL))
		return <-c.ended
	}
}

func endAll() {
	_ = syscall.Kill(-1, syscall.SIGKILL) // There may be none.
	awaitEnd(-1, time.Second)
}

// awaitEnd returns when a signal to target would reach no process, or after limit.
func awaitEnd(target int, limit time.Duration) {
	for deadline := time.Now().Add(limit); syscall.Kill(target, 0) == nil && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

// memoryKills says how many processes the kernel has killed at the container's limit, under either kind of cgroup.
func memoryKills() string {
	for _, file := range []string{"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"} {
		text, _ := os.ReadFile(file)
		if _, after, found := strings.Cut(string(text), "\noom_kill "); found {
			count, _, _ := strings.Cut(after, "\n")
			return count
		}
	}
	return ""
}

// hasMemoryLimit looks under either kind of cgroup. Without a limit, one says "max" and the other a huge number.
func hasMemoryLimit() bool {
	for _, file := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(file)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit < 1<<60 {
			return true
		}
	}
	return false
}

// pipes are a command's standard streams.
type pipes struct {
	theirs []*os.File
	ours   []*os.File // the input, then the outputs
}

func newPipes(oneOutput bool, user account) (*pipes, error) {
	p := &pipes{}
	for i := range 3 {
		if i == 2 && oneOutput {
			p.theirs = append(p.theirs, p.theirs[1])
			break
		}
		ours, theirs, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		if i == 0 {
			ours, theirs = theirs, ours
		}
		_ = theirs.Chown(int(user.Uid), int(user.Gid)) // only so that it can open /dev/stdout
		p.ours, p.theirs = append(p.ours, ours), append(p.theirs, theirs)
	}
	return p, nil
}

// connect copies between the pipes and the stream. The function that it returns sends what has been written so far.
func (p *pipes) connect(stream *Stream) (finish func()) {
	for _, f := range p.theirs {
		f.Close()
	}
	go func() {
		_, _ = io.Copy(p.ours[0], stream) // A command need not read it all.
		p.ours[0].Close()
		_, _ = io.Copy(io.Discard, stream)
	}()
	var sending sync.WaitGroup
	for i, pipe := range p.ours[1:] {
		sending.Add(1)
		go func() {
			defer pipe.Close()
			to := output{stream, i == 1}
			_, _ = io.Copy(to, pipe) // It ends at the deadline, if a service still holds the pipe.
			_, _ = io.CopyN(to, pipe, unread(pipe))
			sending.Done()
			_, _ = io.Copy(io.Discard, pipe) // The service would die of a closed pipe.
		}()
	}
	return func() {
		for _, pipe := range p.ours[1:] {
			_ = pipe.SetReadDeadline(time.Now()) // It may be closed already.
		}
		sending.Wait()
	}
}

// unread lifts a pipe's deadline, and returns how many bytes it holds.
func unread(pipe *os.File) (n int64) {
	_ = pipe.SetReadDeadline(time.Time{})
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			held, _ := unix.IoctlGetUint32(int(fd), unix.TIOCINQ)
			n = int64(held)
		})
	}
	return n
}
