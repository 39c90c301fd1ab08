package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// scriptedUsage returns the tokens of that many replies of the scripted model.
func scriptedUsage(replies int64) *transcript.Usage {
	return &transcript.Usage{
		Input: replies * agenttest.InputTokens, CacheRead: replies * agenttest.CachedTokens,
		Output: replies * agenttest.OutputTokens,
	}
}

func (b *bench) artifact(run record.Run, name string) string {
	b.t.Helper()
	return b.read("data/artifacts/runs/"+run.UID, name)
}

// listenElsewhere starts a server on a loopback address that a sandbox reaches only through its proxy.
func listenElsewhere(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()
	agenttest.RequireIsolation(t)
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	t.Cleanup(server.Close)
	return server
}

// asVendor moves the model behind HTTPS on another host, where a real vendor is.
func (b *bench) asVendor(model *agenttest.Server) {
	t := b.t
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	authority := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	leaf := &x509.Certificate{
		SerialNumber: big.NewInt(2), NotAfter: authority.NotAfter, IPAddresses: []net.IP{{127, 0, 0, 2}},
	}
	authority.Subject.CommonName, leaf.Subject.CommonName = "test authority", "vendor"
	authority.NotBefore, leaf.NotBefore = time.Now().Add(-time.Hour), time.Now().Add(-time.Hour)
	sign := func(certificate *x509.Certificate) []byte {
		der, err := x509.CreateCertificate(rand.Reader, certificate, authority, key.Public(), key)
		if err != nil {
			t.Fatal(err)
		}
		return der
	}
	trusted := filepath.Join(t.TempDir(), "authority.pem")
	if err := os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sign(authority)}),
		0o644); err != nil {
		t.Fatal(err)
	}

	target, _ := url.Parse(model.URL)
	vendor := listenElsewhere(t, httputil.NewSingleHostReverseProxy(target))
	vendor.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{sign(leaf)}, PrivateKey: key}}}
	vendor.StartTLS()
	for i := range b.env {
		b.env[i] = strings.ReplaceAll(b.env[i], model.URL, vendor.URL)
	}
	b.env = append(b.env, "SSL_CERT_FILE="+trusted, "NODE_EXTRA_CA_CERTS="+trusted)
}

func TestEachClientSolvesATaskInTheSandbox(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		clitest.Require(t, "bwrap")
		const task, file = "invoice-split-001", "money/allocate.go"
		b := newBench(t)
		model := b.useModel(agenttest.Steps(
			agenttest.Shell("rm "+file+"; go version; env | grep -c USERS_OWN"),
			agenttest.Write(file, b.read("datasets/_sources/invoice", file)),
			agenttest.Say("Fixed with the key "+agenttest.Key),
		))
		b.asVendor(model)
		b.env = append(b.env, "USERS_OWN_TOKEN=not-for-agents")
		args := []string{"run", "single", task, "--agent", string(client), "--store"}
		if client == agenttest.Gemini {
			args = append(args, "--model", "gemini-2.5-pro")
		}
		var run record.Run
		b.json(&run, 0, args...)

		seen := run.Observations
		if diff := cmp.Diff(scriptedUsage(3), seen.TokenUsage); diff != "" {
			t.Errorf("tokens (-want +got):\n%s", diff)
		}
		if run.AgentVersion != client.Version() || seen.ObservedModel != model.First(t).Model ||
			*seen.ToolCallCount != 2 {
			t.Errorf("version %q, observations %+v", run.AgentVersion, seen)
		}
		if run.Sandbox != "bubblewrap" || run.Network != record.NetworkHosts || len(run.RefusedHosts) > 0 {
			t.Errorf("sandbox %s, network %s, refused %v", run.Sandbox, run.Network, run.RefusedHosts)
		}
		steps, err := transcript.ReadATIF(strings.NewReader(b.artifact(run, record.TrajectoryFile)))
		if err != nil || len(steps) != 6 {
			t.Fatalf("trajectory %v, %v", steps, err)
		}
		if shell := steps[2].Text; !strings.Contains(shell, "go version go") || !strings.Contains(shell, "\n0") {
			t.Errorf("it lacks Go, or has the user's variable: %q", shell)
		}
		if strings.Contains(steps[5].Text, agenttest.Key) {
			t.Errorf("the key was stored: %q", steps[5].Text)
		}
	})
}

func TestDirectModeReachesOnlyItsHosts(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	clitest.Require(t, "curl")
	published := listenElsewhere(t,
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "solved") }))
	published.Start()
	host := published.Listener.Addr().String()
	b := newBench(t, "--no-examples")
	b.write(tinyTasks("", "a"))

	for _, test := range []struct {
		keys, curl string
		network    record.Network
		refused    []string
		status     int
	}{
		{network: record.NetworkNone, refused: []string{host}, status: 1},
		{curl: "--noproxy,'*',", network: record.NetworkNone, status: 1},
		{keys: "hosts: ['" + host + "']", network: record.NetworkHosts},
		{keys: "network: open", network: record.NetworkOpen},
	} {
		b.write(fmt.Sprintf(`-- descriptors/agents/fetch.yaml --
{id: fetch, version: "1", agent: {adapter: command, command: [curl, %s -sfo, answer, %q], %s}}`, test.curl,
			published.URL, test.keys))
		var run record.Run
		b.json(&run, test.status, "run", "single", "a", "--agent", "fetch")
		if run.Network != test.network || run.Manifest.Environment.Network != test.network ||
			!cmp.Equal(run.RefusedHosts, test.refused) {
			t.Errorf("%+v: network %s, refused %v", test, run.Network, run.RefusedHosts)
		}
	}
}

func TestServiceAgent(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	for outcome, want := range map[string]record.State{
		`{"status":"completed","token_usage":{"input_tokens":140,"cached_input_tokens":40,"output_tokens":20}}`: record.Completed,
		`{"status":"failed"}`: record.Failed,
		`{"status":"odd"}`:    record.InfrastructureError,
		`<html>`:              record.InfrastructureError,
		"":                    record.Timeout,
	} {
		var polls, cancels atomic.Int32
		service := http.NewServeMux()
		service.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"version":"7"}`)
		})
		service.HandleFunc("POST /tasks", func(w http.ResponseWriter, r *http.Request) {
			var job struct{ Workspace string }
			if json.NewDecoder(r.Body).Decode(&job) == nil && r.Header.Get("Authorization") == "Bearer service-key" {
				w.WriteHeader(http.StatusCreated)
				fmt.Fprintf(w, `{"session_id":"s1","error":"%v"}`,
					os.WriteFile(filepath.Join(job.Workspace, "answer"), []byte("solved"), 0o644))
			}
		})
		service.HandleFunc("GET /sessions/s1", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"state":%q}`,
				map[bool]string{true: "running", false: "completed"}[polls.Add(1) == 1 || outcome == ""])
		})
		service.HandleFunc("GET /sessions/s1/result", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, outcome)
		})
		service.HandleFunc("POST /sessions/s1/cancel", func(http.ResponseWriter, *http.Request) { cancels.Add(1) })
		server := httptest.NewServer(service)
		t.Cleanup(server.Close)

		b := newBench(t, "--no-examples")
		b.write(tinyTasks("", "a"))
		b.env = append(b.env, "KEY=service-key")
		status, timeout := map[bool]int{false: 1}[want == record.Completed], map[bool]string{
			true: "2", false: "300",
		}[want == record.Timeout]
		var run record.Run
		b.json(&run, status, "run", "single", "a", "-a", "http", "--param", "base_url="+server.URL, "--param",
			"api_key_env=KEY", "--timeout", timeout)
		if run.State != want || run.Sandbox != record.NoSandbox || run.AgentVersion != "7" || run.SessionID != "s1" {
			t.Errorf("%s: %+v", outcome, run)
		}
		if want == record.Completed && !cmp.Equal(run.Observations.TokenUsage, scriptedUsage(1)) ||
			want == record.Timeout && cancels.Load() != 1 {
			t.Errorf("%s: tokens %+v, %d cancellations", outcome, run.Observations.TokenUsage, cancels.Load())
		}
	}
}
