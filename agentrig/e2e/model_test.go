package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// withModel gives each story a scripted model, the client as its provider, and these commands:
//
//	on TEXT run FILE   where a request holds TEXT, run the shell script FILE, and finish
//	on TEXT meet FILE  or do that only once two agents are waiting for it
//	on TEXT say FILE   or answer with FILE's text
//	on TEXT fail       or refuse the request
//	on TEXT hang       or never answer
//	saw TEXT           a request has held TEXT
//	await TEXT         wait until one has
//	forget             drop the rules and the requests so far
//
// The first rule that fits wins. Without one, the model finishes at once.
// $OTHER_SERVER is the address of a web server that is not the model's.
func withModel(t *testing.T, dir string, client agenttest.Client) testscript.Params {
	binary := filepath.Dir(clitest.Binary(t, "agentrig"))
	params := withSetup(clitest.Scripts(t, dir), func(env *testscript.Env) {
		m, tb := &model{}, env.T().(testing.TB)
		env.Values[modelKey{}] = m
		for _, pair := range agenttest.NewServer(tb, m.reply).Env(tb, env.Getenv("HOME")) {
			name, value, _ := strings.Cut(pair, "=")
			env.Setenv(name, value)
		}
		env.Setenv("PATH", binary+string(filepath.ListSeparator)+env.Getenv("PATH"))
		env.Setenv("AGENTRIG_PROVIDER", filepath.Base(client.Path()))
		env.Setenv("GOPROXY", "off")
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintln(w, "THE OTHER SERVER ANSWERED")
		}))
		env.Defer(other.Close)
		env.Setenv("OTHER_SERVER", other.Listener.Addr().String())
	})
	for name, command := range map[string]func(*model, *testscript.TestScript, bool, []string){
		"on": (*model).on, "saw": (*model).saw, "await": (*model).await, "forget": (*model).forget,
	} {
		params.Cmds[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			command(ts.Value(modelKey{}).(*model), ts, negated, args)
		}
	}
	return params
}

const patience = 4 * time.Minute

type modelKey struct{}

type model struct {
	mu    sync.Mutex
	rules []rule
	seen  []string
}

type rule struct {
	text   string
	script agenttest.Script
}

func (m *model) reply(r agenttest.Request) agenttest.Step { return m.scriptFor(r)(r) }

func (m *model) scriptFor(r agenttest.Request) agenttest.Script {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen = append(m.seen, r.Text)
	if i := slices.IndexFunc(m.rules, func(rule rule) bool { return r.Count(rule.text) > 0 }); i >= 0 {
		return m.rules[i].script
	}
	return agenttest.Steps(agenttest.Say("Done."))
}

func (m *model) on(ts *testscript.TestScript, _ bool, args []string) {
	var first agenttest.Step
	switch args[1] {
	case "run":
		first = running(ts.ReadFile(args[2]))
	case "meet":
		m.addScript(args[0], meeting(agenttest.Steps(running(ts.ReadFile(args[2])), agenttest.Say("Done."))))
		return
	case "say":
		first = agenttest.Say(ts.ReadFile(args[2]))
	case "fail":
		first = agenttest.Fail(http.StatusBadRequest)
	case "hang":
		first = agenttest.Hang()
	default:
		ts.Fatalf("unknown reply %q", args[1])
	}
	m.add(args[0], first)
}

func (m *model) add(text string, first agenttest.Step) {
	m.addScript(text, agenttest.Steps(first, agenttest.Say("Done.")))
}

func (m *model) addScript(text string, script agenttest.Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rules = append(m.rules, rule{text, script})
}

// meeting holds the first request back until a second one has come.
func meeting(script agenttest.Script) agenttest.Script {
	var arrived atomic.Int32
	met := make(chan struct{})
	return func(r agenttest.Request) agenttest.Step {
		if arrived.Add(1) == 2 {
			close(met)
		}
		select {
		case <-met:
			return script(r)
		case <-time.After(patience):
			return agenttest.Fail(http.StatusBadRequest)
		}
	}
}

// running encodes a shell script, so that its own words cannot set off a rule.
func running(script string) agenttest.Step {
	return agenttest.Shell("echo " + base64.StdEncoding.EncodeToString([]byte(script)) + " | base64 -d | sh")
}

func (m *model) hasSeen(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.seen, func(request string) bool { return strings.Contains(request, text) })
}

func (m *model) saw(ts *testscript.TestScript, negated bool, args []string) {
	if m.hasSeen(args[0]) == negated {
		ts.Fatalf("the model saw %q: %t", args[0], negated)
	}
}

func (m *model) await(ts *testscript.TestScript, _ bool, args []string) {
	for giveUp := time.Now().Add(patience); !m.hasSeen(args[0]); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			ts.Fatalf("the model never saw %q", args[0])
		}
	}
}

func (m *model) forget(*testscript.TestScript, bool, []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rules, m.seen = nil, nil
}
