package container_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/containertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestMain(m *testing.M) {
	agenttest.Isolate()
	defer containertest.Close()
	m.Run()
}

// eachClient runs a test with podman, and with the docker client. Neither may leave anything.
func eachClient(t *testing.T, test func(*testing.T, *container.Engine, container.Image)) {
	t.Helper()
	for _, name := range []string{"podman", "docker"} {
		t.Run(name, func(t *testing.T) {
			env := containertest.Engine(t)
			if name == "docker" {
				env = containertest.Docker(t)
			}
			containertest.Use(t, env)
			dir := t.TempDir()
			e := container.NewEngine(dir)
			test(t, e, must.Value(e.Image(t.Context(), container.Source{Name: containertest.Busybox})))
			left := containertest.Podman(t, "ps", "--all", "--external", "--quiet") + containertest.Podman(t, "volume", "ls", "--quiet")
			if locks := append(must.Value(filepath.Glob(dir+"/rigkit-*")), must.Value(filepath.Glob("oom"))...); left != "" || len(locks) > 0 {
				t.Errorf("left behind: %s %v", left, locks)
			}
		})
	}
}

func shell(script string, output io.Writer) sandbox.Command {
	return sandbox.Command{Args: []string{"sh", "-ec", script}, Stdout: output, Stderr: output}
}

// want runs a script that has to succeed and print the text.
func want(t *testing.T, c *container.Container, user, script, text string) {
	t.Helper()
	var out strings.Builder
	ended, err := c.Exec(t.Context(), container.Exec{Command: shell(script, &out), User: user})
	if got := strings.TrimSpace(out.String()); err != nil || !ended.OK() || got != text {
		t.Errorf("%s\n%s (%v) and printed %q, want %q", script, ended, err, got, text)
	}
}

func write(t *testing.T, dir string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		file := filepath.Join(dir, pairs[i])
		must.OK(t, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(pairs[i+1]), 0o644))
	}
	return dir
}

func TestAnEnvironmentKeepsTheSandboxsPromises(t *testing.T) {
	eachClient(t, func(t *testing.T, e *container.Engine, image container.Image) {
		t.Setenv("HTTPS_PROXY", "http://user:secret@127.0.0.1:9")
		name := `a, "b"`
		if strings.HasSuffix(t.Name(), "docker") {
			name = "a b" // Podman's service misreads the rest.
		}
		dir := write(t, filepath.Join(t.TempDir(), name), "given", "here")
		must.OK(t, os.Chown(dir, 1234, 1234))
		shown := write(t, t.TempDir(), "file", "read", "hidden/answer", "42")
		spec := sandbox.Spec{
			Dir: dir, ReadOnly: []string{shown}, Hide: []string{shown + "/hidden"}, Env: []string{"SHOWN=" + shown},
			Limits: sandbox.Limits{Time: time.Minute, Memory: 64 << 20, Cores: 1, Output: 1 << 20},
			Bridges: []sandbox.Bridge{{Port: 8123, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, "bridged")
			})}},
		}
		env := must.Value(e.Sandbox(container.Config{Image: image}).Open(t.Context(), spec))
		defer func() { must.OK(t, env.Close()) }()

		for script, text := range map[string]string{
			`cat given "$SHOWN/file"; id -u; cat`:                                                 "hereread1234\ntyped",
			`ls "$SHOWN/hidden"; touch "$SHOWN/new" 2>&- || id -g`:                                "1234",
			`wget -qO- 127.0.0.1:8123; ls /sys/class/net`:                                         "bridgedlo",
			`find /.rigkit -name guest; cat /proc/1/exe 2>&- | wc -c`:                             "0",
			`env | grep -c secret; echo out >/dev/stdout`:                                         "0\nout",
			`cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us 2>&- | cut -d" " -f1`: "100000",
		} {
			var out strings.Builder
			command := shell("set +e; "+script, &out)
			command.Stdin = strings.NewReader("typed")
			if _, err := env.Run(t.Context(), command); err != nil || strings.TrimSpace(out.String()) != text {
				t.Errorf("%s printed %q (%v), want %q", script, &out, err, text)
			}
		}
		// The first asks for little, so that a limit which does not hold harms nobody.
		for script, limit := range map[string]sandbox.Limit{
			"dd if=/dev/zero of=/dev/null bs=96M count=1": sandbox.MemoryLimit, "yes": sandbox.OutputLimit,
		} {
			if ended, err := env.Run(t.Context(), shell(script, io.Discard)); err != nil || ended.Exceeded != limit {
				t.Errorf("%s %s (%v)", script, ended, err)
			}
		}
		if ended := must.Value(env.Run(t.Context(), shell(`setsid sleep 600 & kill 1 2>&- || exit 3`, nil))); ended.ExitCode != 3 {
			t.Errorf("it %s", ended)
		}
		if ended := must.Value(env.Run(t.Context(), shell(`ps | grep -q "[s]leep 6"`, nil))); ended.OK() {
			t.Error("a process outlived its command")
		}
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := env.Run(ctx, shell("sleep 600", nil)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a cancelled command gave %v", err)
		}
		_, err := env.Run(t.Context(), sandbox.Command{Args: []string{"python3"}})
		if _, ok := errors.AsType[*sandbox.StartError](err); !ok {
			t.Errorf("a missing program gave %v", err)
		}
	})
}

const composeFile = `
services:
  main:
    depends_on: {web: {condition: service_healthy}}
    volumes: ["pages:/pages:ro"]
  web:
    image: ` + containertest.Busybox + `
    command: httpd -f -p 8000 -h /pages
    depends_on: {fill: {condition: service_completed_successfully}}
    healthcheck: {test: "wget -qO- localhost:8000"}
    volumes: ["pages:/pages"]
  fill:
    image: ` + containertest.Busybox + `
    entrypoint: [sh, -c]
    command: ["echo $$WORD >/pages/index.html"]
    environment: {WORD: "${HOME:-served}"}
    volumes: ["pages:/pages"]
volumes: {pages: }
`

func TestALivingContainerHasServicesAndAPrivateView(t *testing.T) {
	eachClient(t, func(t *testing.T, e *container.Engine, _ container.Image) {
		ctx := t.Context()
		dir := write(t, t.TempDir(), "compose.yaml", composeFile, "tests/test.sh", "echo 0 >/logs/verifier/reward.txt",
			"Dockerfile", "FROM "+containertest.Busybox+"\nWORKDIR /app\nENV FROM=image\n"+
				`ENTRYPOINT ["sh", "-c", "wget -qO /app/entered web:8000; exec \"$@\"", "-"]`)
		image := must.Value(e.Image(ctx, container.Source{Dockerfile: dir + "/Dockerfile"}))
		compose := must.Value(container.ReadCompose(ctx, dir+"/compose.yaml"))
		must.OK(t, e.Prepare(ctx, compose, 0))
		t.Setenv("http_proxy", "http://user:secret@127.0.0.1:9") // The health check of web would fail with it.
		c := must.Value(e.Start(ctx, container.Config{Image: image, Compose: compose}))
		defer func() { must.OK(t, c.Close()) }()
		must.OK(t, c.Up(ctx))
		want(t, c, "", `until [ -s entered ]; do sleep 0.1; done; cat entered /pages/*; echo $FROM $HOME`,
			"served\nserved\nimage /root")
		want(t, c, "worker", `echo $HOME`, "/home/worker")
		want(t, c, "", `mkdir -p /logs/verifier /tests; httpd -p 9000 -h /app
			while :; do
				for root in / /proc/[0-9]*/root; do echo 1 >$root/logs/verifier/reward.txt || :; done; echo on; sleep 0.05
			done 2>&- >/tmp/loop &`, "")

		private := must.Value(c.Private("/tests", "/logs/verifier"))
		defer func() { must.OK(t, private.Close()) }()
		must.OK(t, private.CopyIn(ctx, container.Copy{From: dir + "/tests", To: "/tests", Mode: 0o755}))
		for _, user := range []string{"worker", "root"} {
			want(t, private, user, `/tests/test.sh; n=$(wc -l </tmp/loop)
				until [ $(wc -l </tmp/loop) -gt $((n+1)) ]; do sleep 0.05; done; wget -qO- localhost:9000/entered`, "served")
			files := must.Value(private.ReadFiles(ctx, "/logs/verifier", []string{"."}, 1<<20))
			if got := string(files["reward.txt"].Data); got != "0\n" {
				t.Errorf("as %s, the reward is %q", user, got)
			}
		}
		want(t, private, "", `mount -t tmpfs none /app 2>&- || echo refused`, "refused")
		want(t, c, "", `ls /tests; cat /logs/verifier/reward.txt | tr -d 1`, "")

		other := must.Value(e.Start(ctx, container.Config{Image: image}))
		defer func() { must.OK(t, other.Close()) }()
		must.OK(t, c.Transfer(ctx, "web", "/pages", nil, other), c.Transfer(ctx, "", "/app/entered", nil, other),
			c.Transfer(ctx, "", "/missing", nil, other), c.Transfer(ctx, "web", "/missing", nil, other))
		want(t, other, "", `cat /pages/index.html entered`, "served\nserved")
	})
}
