package host

import (
	"context"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// ErrUnavailable is New's error on a machine that has no working sandbox.
const ErrUnavailable exitcode.Kind = "sandbox_unavailable"

// Missing returns a sandbox that fails with New's error as soon as it is used. It is for a
// machine without one, whose work may all turn out to run in containers.
func Missing(err error) sandbox.Sandbox { return missing{err} }

// Unavailable returns the error that box fails with if it comes from Missing, or else nil.
func Unavailable(box sandbox.Sandbox) error {
	m, _ := box.(missing)
	return m.err
}

type missing struct{ err error }

func (missing) Name() string { return "unavailable" }

// Isolation holds, since nothing runs.
func (missing) Isolation() sandbox.Isolation { return sandbox.Isolation{Files: true, Network: true} }

func (missing) LookPath(name string) (string, error) { return Unconfined().LookPath(name) }

func (m missing) Open(context.Context, sandbox.Spec) (sandbox.Environment, error) { return nil, m.err }
