package testrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// A Shell runs commands in a fresh copy of the task, and logs their output.
type Shell struct {
	Box  sandbox.Sandbox
	Spec sandbox.Spec
	Dir  string // holds the copy and the other folders
	Log  Log
}

// Run runs a command. Its output goes to the log, apart from what stdout, if set, takes.
func (t *Shell) Run(ctx context.Context, command []string, stdout io.Writer) (sandbox.Result, error) {
	if stdout == nil {
		stdout = &t.Log
	}
	result, err := sandbox.Run(ctx, t.Box, t.Spec, sandbox.Command{Args: command, Stdout: stdout, Stderr: &t.Log})
	// A program of the repository is the diff's to break.
	if failure, ok := errors.AsType[*sandbox.StartError](err); ok && strings.HasPrefix(command[0], "./") {
		fmt.Fprintln(&t.Log, failure)
		return sandbox.Result{ExitCode: 127}, nil
	}
	return result, err
}

// OutDir returns a new folder, outside the copy, for commands to report in.
func (t *Shell) OutDir() (string, error) {
	dir, err := os.MkdirTemp(t.Dir, "out-")
	t.Spec.Writable = append(t.Spec.Writable, dir)
	return dir, err
}
