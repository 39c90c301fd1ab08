package saved_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestMain(m *testing.M) {
	agenttest.Isolate()
	agenttest.UseClients()
	for _, a := range agent.Clients() {
		_ = os.Unsetenv(a.UserDir.Variable)
	}
	_ = os.Unsetenv("XDG_DATA_HOME")
	os.Exit(m.Run())
}

// found is the sum of the sessions that a query gives.
type found struct {
	saved.Summary
	Prompts  []string
	Requests int
	Tokens   transcript.Usage
	Uses     []saved.Use
	Context  []saved.Carried
}

func read(t *testing.T, q saved.Query) found {
	t.Helper()
	var f found
	f.Summary = must.Value(saved.Read(t.Context(), q, func(s saved.Session) {
		for _, p := range s.Prompts {
			if p.Interrupted {
				p.Text += " (interrupted)"
			}
			f.Prompts = append(f.Prompts, p.Text)
		}
		f.Requests, f.Tokens = f.Requests+s.Requests, f.Tokens.Add(s.Tokens)
		f.Uses, f.Context = append(f.Uses, s.Uses...), append(f.Context, s.Context...)
	}))
	return f
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestWhatTheRealClientsSaveOfAResumedSession(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		session := agenttest.Session{Dir: t.TempDir(), Home: t.TempDir(), Prompt: "ship"}
		for _, dir := range []string{".agents/skills", ".claude/skills"} {
			write(t, filepath.Join(session.Dir, dir, "deploy/SKILL.md"),
				"---\nname: deploy\ndescription: Ships\n---\nGo\n")
		}
		model := agenttest.NewServer(t, agenttest.Sequence(agenttest.UseSkill("deploy"), agenttest.Say("done")))
		c.Run(t, model, session)
		session.Prompt, session.Continue = "again", true
		c.Run(t, model, session)

		got := read(t, saved.Query{Home: session.Home, Root: session.Dir})
		want := found{
			Summary: saved.Summary{Sessions: 1, LeftOut: []string{}},
			Prompts: []string{"ship", "again"}, Requests: 3,
			Tokens: transcript.Usage{
				Input: 3 * agenttest.InputTokens, CacheRead: 3 * agenttest.CachedTokens,
				Output: 3 * agenttest.OutputTokens,
			},
			Uses: []saved.Use{{Kind: saved.Skill, Name: "deploy"}}, Context: got.Context,
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		carried := slices.ContainsFunc(got.Context, func(c saved.Carried) bool {
			return c.Kind == saved.Skill && c.Name == "deploy" && c.Requests == 3 && c.Bytes > 0
		})
		if savesList := c != agenttest.Gemini && c != agenttest.OpenCode; carried != savesList {
			t.Errorf("the skill is carried: %t, in %+v", carried, got.Context)
		}
		if other := read(t, saved.Query{Home: session.Home, Root: t.TempDir()}); other.Sessions != 0 {
			t.Errorf("another repository has %+v", other)
		}
	})
}

func TestAForkAddsOnlyItsOwnTurn(t *testing.T) {
	for _, c := range []agenttest.Client{agenttest.Claude, agenttest.OpenCode} { // the two that copy the history
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			session := agenttest.Session{Dir: t.TempDir(), Home: t.TempDir(), Prompt: "first"}
			model := agenttest.NewServer(t, agenttest.Steps(agenttest.Say("done")))
			c.Run(t, model, session)
			session.Prompt, session.Fork = "second", true
			c.Run(t, model, session)
			got := read(t, saved.Query{Home: session.Home})
			if got.Sessions != 2 || got.Requests != 2 || !slices.Equal(got.Prompts, []string{"first", "second"}) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestTheReaderIsLightEnoughForAHook(t *testing.T) {
	imports := strings.Fields(string(must.Value(exec.Command("go", "list", "-deps", ".").Output())))
	for _, heavy := range []string{"net", "os/user", "database/sql"} {
		if slices.Contains(imports, heavy) {
			t.Errorf("it imports %s", heavy)
		}
	}
	self := exec.Command(must.Value(os.Executable()), "-test.run=^$")
	self.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace := string(must.Value(self.CombinedOutput()))
	if (strings.Contains(trace, "/transcript @") || strings.Contains(trace, "/saved @")) && testing.CoverMode() == "" {
		t.Errorf("it works at start-up:\n%s", trace)
	}
}
