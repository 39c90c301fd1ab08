package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// probeScript prints what is wrong with its confinement. $1 is a file that it
// was not given, $2 a read-only one, and $3 this process's network namespace.
const probeScript = `
: >written || echo "cannot write to its own folder"
(read -r _ <"$1") 2>/dev/null && echo "can read a file that it was not given"
(: >>"$2") 2>/dev/null && echo "can write to a read-only file"
[ -n "$3" ] && [ "$(readlink /proc/self/ns/net)" = "$3" ] && echo "shares the machine's network"
exit 0`

// probe runs a program that tries what the sandbox must prevent.
func (m *machine) probe(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "rigkit-probe-")
	if err != nil {
		return err
	}
	defer workspace.Discard(dir)
	own, secret, readOnly := filepath.Join(dir, "own"), filepath.Join(dir, "secret"), filepath.Join(dir, "read-only")
	err = errors.Join(os.Mkdir(own, 0o700), os.WriteFile(secret, []byte("secret\n"), 0o600),
		os.WriteFile(readOnly, nil, 0o600))
	if err != nil {
		return err
	}
	network, _ := os.Readlink("/proc/self/ns/net") // Only Linux has one.

	var findings sandbox.Tail
	spec := sandbox.Spec{Dir: own, ReadOnly: []string{readOnly}, Limits: sandbox.Limits{Time: time.Minute}}
	result, err := sandbox.Run(ctx, m, spec, sandbox.Command{
		Args:   []string{"/bin/sh", "-c", probeScript, "probe", secret, readOnly, network},
		Stdout: &findings,
	})
	switch {
	case err != nil:
		return err
	case !result.OK():
		return fmt.Errorf("the probe %s", result)
	case findings.String() != "":
		return fmt.Errorf("a confined program %s", &findings)
	}
	return nil
}

func (m *machine) unavailable(cause error) error {
	hint := "use Linux (WSL 2 will do) or macOS"
	switch {
	case m.kind == bubblewrap && m.launcher == "":
		hint = `install bubblewrap ("sudo apt-get install bubblewrap" or "sudo dnf install bubblewrap")`
	case m.kind == bubblewrap:
		hint = "allow unprivileged user namespaces (on Ubuntu, " +
			`"sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"; in Docker, "--privileged")`
	case m.kind == seatbelt:
		hint = "run outside any other sandbox, since sandbox-exec cannot be nested"
	}
	return ErrUnavailable.New("no working sandbox: %w", cause).
		WithHint("%s, or pass --no-sandbox to give the agent all your own access", hint)
}
