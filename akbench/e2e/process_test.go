package e2e

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// process is an akbench that runs in the background.
type process struct {
	*exec.Cmd
	log    string
	exited chan struct{}
}

func (b *bench) start(args ...string) *process {
	b.t.Helper()
	log, err := os.CreateTemp(b.t.TempDir(), "log")
	if err != nil {
		b.t.Fatal(err)
	}
	defer log.Close()
	p := &process{b.command(args...), log.Name(), make(chan struct{})}
	p.Stdout, p.Stderr = log, log
	if err := p.Start(); err != nil {
		b.t.Fatal(err)
	}
	go func() {
		_ = p.Wait() // the status is read where it matters
		close(p.exited)
	}()
	b.t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended
	<-p.exited
}

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) output() string {
	data, _ := os.ReadFile(p.log)
	return string(data)
}

func (p *process) wantExit(t *testing.T, status int, saying string) {
	t.Helper()
	await(t, "the process to end", p.ended)
	if got := p.ProcessState.ExitCode(); got != status || !strings.Contains(p.output(), saying) {
		t.Fatalf("got status %d, want %d and %q:\n%s", got, status, saying, p.output())
	}
}

// await fails a test whose condition does not come about in a time that even a crowded machine can keep.
func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(4 * time.Minute)
	for pause := time.Millisecond; !condition(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
		time.Sleep(pause)
	}
}

func (p *process) signal(t *testing.T, signal syscall.Signal) {
	t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		<-p.exited
		t.Fatalf("%v: %v\n%s", err, p.ProcessState, p.output())
	}
}

func (p *process) awaitSaying(t *testing.T, text string) {
	t.Helper()
	await(t, text, func() bool { return strings.Contains(p.output(), text) || p.ended() })
	if !strings.Contains(p.output(), text) {
		t.Fatalf("it ended without saying %q:\n%s", text, p.output())
	}
}
