// Package git asks the user's git about a repository. It starts git the same way for every tool:
// on the repository that it is given, without prompts, and with messages in English.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// redirections point git at another repository. They are set inside a hook.
var redirections = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}

// New returns a git command for the repository that holds dir. It follows the
// user's settings, except that it starts no monitor program that they name.
func New(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(redirections, name)
	})
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C")
	return cmd
}

// Output runs a git command. Its error holds what git complained of.
func Output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return out, fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// Run is [Output] for a command that is run only for its effect.
func Run(cmd *exec.Cmd) error {
	_, err := Output(cmd)
	return err
}

// Text is [Output] without the white space around it.
func Text(cmd *exec.Cmd) (string, error) {
	out, err := Output(cmd)
	return string(bytes.TrimSpace(out)), err
}

// Records is [Output] for a command that was given -z, split at each NUL.
func Records(cmd *exec.Cmd) ([]string, error) {
	out, err := Output(cmd)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}
