//go:build unix

package host

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host/internal/supervisor"
)

// execute runs the command under a supervisor, which kills everything when the
// job's lifeline closes. That happens however this process ends, whereas killing
// bwrap would race with its start-up.
func (m *machine) execute(ctx context.Context, l *launch) (sandbox.Result, error) {
	var serving sync.WaitGroup
	defer serving.Wait()
	bridging, closeBridges := context.WithCancel(context.WithoutCancel(ctx))
	defer closeBridges()
	inside := l.Bridges
	if m.kind != bubblewrap || l.Network == sandbox.OpenNetwork {
		inside = nil
		if err := openOnHost(bridging, l.Bridges, &serving); err != nil {
			return sandbox.Result{}, err
		}
	}

	var std streams
	defer std.finish()
	if err := std.open(l.command); err != nil {
		return sandbox.Result{}, err
	}
	line, farEnd, err := socketPair()
	if err != nil {
		return sandbox.Result{}, err
	}
	defer line.Close() //nolint:errcheck // Nothing is left to send.
	p, err := m.assign(l, append(std.theirs, farEnd)...)
	farEnd.Close()
	std.handOver()
	if err != nil {
		return sandbox.Result{}, fmt.Errorf("the sandbox did not start: %w", err)
	}

	job := m.job(l, inside)
	job.Cores = busyCores.take(l.Limits.Cores)
	defer busyCores.release(job.Cores)
	// Talking to the supervisor fails only once it is gone, and then its report tells.
	_, _ = line.Write(job.Encode())
	defer context.AfterFunc(ctx, func() {
		_, _ = line.Write([]byte{0})
		time.AfterFunc(l.Limits.Grace, func() { _ = line.CloseWrite() })
	})()
	for _, b := range inside {
		ln := receiveListener(line)
		if ln == nil {
			break // Reading on would eat into the report.
		}
		serving.Go(func() { b.Serve(bridging, ln) })
	}
	sent, _ := io.ReadAll(line)
	return m.conclude(l, p, supervisor.LastReport(string(sent)))
}

func (m *machine) job(l *launch, bridges []sandbox.Bridge) supervisor.Job {
	// Environ keeps the last value of each name.
	job := supervisor.Job{
		Command: l.command.Args, Dir: l.Dir, Env: (&exec.Cmd{Env: l.environ}).Environ(), Memory: l.Limits.Memory,
		Overlay: l.Overlay != nil,
	}
	if m.kind == seatbelt {
		job.Command = slices.Concat(m.seatbeltArgs(l), l.command.Args)
	}
	for _, b := range bridges {
		job.Ports = append(job.Ports, b.Port)
	}
	return job
}

// receiveListener returns the socket of the job's next port, or nil if the
// supervisor has failed, which its report explains.
func receiveListener(line *net.UnixConn) net.Listener {
	rights := make([]byte, syscall.CmsgSpace(4))
	_, n, _, _, _ := line.ReadMsgUnix(make([]byte, 1), rights)
	fds := supervisor.Descriptors(rights[:max(n, 0)])
	if len(fds) != 1 {
		return nil
	}
	socket := os.NewFile(uintptr(fds[0]), "bridge")
	defer socket.Close()
	ln, _ := net.FileListener(socket)
	return ln
}

// conclude releases the supervisor and reads its last report.
func (m *machine) conclude(l *launch, p *supervisorProcess, report supervisor.Report) (sandbox.Result, error) {
	var exit error
	switch {
	case report.Outcome <= supervisor.Lost || l.Overlay != nil: // An overlay's folders serve one mount at a time.
		exit = p.dismiss()
	case m.kind == bubblewrap:
		// The run's processes are gone. What is left is for the kernel to take its namespaces down.
		_ = p.jobs.Close() // Nothing is left to send.
	default:
		m.idle.put(p)
	}

	result := sandbox.Result{ExitCode: report.ExitCode, Signal: report.Signal}
	switch report.Outcome {
	case supervisor.Silent:
		return result, fmt.Errorf("the sandbox did not start: %w", exit)
	case supervisor.Lost:
		if m.kind != bubblewrap && report.Group > 1 {
			_ = syscall.Kill(-report.Group, syscall.SIGKILL) // The group may be empty already.
		}
	case supervisor.CannotStart:
		return result, &sandbox.StartError{Program: l.command.Args[0], Reason: report.Reason}
	case supervisor.OutOfMemory:
		result.Exceeded = sandbox.MemoryLimit
	case supervisor.TooManyProcesses:
		result.Exceeded = sandbox.ProcessLimit
	case supervisor.Ended:
	}
	return result, nil
}
