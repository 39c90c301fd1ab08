package main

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

	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == serveMCPFlag {
		serveMCP(os.Args[2])
		return
	}
	agenttest.Isolate()
	os.Exit(m.Run())
}

// TestStories runs the scripts, which have more commands:
//
//	append FILE LINE...     add lines to a file, making it if need be
//	pad FILE BYTES          add a line of that length
//	replace FILE OLD NEW    change text that has to be there; \n stands for a line break
//	asbase FILE...          take the files as they are for the templates that they were installed from
//	snapshot, unchanged     nothing in the working directory changes between the two
func TestStories(t *testing.T) {
	t.Parallel()
	params := clitest.Scripts(t, "testdata/scripts", "agentrig")
	digest := func(ts *testscript.TestScript) string {
		digest, err := manifest.Tree(os.DirFS(ts.MkAbs(".")), nil)
		ts.Check(err)
		return digest
	}
	params.Cmds["snapshot"] = func(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("SNAPSHOT", digest(ts)) }
	params.Cmds["unchanged"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		if digest(ts) != ts.Getenv("SNAPSHOT") {
			ts.Fatalf("files have changed since the snapshot")
		}
	}
	params.Cmds["append"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(appendTo(ts.MkAbs(args[0]), strings.Join(args[1:], "\n")+"\n"))
	}
	params.Cmds["pad"] = func(ts *testscript.TestScript, _ bool, args []string) {
		size, err := strconv.Atoi(args[1])
		ts.Check(err)
		ts.Check(appendTo(ts.MkAbs(args[0]), strings.Repeat("x", size)+"\n"))
	}
	params.Cmds["replace"] = func(ts *testscript.TestScript, _ bool, args []string) {
		unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace
		text, old := ts.ReadFile(args[0]), unescape(args[1])
		if !strings.Contains(text, old) {
			ts.Fatalf("%s lacks %q:\n%s", args[0], old, text)
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, unescape(args[2]))), 0o666))
	}
	params.Cmds["asbase"] = func(ts *testscript.TestScript, _ bool, args []string) {
		files := map[string]string{}
		for _, name := range args {
			files[name] = ts.ReadFile(name)
		}
		data, err := json.Marshal(map[string]any{"version": 1, "files": files})
		ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(".agentrig/base.json"), data, 0o666)))
	}
	testscript.Run(t, params)
}

func appendTo(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	before, _ := os.ReadFile(path)
	return os.WriteFile(path, append(before, text...), 0o666)
}

// newRepo returns a git repository with the given files.
func newRepo(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := appendTo(filepath.Join(dir, name), text); err != nil {
			t.Fatal(err)
		}
	}
	if log, err := exec.Command(clitest.Require(t, "git"), "init", "-q", dir).CombinedOutput(); err != nil {
		t.Fatalf("git init: %v\n%s", err, log)
	}
	return dir
}

func agentrig(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(clitest.Binary(t, "agentrig"), args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+t.TempDir()) // explain reads personal files
	return cmd
}

func mustRun(t *testing.T, dir string, args ...string) string {
	t.Helper()
	log, err := agentrig(t, dir, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("agentrig %s: %v\n%s", strings.Join(args, " "), err, log)
	}
	return string(log)
}
