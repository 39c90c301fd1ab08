package driver

import (
	"context"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// ErrBroken is a program that starts, but cannot tell its version.
const ErrBroken exitcode.Kind = "agent_broken"

// Version proves that the client starts in box, and returns its version.
// It spends no tokens, and asks the program only once. A Command has no version.
func (c *Client) Version(ctx context.Context, box sandbox.Sandbox) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.version != "" || c.npmPackage == "" {
		return c.version, nil
	}
	if err := c.Missing(box); err != nil {
		return "", err
	}
	var spec sandbox.Spec
	if d, ok := c.driver.(copilot); ok {
		if err := d.unpack(&spec); err != nil {
			return "", err
		}
	}
	var err error
	c.version, err = DetectVersion(ctx, box, spec, c.Program, "--version")
	return c.version, err
}

var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)+([-+][\w.-]*\w)?`) })

// DetectVersion runs a command in an empty folder and returns the version number
// that it prints, or else its first line.
func DetectVersion(ctx context.Context, box sandbox.Sandbox, spec sandbox.Spec, args ...string) (string, error) {
	dir, err := os.MkdirTemp("", "rigkit-version-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover in the temporary folder harms nothing
	var stdout, stderr sandbox.Tail
	spec.Dir, spec.Limits.Time = dir, 2*time.Minute
	ended, err := sandbox.Run(ctx, box, spec, sandbox.Command{Args: args, Stdout: &stdout, Stderr: &stderr})
	if err != nil {
		return "", err
	}
	if !ended.OK() {
		command := strings.Join(args, " ")
		return "", ErrBroken.New("%q %s: %s", command, ended, lastLines(stderr.String())).
			WithHint("check that %q works, and reinstall the agent if it does not", command)
	}
	printed := strings.TrimSpace(stdout.String() + "\n" + stderr.String())
	if number := versionNumber().FindString(printed); number != "" {
		return number, nil
	}
	first, _, _ := strings.Cut(printed, "\n")
	return first, nil
}
