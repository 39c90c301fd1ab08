package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/containertest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestEachClientWorksInAContainer(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		b := newContainerBench(t)
		model := b.useModel(agenttest.Steps(agenttest.Shell("echo 42 >answer"), agenttest.Say("Done.")))
		b.asVendor(model)
		b.env = append(b.env, containertest.Engine(t)...)
		b.write(plugins)
		flags := []string{"--plugin", "notes"}
		if client == agenttest.Gemini {
			flags = append(flags, "--model", "gemini-2.5-pro")
		}
		run := b.attempt(record.Completed, record.VerdictPassed, "plain", string(client), flags...)
		if diff := cmp.Diff(scriptedUsage(2), run.Observations.TokenUsage); diff != "" {
			t.Errorf("tokens (-want +got):\n%s", diff)
		}
		if run.AgentVersion != client.Version() || run.Network != record.NetworkHosts || len(run.RefusedHosts) > 0 {
			t.Errorf("version %s, network %s, refused %v", run.AgentVersion, run.Network, run.RefusedHosts)
		}
		if run.Plugins[0].Loaded.Answer != record.Yes || model.First(t).Count(secret) == 0 {
			t.Errorf("the evidence is %+v", run.Plugins[0])
		}
	})
}

func TestEachTypeOfPluginReachesAMeteredAgentInAContainer(t *testing.T) {
	t.Parallel()
	engine := containertest.Engine(t)
	b := newPluginBench(t, agenttest.Claude, solving, "")
	model := agenttest.NewServer(t, agenttest.Steps(agenttest.UseSkill("password"),
		agenttest.CallMCP("notes", "recall", map[string]any{}),
		agenttest.Shell("env | grep -q "+agenttest.Key+" || echo 42 solved >answer"), agenttest.Say("Done.")))
	b.env = append(b.env, engine...)
	b.addRuntime("anthropic", model.URL)
	b.write(strings.ReplaceAll(containerTasks(), "Write 42", "Implement this: write 42") +
		strings.ReplaceAll(tinyTasks("", "a"), "  evaluator:", "  container: {image: "+containertest.Debian+"}\n  evaluator:"))
	for _, task := range []string{"plain", "a"} {
		run := b.attempt(record.Completed, record.VerdictPassed, task, "claude-code", "--runtime", "vendor", "--model",
			"claude-sonnet-4-5", "--plugin=harness", "--plugin=skill", "--plugin=modes", "--plugin=server")
		for _, p := range run.Plugins {
			if p.Loaded.Answer != record.Yes || (p.ID == "skill" || p.ID == "server") && p.Used.Answer != record.Yes {
				t.Errorf("%s: %+v", task, p)
			}
		}
		if run.Network != record.NetworkRuntime || len(run.Plugins) != 4 || *run.Observations.ModelCallCount < 4 {
			t.Errorf("%s: network %s, %+v", task, run.Network, run.Observations)
		}
	}
}

func TestAnAgentGetsItsTasksNetworkOnlyIfTheUserAllowsIt(t *testing.T) {
	t.Parallel()
	b := newContainerBench(t)
	// A task may name no loopback address, so the server has another, in the tests' own namespace.
	const address = "192.0.2.22"
	must.OK(t, exec.Command(clitest.Require(t, "busybox"), "ip", "address", "replace", address+"/32", "dev", "lo").Run())
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reached") }))
	must.OK(t, server.Listener.Close())
	server.Listener = must.Value(net.Listen("tcp", address+":0"))
	server.Start()
	defer server.Close()
	host, script := server.Listener.Addr().String(), "curl -sf -m 60 "+server.URL+" || echo refused"

	for _, test := range []struct {
		declared, flag, said string
		network              record.Network
	}{
		{"network: hosts, hosts: ['" + host + "']", "", "refused", record.NetworkNone},
		{"network: hosts, hosts: ['" + host + "']", "--task-network", "reached", record.NetworkHosts},
		{"network: hosts, hosts: [other.test]", "--task-network", "refused", record.NetworkHosts},
		{"network: open", "", "refused", record.NetworkNone},
		{"network: open", "--task-network", "reached", record.NetworkOpen},
	} {
		b.write(strings.Replace(containerTasks(), "workdir: /app", "workdir: /app, "+test.declared, 1))
		run, said := b.says("plain", script, strings.Fields(test.flag)...)
		if said != test.said || run.Network != test.network || run.NetworkWithheld != (test.flag == "") ||
			slices.Contains(run.RefusedHosts, host) != (test.said == "refused" && test.network != record.NetworkOpen) {
			t.Errorf("%+v: it was %s, with network %s, and refused %v", test, said, run.Network, run.RefusedHosts)
		}
	}
}
