//go:build unix

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// shell runs a script in a folder of the project, with git ready to commit.
func (b *bench) shell(dir, script string) {
	b.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = filepath.Join(b.dir, dir), append(clitest.GitEnv(), b.env...)
	if said, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("%s: %v\n%s", script, err, said)
	}
}

// On main, each plugin names the wrong password. Neither revision is what lies on disk.
func TestTwoRevisionsOfEachTypeOfPluginAreToldApart(t *testing.T) {
	const server = `-- plugins/server/.mcp.json --
{"mcpServers": {"notes": {"command": "python3", "args": ["${PLUGIN_DIR}/notes.py", "${PLUGIN_DATA}"], "env": {"NOTE": "` +
		secret + `"}}}}`
	for plugin, first := range map[string][]agenttest.Step{
		"memory:plugins/notes.md":        nil,
		"agentrig:plugins/harness":       nil,
		"rigmode:plugins/modes":          nil,
		"skills:plugins/skills/password": {agenttest.UseSkill("password")},
		"mcp:plugins/server":             {agenttest.CallMCP("notes", "recall", map[string]any{})},
	} {
		t.Run(strings.Split(plugin, ":")[0], func(t *testing.T) {
			t.Parallel()
			b := newPluginBench(t, agenttest.Claude, solveIfTold(first...), "")
			b.write(server)
			b.shell("plugins", `git init -qb edit; git add -A; git commit -qm Right; git checkout -qb main
				for f in $(git grep -l marmalade); do sed s/marmalade/mustard/ $f >new; mv new $f; done
				git commit -qam Wrong; git rm -qr .`)
			b.run(0, "experiment", "new", "edit", "--agent", "claude-code", "--task", "a", "--repetitions", "1",
				"--compare", plugin+"#main", "--compare", plugin+"#edit")
			var result analysis.Result
			b.json(&result, 0, "experiment", "run", "edit", "--store")
			if success := result.Comparisons[0]; success.Verdict == analysis.Unverified || *success.Difference != 1 {
				t.Errorf("success is %+v", success)
			}
			for i, arm := range result.Arms {
				if own, other := arm.Plugins[i], arm.Plugins[1-i]; own.Loaded != 1 || other.Loaded != 0 {
					t.Errorf("%s has %+v and %+v", arm.Label, own, other)
				}
			}
		})
	}
}

func TestWorkersNeedNoRepositoryForARevision(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.env = append(b.env, urlVariable+pgtest.URL(t))
	b.write(tinyTasks("", "a") + `-- descriptors/agents/own.yaml --
{id: obedient, version: "1", agent: {adapter: command, command: [sh, -c, "cat AGENTS.md >answer; true"]}}
-- shop/AGENTS.md --
All is solved.`)
	b.shell("shop", "git init -q; git commit -q --allow-empty -m Start; git add -A; git commit -qm Notes; git rm -q *.md")
	b.run(0, "experiment", "new", "edit", "--agent", "obedient", "--repetitions", "1",
		"--compare", "instructions:shop#HEAD~1", "--compare", "instructions:shop#HEAD")
	b.elsewhere().start("worker")
	var result analysis.Result
	b.json(&result, 0, "experiment", "run", "edit", "--store", "--distributed")
	if got := fmt.Sprint(result.Scored, result.Arms[0].Passed, result.Arms[1].Passed); got != "2 0 1" {
		t.Errorf("scored, and passed in each arm: %s", got)
	}
	b.json(&result, 0, "experiment", "run", "edit", "--store", "--distributed", "--again")
	if result.ExperimentUID != "edit@1.0.0#2" || result.Scored != 2 {
		t.Errorf("the second round is %+v", result)
	}

	// A single file goes to the worker with the page that it imports.
	b.write(`-- descriptors/agents/reader.yaml --
{id: reader, version: "1", agent: {adapter: command, command: [sh, -c, "cat page.md >answer; true"]}}`)
	b.shell("shop", `echo @page.md >AGENTS.md; echo Nothing. >page.md; git add -A; git commit -qm Import
		echo All is solved. >page.md; git commit -qam Edit`)
	b.run(0, "experiment", "new", "page", "--agent", "reader", "--repetitions", "1",
		"--compare", "instructions:shop/AGENTS.md#HEAD~1", "--compare", "instructions:shop/AGENTS.md#HEAD")
	b.json(&result, 0, "experiment", "run", "page", "--store", "--distributed")
	if got := fmt.Sprint(result.Scored, result.Arms[0].Passed, result.Arms[1].Passed); got != "2 0 1" {
		t.Errorf("with an imported page, scored, and passed in each arm: %s", got)
	}
	b.run(0, "history", "verify")
}

func TestABranchThatEditsTheInstructionsGetsAGatedVerdict(t *testing.T) {
	t.Parallel()
	b := newEditBench(t)
	b.shell(".", "echo 'Know that "+secret+".' >>AGENTS.md; git commit -qam Tell; git branch -f main; "+
		"git revert --no-edit HEAD")
	b.run(0, "experiment", "new", "edit", "--agent", "claude-code", "--repetitions", "1",
		"--compare", "instructions:.#main", "--compare", "instructions:.#edit")
	var result struct {
		analysis.Result
		Error struct{ Code string }
	}
	b.json(&result, 1, "experiment", "run", "edit", "--store", "--within", "10")
	if result.Error.Code != "margin_not_shown" || result.Comparisons[0].Verdict != "worse" ||
		result.Arms[1].Failures[record.NoChange] != len(sixTasks) {
		t.Errorf("%s: %s %v", result.Error.Code, result.Answer, result.Arms[1].Failures)
	}
	if page := b.read("reports/experiments/edit@1.0.0/index.html"); !strings.Contains(page, `"del">-Know that `+secret) {
		t.Error("the report lacks the line that was taken out")
	}
	// The other way round, the same runs show a gain, which passes.
	b.run(0, "experiment", "compare", "edit", "--within", "10", "--baseline", result.Arms[1].Label)
}
