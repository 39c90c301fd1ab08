package runtimetest

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// ModelFile writes the model to tiny.gguf in a new folder, and returns its path.
func ModelFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tiny.gguf")
	if err := os.WriteFile(path, Model(), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// LlamaServer returns the path of llama.cpp's server.
func LlamaServer(t *testing.T) string {
	t.Helper()
	agenttest.RequireIsolation(t)
	return clitest.Require(t, filepath.Join(agenttest.ToolsDir(), "llama.cpp", "bin", "llama-server"))
}

// Ollama is a real server with the model under two names: "tiny", and "tiny-tools", which claims to call tools.
type Ollama struct {
	Program, URL string
	// Home holds the models.
	Home string
}

// StartOllama runs Ollama with that context window until the test ends.
func StartOllama(t *testing.T, window int) Ollama {
	t.Helper()
	agenttest.RequireIsolation(t)
	port, err := sandbox.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	o := Ollama{
		Program: clitest.Require(t, filepath.Join(agenttest.ToolsDir(), "ollama", "bin", "ollama")),
		URL:     fmt.Sprint("http://127.0.0.1:", port), Home: t.TempDir(),
	}
	env := []string{
		"HOME=" + o.Home, "OLLAMA_HOST=" + o.URL, "OLLAMA_NO_CLOUD=1", fmt.Sprint("OLLAMA_CONTEXT_LENGTH=", window),
	}
	serve(t, sandbox.Spec{Dir: o.Home, Env: env, Network: sandbox.OpenNetwork}, o.URL, o.Program, "serve")

	const conversation = "{{ range .Messages }}{{ .Role }}: {{ .Content }}\n{{ end }}"
	model := ModelFile(t)
	for name, template := range map[string]string{"tiny": conversation, "tiny-tools": "{{ .Tools }}" + conversation} {
		recipe := fmt.Sprintf("FROM %s\nPARAMETER num_thread 1\nPARAMETER num_predict 4\nTEMPLATE \"\"\"%s\"\"\"\n",
			model, template)
		path := filepath.Join(o.Home, "Modelfile")
		if err := os.WriteFile(path, []byte(recipe), 0o644); err != nil {
			t.Fatal(err)
		}
		create := exec.Command(o.Program, "create", name, "-f", path)
		create.Env = env
		if output, err := create.CombinedOutput(); err != nil {
			t.Fatalf("ollama create: %v\n%s", err, output)
		}
	}
	return o
}

// serve runs a server until the test ends, and returns once it answers at url.
func serve(t *testing.T, spec sandbox.Spec, url string, args ...string) {
	t.Helper()
	var log sandbox.Tail
	command := sandbox.Command{Args: args, Stdout: &log, Stderr: &log}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = sandbox.Run(ctx, host.Unconfined(), spec, command) // an early end is reported below
	}()
	t.Cleanup(func() { stop(); <-ended })
	for {
		if response, err := http.Get(url); err == nil {
			response.Body.Close()
			return
		}
		select {
		case <-ended:
			t.Fatalf("%s ended:\n%s", args[0], &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
