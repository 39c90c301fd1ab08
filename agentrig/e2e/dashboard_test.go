package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/shared/testkit/browsertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

const hostileTitle = "<script>alert(1)</script> \x1b[2J breaks the login page"

// fakeGitHub serves the real gh over a socket, and returns the variables that lead it there.
func fakeGitHub(t *testing.T) []string {
	config, err := os.MkdirTemp("", "gh") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(config) })
	listener, err := net.Listen("unix", filepath.Join(config, "socket"))
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(answerQuery)}}
	server.Start()
	t.Cleanup(server.Close)
	if err := evaldir.Create(config, "config.yml",
		[]byte("version: 1\nhttp_unix_socket: "+listener.Addr().String())); err != nil {
		t.Fatal(err)
	}
	return []string{"GH_CONFIG_DIR=" + config, "GH_TOKEN=dummy", "GH_REPO=acme/shop"}
}

func answerQuery(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	query, nodes := string(body), ""
	title, _ := json.Marshal(hostileTitle)
	switch isPull := strings.Contains(query, "type:pr") || strings.Contains(query, "is:pr"); {
	case !isPull && strings.Contains(query, "agentrig-ready"):
		nodes = fmt.Sprintf(`{"number": 7, "title": %s, "url": "javascript:alert(1)", "assignees": {"nodes": []}},
			{"number": 9, "title": "Retry failed payments", "url": "https://github.com/acme/shop/issues/9", "assignees": {"nodes": []}}`, title)
	case isPull && strings.Contains(query, "agentrig-in-review"):
		nodes = `{"number": 8, "title": "Cache the price list", "url": "https://github.com/acme/shop/pull/8", "assignees": {"nodes": [{"login": "build-bot"}]}}`
	}
	fmt.Fprintf(w, `{"data": {"repository": {"hasIssuesEnabled": true}, "search": {"nodes": [%s]}}}`, nodes)
}

// saveHistory stores six runs, in which the harness pulls ahead of the baseline.
func saveHistory(t *testing.T, root string) {
	for day, passes := range [][2]int{{3, 3}, {4, 2}, {4, 3}, {6, 3}, {7, 2}, {8, 2}} {
		for arm, variant := range []results.Name{results.Harness, results.Baseline} {
			for trial := range 8 {
				r := results.Record{
					Type: "run", Scenario: "add-discount", Variant: variant, Run: results.Name(fmt.Sprint(day)),
					Tokens: new(int64(41000 - 2500*arm)),
				}
				r.Judge, r.Pass, r.Aggregate = "gpt-5.5", trial < passes[arm], new(0.4)
				if r.Pass {
					r.Aggregate = new(1.0)
				}
				if _, err := r.Save(root, time.Date(2026, 3, 1+day, 9, trial, 0, 0, time.UTC)); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

func TestDashboardPage(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "gh")
	root := filepath.Join(t.TempDir(), "shop")
	if err := errors.Join(os.Mkdir(root, 0o755),
		evaldir.Create(root, "AGENTS.md", []byte("Run `make check` on `src/cart.go`.\n"))); err != nil {
		t.Fatal(err)
	}
	env := append(fakeGitHub(t), "HOME="+t.TempDir(), "PATH="+os.Getenv("PATH"))
	agentrig := func(args ...string) string {
		cmd := exec.Command(clitest.Binary(t, "agentrig"), append(args, root)...)
		cmd.Env = env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return string(out)
	}
	agentrig("init", "--skip-agent")
	saveHistory(t, root)
	if text := agentrig("dashboard"); !strings.Contains(text, "queued (agentrig-ready): 2") ||
		strings.Contains(text, "\x1b") {
		t.Errorf("the terminal shows:\n%s", text)
	}
	agentrig("dashboard", "--html")

	browser := browsertest.Start(t)
	browser.Open(filepath.Join(root, ".agentrig/dashboard/dashboard.html"))
	browser.Check("dashboard")
	for selector, want := range map[string]string{
		"#scores": "100%", "#findings": "src/cart.go does not exist", "#verdict": "helps", "#roster": "reviewer",
		"#loads": "Claude Code",
		"#tasks": "<script>alert(1)</script>", "#tasks .card:nth-child(3)": "PR #8 Cache the price list @build-bot",
	} {
		if got := browser.Text(selector); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", selector, want, got)
		}
	}
	if points, unsafe := browser.Count(".plot circle"), browser.Count(`a[href^="javascript"]`); points != 12 ||
		unsafe != 0 {
		t.Errorf("%d points and %d unsafe links", points, unsafe)
	}
}
