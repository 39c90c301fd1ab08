package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestMain(m *testing.M) {
	agenttest.Isolate()
	os.Exit(m.Run())
}

// TestStories runs with no agent on PATH, and with $CONFIG and $DATA as rigmode's folders.
func TestStories(t *testing.T) {
	params := clitest.Scripts(t, "testdata/script", "rigmode")
	setup, binary := params.Setup, clitest.Binary(t, "rigmode")
	params.Setup = func(env *testscript.Env) error {
		err := setup(env)
		home := filepath.Join(env.WorkDir, "home")
		env.Vars = append(env.Vars, "HOME="+home, "CONFIG="+home+"/.config/rigmode", "DATA="+home+"/.local/share/rigmode",
			"RIGMODE="+binary, "PATH="+filepath.Dir(binary)+":/usr/bin:/bin")
		return err
	}
	params.Condition = func(condition string) (bool, error) {
		return condition == "chown" && os.Chown(t.TempDir(), 4242, -1) == nil, nil
	}
	params.Cmds["prompt"] = sendPrompt
	testscript.Run(t, params)
}

// sendPrompt is "prompt SESSION TEXT [ARG...]", which calls Claude Code's hook. TEXT may hold \n.
func sendPrompt(ts *testscript.TestScript, _ bool, args []string) {
	payload, err := json.Marshal(map[string]string{
		"session_id": args[0], "prompt": strings.ReplaceAll(args[1], `\n`, "\n"),
	})
	ts.Check(err)
	ts.Check(ts.Exec("sh",
		append([]string{"-c", `printf %s "$0" | rigmode attach claude-code "$@"`, string(payload)}, args[2:]...)...))
}

// TestLinksNothingHeavy guards the start-up time, which every prompt pays.
func TestLinksNothingHeavy(t *testing.T) {
	heavy := []string{
		"net ", "net/http", "os/user", "runtime/cgo", "crypto/tls", "database/", "modernc.org/", "github.com/jackc/",
		"charm.land/", "github.com/charmbracelet/", "github.com/goccy/go-yaml", "html/template", "testing ",
		"golang.org/x/text/encoding",
	}
	listed, err := exec.Command("go", "list", "-deps", "-f", "{{.ImportPath}} ", ".").Output()
	if err != nil || !strings.Contains(string(listed), "github.com/urfave/cli/v2 ") {
		t.Fatalf("go list: %v\n%s", err, listed)
	}
	for linked := range strings.Lines(string(listed)) {
		for _, prefix := range heavy {
			if strings.HasPrefix(linked, prefix) {
				t.Errorf("rigmode links %s", linked)
			}
		}
	}
}

// user is someone with a home, a repository and a copy of rigmode, all with spaces in their paths.
type user struct {
	t               *testing.T
	home, repo, bin string
}

func newUser(t *testing.T) *user {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t, filepath.Join(dir, "my home"), filepath.Join(dir, "my repo"), filepath.Join(dir, "it's my bin")}
	u.write(u.binary(), "")
	u.write(u.home+"/.config/rigmode/config.toml", "[gate]\nmarkers = ['wrong']\n")
	u.addMode("review", "triggers: review", reviewText)
	u.command(clitest.Require(t, "cp"), clitest.Binary(t, "rigmode"), u.binary())
	u.command(clitest.Require(t, "git"), "init", "-q", u.repo)
	return u
}

const reviewText = "TEXT-OF-REVIEW"

func (u *user) binary() string { return filepath.Join(u.bin, "rigmode") }

func (u *user) write(path, content string) {
	u.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o777); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) addMode(name, header, body string) {
	u.write(u.home+"/.config/rigmode/modes/"+name+".md", "---\n"+header+"\n---\n"+body+"\n")
}

func (u *user) process(program string, args ...string) *exec.Cmd {
	process := exec.Command(program, args...)
	process.Env = append(clitest.GitEnv(), "HOME="+u.home, "PATH="+u.bin+":/usr/bin:/bin")
	if _, err := os.Stat(u.repo); err == nil {
		process.Dir = u.repo
	}
	return process
}

// command runs a program in the repository, and returns what it printed.
func (u *user) command(program string, args ...string) string {
	u.t.Helper()
	printed, err := u.process(program, args...).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s %q: %v\n%s", program, args, err, printed)
	}
	return string(printed)
}

func (u *user) rigmode(args ...string) string {
	u.t.Helper()
	return u.command(u.binary(), args...)
}

func (u *user) attaches() []journal.Attach {
	u.t.Helper()
	var log struct{ Attaches []journal.Attach }
	if err := json.Unmarshal([]byte(u.rigmode("log", "--json")), &log); err != nil {
		u.t.Fatal(err)
	}
	return log.Attaches
}
