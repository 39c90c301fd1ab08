package testrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// A Shell runs commands in a fresh copy of the task, and logs their output.
type Shell struct {
	Box  sandbox.Sandbox
	Spec sandbox.Spec
	Dir  string // holds the copy and the other folders
	Log  Log

	builds []toolchain.Step // yet to run, each in an absolute folder
}

// BuildFirst has the steps run on the copy in root before the next command.
func (t *Shell) BuildFirst(root string, steps []toolchain.Step) {
	for _, step := range steps {
		t.builds = append(t.builds, toolchain.Step{In: filepath.Join(root, step.Dir()), Run: step.Run})
	}
}

// build only logs a step that fails. A compiler may reject the hidden tests and still write what they need, so
// the tests decide.
func (t *Shell) build(ctx context.Context) error {
	steps := t.builds
	t.builds = nil
	for _, step := range steps {
		// The diff may have put a link in the folder's place, so the sandbox must not be the one to enter it.
		script := []string{"sh", "-c", `cd "$0" && ` + "{\n" + step.Run + "\n}", step.In}
		ended, err := t.Run(ctx, script, nil)
		if err != nil {
			return err
		}
		if !ended.OK() {
			fmt.Fprintf(&t.Log, "[the build step %q %s]\n", step.Run, ended)
		}
	}
	return nil
}

// Run runs a command. Its output goes to the log, apart from what stdout, if set, takes.
func (t *Shell) Run(ctx context.Context, command []string, stdout io.Writer) (sandbox.Result, error) {
	if err := t.build(ctx); err != nil {
		return sandbox.Result{}, err
	}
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
