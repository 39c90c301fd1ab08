//go:build linux || darwin

package host_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func confined(t testing.TB, hide ...string) sandbox.Sandbox {
	t.Helper()
	if runtime.GOOS == "linux" {
		clitest.Require(t, "bwrap")
	}
	box, err := host.New(t.Context(), hide...)
	must.OK(t, err)
	return box
}

// shell runs a script, with "in " as its input, and returns its combined output.
func shell(t *testing.T, box sandbox.Sandbox, spec sandbox.Spec, script string) (string, sandbox.Result) {
	t.Helper()
	var out strings.Builder
	command := sandbox.Command{
		Args: []string{"sh", "-c", script}, Stdin: strings.NewReader("in "), Stdout: &out, Stderr: &out,
	}
	if spec.Dir == "" {
		spec.Dir = t.TempDir()
	}
	result, err := sandbox.Run(t.Context(), box, spec, command)
	must.OK(t, err)
	return strings.TrimSpace(out.String()), result
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must.OK(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)))
}

func TestInstalledToolchainsWork(t *testing.T) {
	for tool, script := range map[string]string{
		"go": "go list errors", "python3": "python3 -c 'import ssl, json'", "node": "node -e 1", "git": "git init -q",
	} {
		clitest.Require(t, tool)
		if out, result := shell(t, confined(t), sandbox.Spec{Tools: []string{tool}}, script); !result.OK() {
			t.Errorf("%s %s: %s", script, result, out)
		}
	}
}

func TestNetworks(t *testing.T) {
	clitest.Require(t, "bash")
	serve := func(network, address string) net.Addr {
		ln, err := net.Listen(network, address)
		must.OK(t, err)
		server := &http.Server{
			Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, network) }),
		}
		go server.Serve(ln) //nolint:errcheck // It ends with the test.
		t.Cleanup(func() { must.OK(t, server.Close()) })
		return ln.Addr()
	}
	outer, socket := serve("tcp", "127.0.0.1:0").(*net.TCPAddr).Port, serve("unix", filepath.Join(t.TempDir(), "s")).
		String()
	port, err := sandbox.FreePort()
	must.OK(t, err)
	bridges := []sandbox.Bridge{{Port: port, Network: "unix", Address: socket}}
	script := fmt.Sprintf(
		`for p in %d %d; do bash -c "exec 3<>/dev/tcp/127.0.0.1/$p; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -n1 <&3" 2>/dev/null; done`, outer, port)

	for _, test := range []struct {
		box  sandbox.Sandbox
		spec sandbox.Spec
		want string
	}{
		{confined(t), sandbox.Spec{}, ""},
		{confined(t), sandbox.Spec{Bridges: bridges}, "unix"},
		{confined(t), sandbox.Spec{Network: sandbox.OpenNetwork}, "tcp"},
		{confined(t), sandbox.Spec{Network: sandbox.OpenNetwork, Bridges: bridges}, "tcpunix"},
		{host.Unconfined(), sandbox.Spec{Bridges: bridges}, "tcpunix"},
	} {
		if out, _ := shell(t, test.box, test.spec, script); out != test.want {
			t.Errorf("%s with %+v reached %q, want %q", test.box.Name(), test.spec, out, test.want)
		}
	}
}

func TestHomebrewsProgramsReadOpenSSLsSettingsButNoKeys(t *testing.T) {
	brew := t.TempDir()
	for path, text := range map[string]string{
		"Cellar/node/22/bin/brewed": "#!/bin/sh\ncd " + brew +
			"/etc/openssl@3; cat openssl.cnf cert.pem private/key ../my.cnf 2>/dev/null",
		"etc/openssl@3/openssl.cnf":    "settings ",
		"etc/ca-certificates/cert.pem": "authorities",
		"etc/openssl@3/private/key":    "secret", "etc/my.cnf": "secret",
	} {
		write(t, filepath.Join(brew, path), text)
	}
	must.OK(t, os.Symlink("../ca-certificates/cert.pem", brew+"/etc/openssl@3/cert.pem"))
	spec := sandbox.Spec{Env: []string{"PATH=" + brew + "/Cellar/node/22/bin:/usr/bin:/bin"}, Tools: []string{"brewed"}}
	if out, _ := shell(t, confined(t), spec, "brewed"); out != "settings authorities" {
		t.Errorf("got %q", out)
	}
}

func TestARunCanMakeATerminal(t *testing.T) {
	clitest.Require(t, "python3")
	const script = `python3 -c 'import os; ours, theirs = os.openpty(); os.write(theirs, b"hello"); print(os.read(ours, 5).decode())'`
	if out, _ := shell(t, confined(t), sandbox.Spec{Tools: []string{"python3"}}, script); out != "hello" {
		t.Errorf("got %q", out)
	}
}
