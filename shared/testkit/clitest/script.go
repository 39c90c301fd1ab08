package clitest

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Scripts returns the parameters for running the testscript stories in dir with
// the given tools on PATH, an empty HOME outside $WORK, and three more commands:
//
//	exits STATUS PROGRAM ARG...   run a program and demand this exit status
//	json [PATH [VALUE]]           stdout is one JSON object, which holds VALUE at PATH
//	require PROGRAM...            skip without these programs, or fail in CI
//
// A PATH reads like runs.0.state, and runs.# is that list's length. A VALUE is
// a bare string or compact JSON. "jsonenv NAME PATH" puts a value in a variable.
func Scripts(t *testing.T, dir string, tools ...string) testscript.Params {
	t.Helper()
	path := os.Getenv("PATH")
	for _, tool := range tools {
		path = filepath.Dir(Binary(t, tool)) + string(filepath.ListSeparator) + path
	}
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		UpdateScripts:       updating(),
		Setup: func(env *testscript.Env) error {
			tb := env.T().(testing.TB)
			env.Values[testKey{}] = tb
			env.Setenv("PATH", path)
			env.Setenv("HOME", tb.TempDir())
			env.Vars = append(env.Vars, GitEnv()...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"json":    checkJSON,
			"jsonenv": jsonEnv,
			"require": require,
		},
	}
}

// GitEnv returns the variables with which git commits whatever the machine's settings.
func GitEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}

type testKey struct{}

func require(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		Require(ts.Value(testKey{}).(testing.TB), program)
	}
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status := exitcode.Done
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	document := stdoutJSON(ts)
	if len(args) == 0 {
		return
	}
	got, found := lookup(document, args[0])
	if holds := found && (len(args) == 1 || got == args[1]); holds == negated {
		ts.Fatalf("%s is %q (present: %t)", args[0], got, found)
	}
}

func jsonEnv(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: jsonenv NAME PATH")
	}
	value, found := lookup(stdoutJSON(ts), args[1])
	if !found {
		ts.Fatalf("stdout has no %s", args[1])
	}
	ts.Setenv(args[0], value)
}

func stdoutJSON(ts *testscript.TestScript) any {
	var document map[string]any
	if err := json.Unmarshal([]byte(ts.ReadFile("stdout")), &document); err != nil {
		ts.Fatalf("stdout is not one JSON object: %v", err)
	}
	return document
}

func lookup(value any, path string) (text string, found bool) {
	for step := range strings.SplitSeq(path, ".") {
		if value, found = descend(value, step); !found {
			return "", false
		}
	}
	if text, ok := value.(string); ok {
		return text, true
	}
	data, err := json.Marshal(value)
	return string(data), err == nil
}

func descend(value any, step string) (child any, found bool) {
	switch parent := value.(type) {
	case map[string]any:
		child, found = parent[step]
	case []any:
		if step == "#" {
			return len(parent), true
		}
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(parent) {
			return parent[i], true
		}
	}
	return child, found
}
