package agenttest

import (
	"context"
	_ "embed"
	"encoding/json"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tailscale/hujson"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// Client is a real agent's command-line client, named as our tools name it.
type Client string

// The clients, whose versions package.json pins.
const (
	Claude   Client = "claude-code"
	Codex    Client = "codex"
	Copilot  Client = "copilot"
	Gemini   Client = "gemini"
	OpenCode Client = "opencode"
)

// Clients returns all five.
func Clients() []Client { return []Client{Claude, Codex, Copilot, Gemini, OpenCode} }

// Each runs test for each client, as parallel subtests. Three of them take seconds to start, so unless the tests are
// [clitest.Exhaustive], the test's name picks one of those.
func Each(t *testing.T, test func(*testing.T, Client)) {
	clients := Clients()
	if !clitest.Exhaustive() {
		clients = []Client{Claude, Codex, []Client{Copilot, Gemini, OpenCode}[crc32.ChecksumIEEE([]byte(t.Name()))%3]}
	}
	for _, c := range clients {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			c.Require(t)
			test(t, c)
		})
	}
}

// Path returns the client's program.
func (c Client) Path() string {
	return filepath.Join(clientsDir(), strings.TrimSuffix(string(c), "-code"))
}

//go:embed package.json
var pinned []byte

// Version returns the version that the client is pinned to.
func (c Client) Version() string {
	var manifest struct{ Dependencies map[string]string }
	_ = json.Unmarshal(pinned, &manifest) // npm has read it too
	for name, version := range manifest.Dependencies {
		if strings.Contains(name, string(c)) {
			return version
		}
	}
	return ""
}

// Require skips the test unless the client can run. In CI it fails instead.
func (c Client) Require(tb testing.TB) {
	tb.Helper()
	clitest.Slow(tb, "it starts "+string(c))
	RequireIsolation(tb)
	if !fspath.Exists(c.Path()) {
		clitest.Missing(tb, c.Path()+" is missing: scripts/test installs it")
	}
	if c == OpenCode {
		clitest.Require(tb, "rg")
	}
}

// RequireIsolation skips the test outside the namespace. In CI it fails instead.
func RequireIsolation(tb testing.TB) {
	tb.Helper()
	if !isolated() {
		clitest.Missing(tb, errNotIsolated.Error())
	}
}

// Env is Environ for a test, which it skips outside the namespace.
func (s *Server) Env(tb testing.TB, home string) []string {
	tb.Helper()
	env, err := s.Environ(home)
	if err != nil {
		clitest.Missing(tb, err.Error())
	}
	return env
}

// Session is one headless prompt to a client, with every tool approved.
type Session struct {
	Dir    string // the working directory; a new one if empty
	Home   string // a new one if empty; Run leaves its settings as it found them
	Prompt string
	// Continue adds the prompt to the latest conversation in Home and Dir.
	Continue bool
	// Fork adds it to a copy of that conversation instead. Only Claude and OpenCode can, without its id.
	Fork bool
	// Untrusted leaves the folder and its hooks untrusted, as they are until a user approves them.
	Untrusted bool
	Args      []string // further arguments
	Path      []string // directories to put first on PATH
	Env       []string // further variables, which win
}

// Output is what a client printed, and how it ended.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// runLimit only keeps a stuck client from hanging the tests.
const runLimit = 4 * time.Minute

// Run runs the client against model, with nothing from this process's environment.
func (c Client) Run(tb testing.TB, model *Server, s Session) Output {
	tb.Helper()
	c.Require(tb)
	if s.Dir == "" {
		s.Dir = tb.TempDir()
	}
	if s.Home == "" {
		s.Home = tb.TempDir()
	}
	if c == Gemini {
		defer selectGeminiKey(tb, s.Home)()
	}
	args, env := c.invocation(model, s)
	path := strings.Join(append(slices.Clone(s.Path), searchPath()), string(os.PathListSeparator))

	ctx, cancel := context.WithTimeout(tb.Context(), runLimit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, c.Path(), args...)
	cmd.Dir = s.Dir
	cmd.Env = slices.Concat(model.Env(tb, s.Home),
		[]string{"PATH=" + path, "PWD=" + s.Dir, "TMPDIR=" + tb.TempDir()}, env, s.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.Prompt), &stdout, &stderr
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		tb.Fatalf("run %s: %v\n%s\n%s", c, err, &stdout, &stderr)
	}
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// invocation returns the arguments and variables of a headless run that reads
// its prompt from stdin and calls nobody but the model.
func (c Client) invocation(model *Server, s Session) (args, env []string) {
	var trust, resume []string
	switch c {
	case Claude:
		args = []string{"-p", "--output-format", "stream-json", "--verbose", "--dangerously-skip-permissions"}
		env = []string{"IS_SANDBOX=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
		resume = []string{"--continue"}
	case Codex:
		args = []string{
			"exec", "--json", "--skip-git-repo-check", "--disable", "plugins",
			"-c", "analytics.enabled=false", "-c", "model_provider=scripted",
			"-c", `model_providers.scripted={name="scripted",env_key="OPENAI_API_KEY",base_url="` + model.URL + `/v1"}`,
		}
		trust = []string{"--dangerously-bypass-approvals-and-sandbox", "--trust", "--dangerously-bypass-hook-trust"}
		resume = []string{"resume", "--last", "-"}
	case Copilot:
		args = []string{"--output-format", "json", "--allow-all", "--no-ask-user"}
		env = []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false"}
		if !s.Untrusted {
			env = append(env, "COPILOT_ALLOW_ALL=true") // unlike --trust-folder, it goes with --continue
		}
		resume = []string{"--continue"}
	case Gemini:
		args = []string{"-m", "gemini-2.5-pro", "-o", "stream-json", "--approval-mode", "yolo"}
		env = []string{"GEMINI_CLI_NO_RELAUNCH=true"}
		if s.Untrusted {
			args = append(args, "--skip-trust")
		} else {
			env = append(env, "GEMINI_CLI_TRUST_WORKSPACE=true")
		}
		resume = []string{"--resume", "latest"}
	case OpenCode:
		args = []string{"run", "--format", "json", "--auto", "--title", "test"}
		env = []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true",
		}
		resume = []string{"--continue"}
	}
	if !s.Untrusted {
		args = append(args, trust...)
	}
	if s.Continue {
		args = append(args, resume...)
	}
	if s.Fork {
		args = append(args, "--continue", map[Client]string{Claude: "--fork-session", OpenCode: "--fork"}[c])
	}
	return append(args, s.Args...), env
}

// selectGeminiKey adds to the user's settings the one that Gemini takes from no
// flag or variable, and returns the function that puts the file back.
func selectGeminiKey(tb testing.TB, home string) (restore func()) {
	must := func(err error) {
		if err != nil {
			tb.Fatalf("Gemini's settings: %v", err)
		}
	}
	path := filepath.Join(home, ".gemini", "settings.json")
	settings := object{}
	restore = func() { must(os.Remove(path)) }
	if original, err := os.ReadFile(path); err == nil {
		plain, err := hujson.Standardize(slices.Clone(original))
		must(err)
		must(json.Unmarshal(plain, &settings))
		restore = func() { must(os.WriteFile(path, original, 0o600)) }
	}
	security, _ := settings["security"].(object)
	settings["security"] = with(security, object{"auth": object{"selectedType": "gemini-api-key"}})
	settings["privacy"] = object{"usageStatisticsEnabled": false}
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(encode(settings)), 0o600))
	return restore
}
