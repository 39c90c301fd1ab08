// Package host runs commands on this machine: under bubblewrap on Linux, under sandbox-exec on macOS, or unconfined.
//
// A path means the same inside an environment as outside it, and a command's processes all end with it.
package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// kind names the mechanism that confines a run. Records store these names.
type kind string

const (
	bubblewrap kind = "bubblewrap"
	seatbelt   kind = "sandbox-exec"
	unconfined kind = "none"
)

// machine is this machine as a sandbox.
type machine struct {
	kind     kind
	launcher string   // bwrap or sandbox-exec
	hidden   []string // folders that stay invisible even below a visible one
	idle     idleSupervisors
	installs sync.Map // installKey -> func() (install, error)
}

// New returns this system's sandbox, after a probe has shown that it confines.
// The user's home and the hide folders stay invisible wherever they lie, except
// for the parts that a Spec asks for.
func New(ctx context.Context, hide ...string) (sandbox.Sandbox, error) {
	m := &machine{}
	if home, err := os.UserHomeDir(); err == nil {
		m.hidden = append(m.hidden, fspath.Real(home))
	}
	for _, dir := range hide {
		m.hidden = append(m.hidden, fspath.Real(dir))
	}

	var err error
	switch runtime.GOOS {
	case "linux":
		m.kind = bubblewrap
		m.launcher, err = exec.LookPath("bwrap")
	case "darwin":
		m.kind = seatbelt
		m.launcher, err = exec.LookPath("sandbox-exec")
	default:
		err = fmt.Errorf("there is none for %s", runtime.GOOS)
	}
	if err == nil {
		err = m.probe(ctx)
	}
	switch {
	case err == nil:
		return m, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	default:
		return nil, m.unavailable(err)
	}
}

// Unconfined returns a sandbox that restricts neither files nor the network.
// It still gives each run a clean environment, applies its limits and ends all
// its processes.
func Unconfined() sandbox.Sandbox {
	return &machine{kind: unconfined}
}

func (m *machine) Name() string { return string(m.kind) }

func (m *machine) Isolation() sandbox.Isolation {
	confined := m.kind != unconfined
	mounts := m.kind == bubblewrap
	return sandbox.Isolation{Files: confined, Network: confined, Parents: mounts, Overlay: mounts}
}
