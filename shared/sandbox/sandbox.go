// Package sandbox runs untrusted programs so that they see only what they are
// given and leave no process behind.
//
// Linux uses bubblewrap and macOS uses sandbox-exec. A path means the same
// inside a sandbox as outside it.
package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Kind names the mechanism that confines a run.
type Kind string

// The kinds of sandbox.
const (
	Bubblewrap Kind = "bubblewrap"
	Seatbelt   Kind = "sandbox-exec"
	None       Kind = "none"
)

// A Sandbox starts confined programs. It is safe for concurrent use.
type Sandbox struct {
	kind     Kind
	launcher string   // bwrap or sandbox-exec
	hidden   []string // folders that stay invisible even below a visible one
	idle     idleSupervisors
	installs sync.Map // installKey -> func() (install, error)
}

// New returns this system's sandbox, after a probe has shown that it confines.
// The user's home and the hide folders stay invisible wherever they lie, except
// for the parts that a Spec asks for.
func New(ctx context.Context, hide ...string) (*Sandbox, error) {
	s := &Sandbox{}
	if home, err := os.UserHomeDir(); err == nil {
		s.hidden = append(s.hidden, fspath.Real(home))
	}
	for _, dir := range hide {
		s.hidden = append(s.hidden, fspath.Real(dir))
	}

	var err error
	switch runtime.GOOS {
	case "linux":
		s.kind = Bubblewrap
		s.launcher, err = exec.LookPath("bwrap")
	case "darwin":
		s.kind = Seatbelt
		s.launcher, err = exec.LookPath("sandbox-exec")
	default:
		err = fmt.Errorf("there is none for %s", runtime.GOOS)
	}
	if err == nil {
		err = s.probe(ctx)
	}
	switch {
	case err == nil:
		return s, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	default:
		return nil, s.unavailable(err)
	}
}

// Unconfined returns a Sandbox that restricts neither files nor the network.
// It still gives each run a clean environment, applies its limits and ends all
// its processes.
func Unconfined() *Sandbox {
	return &Sandbox{kind: None}
}

// Kind reports how runs are confined.
func (s *Sandbox) Kind() Kind { return s.kind }
