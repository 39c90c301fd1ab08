// Package e2e tests akbench through its real binary: as stories in testdata,
// and in Go where a real agent client and a scripted model take part.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/containertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

func TestMain(m *testing.M) {
	agenttest.Isolate()
	defer pgtest.CloseShared()
	defer containertest.Close()
	m.Run()
}

func TestStories(t *testing.T) {
	params := clitest.Scripts(t, "testdata", "akbench")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars, lastingCache())
		return setup(env)
	}
	testscript.Run(t, params)
}

// lastingCache spares each test compiling Go's standard library.
func lastingCache() string {
	return "AKBENCH_CACHE_DIR=" + filepath.Join(clitest.Root(), ".cache", "akbench")
}

// bench is a project in a temporary folder.
type bench struct {
	t   *testing.T
	dir string
	// env is akbench's whole environment. For a real client, use the model's Env.
	env []string
}

// newBench runs "akbench init" with the given flags in an empty folder.
func newBench(t *testing.T, initFlags ...string) *bench {
	t.Helper()
	b := &bench{t: t, dir: t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}}
	b.run(0, append([]string{"init"}, initFlags...)...)
	return b
}

// write adds the files of a txtar archive to the project.
func (b *bench) write(archive string) {
	b.t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(b.dir, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Data, 0o666)); err != nil {
			b.t.Fatal(err)
		}
	}
}

// command returns a call of akbench in the project, not yet started.
func (b *bench) command(args ...string) *exec.Cmd {
	cmd := exec.Command(clitest.Binary(b.t, "akbench"), args...)
	cmd.Dir, cmd.Env = b.dir, append([]string{lastingCache()}, b.env...)
	return cmd
}

// run calls akbench, demands an exit status, and returns stdout.
func (b *bench) run(status int, args ...string) string {
	b.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := b.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		b.t.Fatalf("akbench %q: %v, want status %d\n%s%s", args, err, status, &stdout, &stderr)
	}
	return stdout.String()
}

// json is run with --json, and decodes the document into result.
func (b *bench) json(result any, status int, args ...string) {
	b.t.Helper()
	stdout := b.run(status, append(args, "--json")...)
	if err := json.Unmarshal([]byte(stdout), result); err != nil {
		b.t.Fatalf("akbench %q: %v\n%s", args, err, stdout)
	}
}
