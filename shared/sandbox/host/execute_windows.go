package host

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"golang.org/x/sys/windows"
)

// Windows needs no supervisor.
type idleSupervisors struct{}

// execute runs the command in a job object, whose processes Windows kills when
// its handle closes, and that happens however this process ends.
func (*machine) execute(ctx context.Context, l *launch) (sandbox.Result, error) {
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, closeBridges := context.WithCancel(ctx)
	defer closeBridges()
	if err := openOnHost(ctx, l.Bridges, &serving); err != nil {
		return sandbox.Result{}, err
	}
	job, err := newJob()
	if err != nil {
		return sandbox.Result{}, err
	}
	defer windows.CloseHandle(job) //nolint:errcheck // The handle is known to be valid.

	name := l.command.Args[0]
	if p, ok := findProgram(name, strings.Join(slices.Concat(l.Path, l.view.path), string(filepath.ListSeparator))); ok {
		name = p.path
	}
	cmd := exec.CommandContext(ctx, name, l.command.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = l.Dir, l.environ, l.Limits.Grace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.command.Stdin, l.command.Stdout, l.command.Stderr
	if err := cmd.Start(); err != nil {
		return sandbox.Result{}, &sandbox.StartError{Program: l.command.Args[0], Reason: err.Error()}
	}
	var assignErr error
	handleErr := cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	_ = cmd.Wait() // ProcessState tells how it ended.
	return sandbox.Result{ExitCode: cmd.ProcessState.ExitCode()}, errors.Join(handleErr, assignErr)
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}
