package clitest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// Shell is the folder and the environment in which a test's user types commands.
type Shell struct {
	Dir  string
	Home string
	Env  []string // of two values for one name, the later counts
}

// NewShell returns an empty folder and an empty home, with only the given
// tools and the system's programs on PATH.
func NewShell(t *testing.T, tools ...string) *Shell {
	t.Helper()
	path := "/usr/bin:/bin"
	for _, tool := range tools {
		path = filepath.Dir(Binary(t, tool)) + ":" + path
	}
	home := t.TempDir()
	return &Shell{Dir: t.TempDir(), Home: home, Env: append(GitEnv(), "HOME="+home, "PATH="+path)}
}

// Result is what a script printed, and how it ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Try runs script with sh, which stops at the first command that fails.
func (s *Shell) Try(t *testing.T, script string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	process := exec.Command(Require(t, "sh"), "-ec", script)
	process.Dir, process.Env, process.Stdout, process.Stderr = s.Dir, s.Env, &stdout, &stderr
	err := process.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), process.ProcessState.ExitCode()}
}

// Run is [Shell.Try] for a script that has to succeed, and returns its stdout.
func (s *Shell) Run(t *testing.T, script string) string {
	t.Helper()
	result := s.Try(t, script)
	if result.Status != 0 {
		t.Fatalf("exit status %d from:\n%s\n%s%s", result.Status, script, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// carryOn runs script, and keeps the folder and the environment that it ends with.
// It returns stdout and stderr together, as a terminal shows them.
func (s *Shell) carryOn(t *testing.T, script string) string {
	t.Helper()
	saved := filepath.Join(t.TempDir(), "state")
	printed := s.Run(t, "exec 2>&1\n"+script+"\n{ pwd; env -0; } > "+shellquote.Join(saved))
	dir, env, _ := strings.Cut(readPage(t, saved), "\n")
	s.Dir, s.Env = dir, strings.Split(strings.TrimSuffix(env, "\x00"), "\x00")
	return printed
}

// Write makes a file and its folders. The path starts from Dir, or with ~/ from Home.
func (s *Shell) Write(t *testing.T, path, text string) {
	t.Helper()
	base := s.Dir
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		base, path = s.Home, rest
	}
	path = filepath.Join(base, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}
