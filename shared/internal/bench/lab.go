//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// lab is one suite's scratch folder and table of results.
type lab struct {
	dir     string
	console *output.Console
	header  []string
	rows    [][]string
	missed  int
}

// path returns a place in the scratch folder.
func (l *lab) path(elements ...string) string {
	return filepath.Join(l.dir, filepath.Join(elements...))
}

// build compiles the program in a folder of the checkout, as go install would.
func (l *lab) build(folder string, flags ...string) (string, error) {
	binary := l.path("bin", strings.Join(flags, ""), filepath.Base(folder))
	build := exec.Command("go", append(append([]string{"build", "-o", binary}, flags...), "./"+folder)...)
	build.Dir = clitest.Root()
	if log, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", folder, err, log)
	}
	return binary, nil
}

// empty returns a run of an empty Go program.
func (l *lab) empty() (command, error) {
	binary, err := l.build("shared/internal/bench/empty")
	return command{args: []string{binary}, env: l.env()}, err
}

// env returns an environment with a scratch HOME and nothing of the user's but PATH.
func (l *lab) env(extra ...string) []string {
	return append(append(clitest.GitEnv(), "PATH="+os.Getenv("PATH"), "HOME="+l.path("home")), extra...)
}

// write puts a file in the scratch folder.
func (l *lab) write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(l.path(name)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(l.path(name), []byte(content), 0o666)
}
