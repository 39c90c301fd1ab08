// Package containertest gives tests a Podman of their own, with base images made of this machine's programs.
// It needs the namespaces of agenttest.Isolate, so nothing in a container can reach a network.
package containertest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// settings suit a machine that is itself a container: no systemd, hybrid cgroups, and low hard limits.
const settings = `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=2048:2048"]
log_driver = "k8s-file"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
events_logfile_path = "DIR/events"
lock_type = "file"
tmp_dir = "DIR/tmp"
image_copy_tmp_dir = "DIR"
[network]
network_config_dir = "DIR/networks"
`

const storage = `[storage]
driver = "overlay"
graphroot = "DIR/images"
runroot = "DIR/run"
`

// registries has Podman refuse every pull itself.
const registries = `[[registry]]
location = "docker.io"
blocked = true
`

var shared struct {
	sync.Mutex
	dir string
	env []string
}

// Engine returns the NAME=value pairs that lead to the Podman which all the tests of a package
// share. It has the images Busybox and Debian. Their TestMain must call Close.
func Engine(tb testing.TB) []string {
	tb.Helper()
	clitest.Slow(tb, "it starts containers")
	agenttest.RequireIsolation(tb)
	for _, program := range []string{"podman", "runc", "busybox"} {
		clitest.Require(tb, program)
	}
	if os.Getuid() != 0 {
		tb.Skip("a private Podman needs a range of user ids, which only root can map")
	}
	return must.Value(Start())
}

// Start is Engine outside a test. The caller must be root.
func Start() (_ []string, err error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.env == nil {
		if shared.dir, err = os.MkdirTemp("", "podman"); err == nil { // short, since sockets lie in it
			shared.env, err = setUp(shared.dir)
		}
	}
	return slices.Clip(shared.env), err
}

// setUp makes a Podman in dir, and returns the variables that lead to it.
func setUp(dir string) ([]string, error) {
	env := []string{"RIGKIT_CONTAINER_ENGINE=podman"}
	for name, text := range map[string]string{
		"CONTAINERS_CONF": settings, "CONTAINERS_STORAGE_CONF": storage, "CONTAINERS_REGISTRIES_CONF": registries,
	} {
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, []byte(strings.ReplaceAll(text, "DIR", dir)), 0o600); err != nil {
			return nil, err
		}
		env = append(env, name+"="+file)
	}
	return env, importImages(env)
}

// Use points this process at the engine for the rest of a test.
func Use(tb testing.TB, env []string) {
	tb.Helper()
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		tb.Setenv(name, value)
	}
}

// Docker is Engine for the docker client, which talks to that same Podman.
func Docker(t *testing.T) []string {
	t.Helper()
	env, client := Engine(t), clitest.Require(t, "docker")
	dir := must.Value(os.MkdirTemp(shared.dir, "api")) //nolint:usetesting // A socket's path must be short.
	socket := filepath.Join(dir, "socket")
	ended := make(chan error, 1)
	go func() {
		// The sandbox ends it with this process, however that ends.
		_, err := sandbox.Run(t.Context(), host.Unconfined(), sandbox.Spec{Dir: dir, Env: env},
			sandbox.Command{Args: []string{"podman", "system", "service", "--time=0", "unix://" + socket}})
		ended <- err
	}()
	t.Cleanup(func() { <-ended })
	for deadline := time.Now().Add(time.Minute); !fspath.Exists(socket); time.Sleep(20 * time.Millisecond) {
		if len(ended) > 0 || time.Now().After(deadline) {
			t.Fatal("Podman's service did not start")
		}
	}
	// Podman's service has no BuildKit.
	return append(env, "RIGKIT_CONTAINER_ENGINE="+client, "DOCKER_HOST=unix://"+socket, "DOCKER_CONFIG="+dir,
		"DOCKER_BUILDKIT=0")
}

// Podman runs the shared Podman, and returns what it prints.
func Podman(tb testing.TB, args ...string) string {
	tb.Helper()
	out, err := podman(Engine(tb), args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("podman %v: %s", args, exit.Stderr)
	}
	must.OK(tb, err)
	return strings.TrimSpace(string(out))
}

func podman(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command("podman", args...)
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

// Close removes the shared Podman, if there is one.
func Close() {
	if shared.env != nil {
		// Each fails if there is nothing for it to do.
		_ = podman(shared.env, "rm", "--all", "--force", "--time=0").Run()
		_ = exec.Command("umount", filepath.Join(shared.dir, "images", "overlay")).Run()
		workspace.Discard(shared.dir)
	}
}
