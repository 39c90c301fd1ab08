//go:build unix

// Sample runs a command and appends what it cost to a file: a line of label,
// wall time, CPU time and peak bytes. It exits as the command did.
//
// It is a program of its own, and a small one, because a child's peak memory
// starts from its parent's.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

var (
	to     = flag.String("to", "", "the `file` to append to")
	label  = flag.String("label", "", "the name of the sample")
	rounds = flag.Int("rounds", 1, "how often to run the command")
	beside = flag.String("beside", "", "a `program` to run in turn with it, whose label gains a + in front")
	until  = flag.String("until", "", "a shell `command` at whose end the command gets SIGTERM")
)

func main() {
	flag.Parse()
	samples, err := os.OpenFile(*to, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	status := 0
	for i := 0; i < *rounds && err == nil; i++ {
		if *beside != "" {
			_, err = sample(samples, "+"+*label, *beside)
		}
		if err == nil {
			_, _ = os.Stdin.Seek(0, io.SeekStart) // only a file can be read again
			status, err = sample(samples, *label, flag.Args()...)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sample:", err)
		status = 125
	}
	os.Exit(status)
}

func sample(samples io.Writer, label string, args ...string) (status int, err error) {
	process := exec.Command(args[0], args[1:]...)
	process.Stdin, process.Stdout, process.Stderr = os.Stdin, os.Stdout, os.Stderr
	start := time.Now()
	if err := process.Start(); err != nil {
		return 0, err
	}
	if *until != "" {
		err = exec.Command("sh", "-c", *until).Run()
		_ = process.Process.Signal(syscall.SIGTERM) // if it has ended already, its status tells why
	}
	_ = process.Wait() // the status is passed on
	wall, state := time.Since(start), process.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	if err == nil {
		_, err = fmt.Fprintf(samples, "%q %d %d %d\n", label, wall, state.UserTime()+state.SystemTime(), peak)
	}
	return state.ExitCode(), err
}
