// Package sandbox describes what an untrusted program may reach, and the environments that hold it to that.
// Package host provides them on this machine.
package sandbox

import (
	"context"
	"errors"
	"io"
)

// A Sandbox makes environments. It is safe for concurrent use.
type Sandbox interface {
	// Name is for messages, records and cache keys. Decide by Isolation instead.
	Name() string
	Isolation() Isolation
	// LookPath returns the file that a command would execute for name. The error is a *StartError.
	LookPath(name string) (string, error)
	// Open makes the environment that spec describes. The caller closes it.
	Open(ctx context.Context, spec Spec) (Environment, error)
}

// Isolation says which parts of a Spec a sandbox enforces.
type Isolation struct {
	// Files is true if commands see only the files that they are given.
	Files bool
	// Network is true if NoNetwork leaves commands only their bridges.
	Network bool
	// Parents is true if the folders above a given one look empty. Otherwise
	// a tool that searches upward may find a go.work or a pytest.ini there.
	Parents bool
	// Overlay is true if Spec.Overlay is heeded. Only trying shows whether the system and the folders allow one.
	Overlay bool
}

// An Environment runs commands one after another. Each finds the writable folders as the last one left them.
type Environment interface {
	// Path returns where commands find a path of this machine that lies in one of the Spec's folders.
	Path(outside string) string
	// Run returns when the command has ended. One that fails or exceeds a limit is a Result, not an error.
	// The error is a *StartError if the program cannot be executed, and ctx.Err() if ctx ended the command.
	Run(ctx context.Context, command Command) (Result, error)
	// Close leaves no process of the environment, and no file outside its writable folders.
	Close() error
}

// A Command is one program to run. Paths in it are those inside the environment.
type Command struct {
	// Args is the program and its arguments. No shell reads them.
	Args []string
	// Env holds NAME=value pairs, added to those of the Spec.
	Env []string
	// A nil Stdin is empty, and output without a writer is dropped.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs one command in an environment of its own, and returns once all its processes are gone.
func Run(ctx context.Context, box Sandbox, spec Spec, command Command) (Result, error) {
	env, err := box.Open(ctx, spec)
	if err != nil {
		return Result{}, err
	}
	result, err := env.Run(ctx, command)
	if closeErr := env.Close(); closeErr != nil {
		err = errors.Join(err, closeErr)
	}
	return result, err
}
