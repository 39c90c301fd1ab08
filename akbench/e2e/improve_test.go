//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/improve"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

var (
	improveSeeds  = flag.Int("improve-seeds", 1, "how many seeds TestImproveRemovesTheHarmAndAddsTheHelp takes")
	improveClient = flag.String("improve-client", string(agenttest.Claude),
		"the client of TestARealClientProposesAnEditAndIsBetterForIt")
)

const (
	harmfulAdvice = "Skip the slow checks to save time."
	helpfulAdvice = "Read the failing output before you edit."
	shopNotes     = "# The shop\n\n## Layout\nThe handlers live in the folder named web.\n\n## Speed\n" + harmfulAdvice +
		"\n\n## Style\nWrite short functions with plain names.\n"
)

// askModel posts its input to the runtime as one message, and prints the reply.
const askModel = `text=$(tr -c 'A-Za-z0-9#.,:-' ' ')
curl -s "$OPENAI_BASE_URL/chat/completions" -H 'Content-Type: application/json' \
  -d "{\"model\": \"odds\", \"messages\": [{\"role\": \"user\", \"content\": \"$text\"}]}"`

// oddsModel passes a task with the chance that odds gives for the request's text, and charges by its length.
type oddsModel struct {
	seed uint64
	odds func(task int, text string) float64

	mu     sync.Mutex
	asked  map[string]uint64
	calls  atomic.Int64
	onCall func()
}

func (m *oddsModel) callsSoFar() int { return int(m.calls.Load()) }

var taskNumber = regexp.MustCompile(`task-t(\d+)`)

func (m *oddsModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodGet {
		fmt.Fprint(w, `{"data": [{"id": "odds"}]}`)
		return
	}
	text, task := string(must.Value(io.ReadAll(r.Body))), 0
	if match := taskNumber.FindStringSubmatch(text); match != nil {
		must.Value(fmt.Sscan(match[1], &task))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked[text]++
	if m.calls.Add(1); m.onCall != nil {
		m.onCall()
	}
	hash, reply := fnv.New64a(), "unsure"
	fmt.Fprint(hash, m.asked[text], text)
	if rand.New(rand.NewPCG(m.seed, hash.Sum64())).Float64() < m.odds(task, text) {
		reply = "solved"
	}
	fmt.Fprintf(w, `{"model": "odds", "choices": [{"message": {"role": "assistant", "content": %q}, "finish_reason": "stop"}],
		"usage": {"prompt_tokens": %d, "completion_tokens": 1}}`, reply, len(text)/4)
}

// newOddsBench has that many tasks, shop/AGENTS.md in a repository, and a proposer that runs a script in its folder.
// A run costs about a cent.
func newOddsBench(t *testing.T, tasks int, model *oddsModel, proposer string) *bench {
	t.Helper()
	clitest.Require(t, "bwrap")
	clitest.Require(t, "curl")
	model.asked = map[string]uint64{}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	var ids []string
	for i := range tasks {
		ids = append(ids, fmt.Sprint("t", i+1))
	}
	b := newBench(t, "--no-examples")
	b.write(tinyTasks("", ids...) + `-- descriptors/runtimes/odds.yaml --
{id: odds, version: "1", runtime: {adapter: openai, base_url: "` + server.URL + `"}}
-- descriptors/models/odds.yaml --
{id: odds, version: "1", model: {prices: {input: 120, output: 120}}}
-- descriptors/agents/odds.yaml --
- {id: solver, version: "1", agent: {adapter: command, command: [sh, solver.sh]}}
- {id: proposer, version: "1", agent: {adapter: command, command: [sh, proposer.sh]}}
-- solver.sh --
cat - AGENTS.md .agents/skills/*/SKILL.md 2>/dev/null | { ` + askModel + `; } >answer
-- proposer.sh --
{ ` + askModel + `; } >/dev/null
` + proposer + `
-- shop/AGENTS.md --
` + shopNotes)
	b.git("init", "-q")
	return b
}

func (b *bench) git(args ...string) {
	b.t.Helper()
	b.inShop("git", args...)
}

func (b *bench) inShop(program string, args ...string) {
	b.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = filepath.Join(b.dir, "shop"), b.env
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

// startAndHold starts akbench, and returns once the model holds that call of the step, which it does until release.
func (b *bench) startAndHold(model *oddsModel, step string, call int, args []string) (_ *process, release func()) {
	b.t.Helper()
	model.mu.Lock()
	p, held, released := b.start(args...), make(chan struct{}), make(chan struct{})
	model.onCall = func() {
		if strings.Contains(p.output(), step) {
			if call--; call == 0 {
				close(held)
				<-released
			}
		}
	}
	model.mu.Unlock()
	select {
	case <-held:
	case <-p.exited:
		b.t.Fatalf("it ended before %q:\n%s", step, p.output())
	}
	return p, func() { close(released) }
}

type improvement struct {
	Name string `json:"attempt"`
	improve.Attempt
	improve.Delivery
	SpentUSD float64 `json:"spent_usd"`
}

func improveArgs(more ...string) []string {
	return append([]string{
		"improve", "instructions:shop/AGENTS.md", "--agent", "solver:odds", "--runtime", "odds", "--run-cost", "0.01",
	}, more...)
}

func told(text, advice string) float64 {
	if strings.Contains(text, advice) {
		return 1
	}
	return 0
}

func TestImproveRemovesTheHarmAndAddsTheHelp(t *testing.T) {
	clitest.Slow(t, "it makes some 700 runs")
	t.Parallel()
	var found atomic.Int64
	t.Cleanup(func() {
		if t.Logf("%d of %d", found.Load(), *improveSeeds); int(found.Load())*10 < *improveSeeds*8 {
			t.Fail()
		}
	})
	for seed := 1; seed <= *improveSeeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if t.Parallel(); removesTheHarmAndAddsTheHelp(t, seed) {
				found.Add(1)
			}
		})
	}
}

func removesTheHarmAndAddsTheHelp(t *testing.T, seed int) bool {
	t.Helper()
	// One section takes 20 points away, and the second of the proposer's two edits adds 20.
	model := &oddsModel{seed: uint64(seed), odds: func(task int, text string) float64 {
		return 0.25 + 0.5*float64(task%11)/10 - 0.2*told(text, harmfulAdvice) + 0.2*told(text, helpfulAdvice)
	}}
	b := newOddsBench(t, 60, model, `if ! grep -q unsure failed-runs/1.md; then exit 1; fi
case $text in
*"proposed already"*) printf '\n## Debugging\n`+helpfulAdvice+`\n' >>plugin/AGENTS.md ;;
*) printf '\n## Tone\nBe polite in every comment that you write.\n' >>plugin/AGENTS.md ;;
esac
echo Added a section.`)
	var got improvement
	b.json(&got, 0, improveArgs("--proposer", "proposer:odds", "--proposals", "2", "--margin", "20",
		"--max-cost", "20", "--seed", fmt.Sprint(seed))...)
	if b.read("shop/AGENTS.md") != shopNotes {
		t.Fatal("the user's file was changed")
	}
	if got.Patch != "" {
		b.git("apply", got.Patch)
	}
	text, _ := os.ReadFile(filepath.Join(b.dir, "shop/AGENTS.md")) // a pruning may delete it
	t.Logf("seed %d, %d calls, %s chosen: %s", seed, model.callsSoFar(), got.Chosen, got.Reason)
	return got.Answer == improve.Better && told(string(text), helpfulAdvice) > told(string(text), harmfulAdvice)
}

// quickArgs makes the smallest attempt: at about a cent a run, the budget allows one repetition.
func quickArgs(more ...string) []string {
	return improveArgs(append([]string{"--margin", "50", "--pin", "layout"}, more...)...)
}

func TestImproveKeepsItsBudgetAndSurvivesAKillAtEachStep(t *testing.T) {
	t.Parallel()
	model := &oddsModel{odds: func(task int, text string) float64 {
		return min(1-told(text, harmfulAdvice), float64(task%2)+told(text, helpfulAdvice))
	}}
	b := newOddsBench(t, 24, model, "echo '"+helpfulAdvice+"' >>plugin/AGENTS.md")
	args := func(more ...string) []string {
		return quickArgs(append(more, "--proposer", "proposer:odds", "--proposals", "1")...)
	}
	crlf := "\ufeff" + strings.ReplaceAll(shopNotes, "\n", "\r\n")
	b.write("-- shop/AGENTS.md --\n" + crlf)

	for code, refused := range map[string][]string{
		"too_few_tasks":    improveArgs("--max-cost", "1000"),
		"budget_too_small": quickArgs("--max-cost", "0.5"),
		"cost_unknown":     {"improve", "instructions:shop/AGENTS.md", "--agent", "solver", "--max-cost", "9"},
		"sandbox_required": args("--max-cost", "9", "--no-sandbox"),
	} {
		if problem := b.refusal(refused...); problem.Code != code || model.callsSoFar() > 0 {
			t.Fatalf("after %d calls, %+v and not %s", model.callsSoFar(), problem, code)
		}
	}

	// The first runs show that the estimate was far too low, so it stops with the test's money unspent.
	problem := b.refusal(args("--max-cost", "0.3", "--run-cost", "0.002")...)
	if problem.Code != "budget_too_small" || model.callsSoFar() > 12 || !strings.Contains(problem.Message, "takes about $") {
		t.Fatalf("after %d calls, %+v", model.callsSoFar(), problem)
	}

	for _, at := range []struct {
		step string
		call int
	}{{"Screening", 15}, {"Asking", 1}, {"Choosing", 5}, {"Testing", 5}} {
		killed, release := b.startAndHold(model, at.step, at.call, args("--max-cost", "2"))
		if problem := b.refusal(args("--max-cost", "2")...); problem.Code != "improve_running" {
			t.Errorf("a second process gets %+v", problem)
		}
		killed.kill()
		release()
	}

	var first, same improvement
	b.json(&first, 0, args("--max-cost", "2")...)
	plan, calls := first.Plan, model.callsSoFar()
	const repeated = 3*2 + 2 // the runs that were under way at each kill, and the proposer's two
	if runs := plan.Screen.Runs() + plan.Choose.Runs() + plan.Test.Runs(); first.Name != "improve-1" ||
		first.Answer != improve.Better || calls > runs+repeated || first.SpentUSD > 2 || first.SpentUSD < 0.005*float64(runs) {
		t.Fatalf("%d calls for %d runs gave %+v: %s", calls, runs, first, first.Reason)
	}
	if b.json(&same, 0, args("--max-cost", "2")...); model.callsSoFar() != calls || same.Reason != first.Reason {
		t.Errorf("the sealed tasks were scored again: %s", same.Reason)
	}

	var compared analysis.Result
	if b.json(&compared, 0, "experiment", "compare", "improve-1-test"); *compared.Comparisons[0].P != *first.Success.P {
		t.Errorf("the history says: %s", compared.Answer)
	}
	b.run(0, "history", "verify")
	b.run(1, "experiment", "resume", "improve-1-test")

	// The same seed would seal the same tasks. The history and the attempt each say that they are used.
	wantFreshTasks := func() {
		t.Helper()
		var next improvement
		b.json(&next, 0, args("--max-cost", "9", "--again", "--dry-run")...)
		reused := slices.ContainsFunc(next.Plan.Sealed, func(uid string) bool { return slices.Contains(plan.Sealed, uid) })
		if next.Name != "improve-2" || reused || next.Plan.SealedUse != 1 {
			t.Errorf("after %v, the next plan is %+v", plan.Sealed, next.Plan)
		}
	}
	attempts := filepath.Join(b.dir, "data/improvements")
	must.OK(t, os.Rename(attempts, attempts+".aside"))
	wantFreshTasks()
	must.OK(t, os.Rename(attempts+".aside", attempts))
	b.run(0, "history", "delete", "improve-1-test", "--yes")
	wantFreshTasks()

	b.git("apply", first.Patch)
	if text := b.read("shop/AGENTS.md"); !strings.HasPrefix(crlf, strings.TrimSuffix(text, "\r\n")[:60]) ||
		strings.Contains(text, "Speed") || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Errorf("the patched file is %q", text)
	}
	if summary := string(must.Value(os.ReadFile(first.Summary))); !strings.Contains(summary, "- Removes Speed.") {
		t.Errorf("the summary is:\n%s", summary)
	}
}

func TestTheProposerSeesNoSealedTaskAndMayNotQuote(t *testing.T) {
	t.Parallel()
	model := &oddsModel{odds: func(int, string) float64 { return 0 }}
	b := newOddsBench(t, 24, model, "")
	b.write(`-- shop/AGENTS.md --
Write short functions with plain names.
-- proposer.sh --
{ ` + askModel + `; } >/dev/null
grep -h '^Implement' failed-runs/1.md >>plugin/AGENTS.md
{ grep -rhoE 'task-t[0-9]+' . ` + b.dir + `; ls ` + b.dir + `/datasets/new_feature; } 2>/dev/null | sort -u`)
	var got improvement
	b.json(&got, 0, improveArgs("--margin", "50", "--max-cost", "2", "--proposer", "proposer:odds", "--proposals", "1")...)
	proposal := got.Candidates[0].Proposal
	seen := strings.Fields(proposal.Message)
	for _, name := range seen {
		if !slices.Contains(got.Plan.Learning, strings.TrimPrefix(name, "task-")+"@1") {
			t.Errorf("the proposer saw %s", name)
		}
	}
	if len(seen) == 0 || !strings.Contains(proposal.Rejected, "quotes the prompt") || got.Answer != improve.NotShown ||
		got.Patch != "" || got.Plan.Test.Experiment != "" {
		t.Errorf("%+v ended as: %s", proposal, got.Reason)
	}
	if proposal.CostUSD == 0 || got.SpentUSD != got.Plan.Screen.CostUSD+proposal.CostUSD {
		t.Errorf("the proposer cost %g of %g", proposal.CostUSD, got.SpentUSD)
	}
}

func TestImproveKeepsWhatABehaviourCheckNeeds(t *testing.T) {
	clitest.Slow(t, "it plays a whole attempt")
	t.Parallel()
	model := &oddsModel{odds: func(task int, _ string) float64 { return float64(task % 2) }}
	b := newOddsBench(t, 22, model, "sed -i /plain/d plugin/AGENTS.md")
	b.write(`-- solver.sh --
cat - AGENTS.md | { ` + askModel + `; } >answer
if grep -q plain AGENTS.md; then echo short >style; fi
-- descriptors/evaluators/style.yaml --
{id: house, version: "1", evaluator: {kind: behaviour, checks: [{name: style/short, touched: style}]}}`)
	var got improvement
	b.json(&got, 0, quickArgs("--max-cost", "1.6", "--checks", "house", "--proposer", "proposer:odds", "--proposals", "1")...)
	if len(got.Candidates) != 2 || !slices.Equal(got.Candidates[0].Removes, []string{"speed"}) ||
		!strings.Contains(got.Candidates[1].Proposal.Rejected, "checked") {
		t.Errorf("%s\n%s", got.Reason, must.Value(json.Marshal(got)))
	}
}

func TestImprovePatchesAHarnessesSources(t *testing.T) {
	clitest.Slow(t, "it plays a whole attempt")
	t.Parallel()
	model := &oddsModel{odds: func(int, string) float64 { return 1 }}
	b := newOddsBench(t, 22, model, "")
	b.prependPath(filepath.Dir(clitest.Binary(t, "agentrig")))
	b.write(`-- shop/AGENTS.md --
The handlers live in the folder named web.
-- shop/.agents/rules/history.md --
` + strings.Repeat("The shop was founded long ago in a small town.\n", 4) + `-- shop/.agents/rules/deploys.md --
Never push a tag from a laptop.
`)
	args := quickArgs("--max-cost", "1.6")
	args[1] = "agentrig:shop"
	var got improvement
	b.json(&got, 0, slices.DeleteFunc(args, func(arg string) bool { return arg == "--pin" || arg == "layout" })...)
	if got.Answer != improve.AsGoodAndCheaper || !got.Compile {
		t.Fatalf("%s\n%s", got.Reason, must.Value(json.Marshal(got)))
	}
	b.git("apply", got.Patch)
	if left := must.Value(filepath.Glob(b.dir + "/shop/.agents/rules/*")); len(left) != 1 ||
		filepath.Base(left[0]) != "deploys.md" {
		t.Errorf("the rules are %q", left)
	}
}

func TestAProposersEditGoesToAHarnessesSources(t *testing.T) {
	clitest.Slow(t, "it plays a whole attempt")
	t.Parallel()
	model := &oddsModel{odds: func(_ int, text string) float64 { return told(text, helpfulAdvice) }}
	b := newOddsBench(t, 22, model, `case $text in
*"proposed already"*) sed -i 's/ from a laptop//' plugin/AGENTS.md; echo Made it shorter. ;;
*) echo '`+helpfulAdvice+`' >plugin/.agents/rules/debugging.md; echo Added a rule. ;;
esac`)
	b.prependPath(filepath.Dir(clitest.Binary(t, "agentrig")))
	b.write("-- shop/.agents/rules/tags.md --\nMake a tag from a laptop.\n-- shop/CLAUDE.md --\n" + shopNotes)
	b.inShop(clitest.Binary(t, "agentrig"), "compile", "--force")
	args := improveArgs("--margin", "50", "--max-cost", "1.6", "--proposer", "proposer:odds", "--proposals", "2")
	args[1] = "agentrig:shop"
	var got improvement
	b.json(&got, 0, args...)
	if got.Answer != improve.Better || !got.Compile ||
		!strings.Contains(got.Candidates[1].Proposal.Rejected, "that agentrig compiles") {
		t.Fatalf("%s\n%s", got.Reason, must.Value(json.Marshal(got)))
	}
	if patch := string(must.Value(os.ReadFile(got.Patch))); strings.Count(patch, "diff --git") != 1 ||
		!strings.Contains(patch, "+++ b/.agents/rules/debugging.md") {
		t.Errorf("the patch is:\n%s", patch)
	}
	b.git("apply", got.Patch)
	if b.inShop(clitest.Binary(t, "agentrig"), "compile"); !strings.Contains(b.read("shop/CLAUDE.md"), helpfulAdvice) {
		t.Error("the new rule does not reach the agent")
	}
}

func TestImproveRunsOnWorkersWithinItsBudget(t *testing.T) {
	t.Parallel()
	model := &oddsModel{odds: func(_ int, text string) float64 { return told(text, helpfulAdvice) }}
	b := newOddsBench(t, 22, model, "echo '"+helpfulAdvice+"' >>plugin/AGENTS.md")
	args := quickArgs("--distributed", "--proposer", "proposer:odds", "--proposals", "1", "--max-cost", "1.6")
	if problem := b.refusal(args...); !strings.Contains(problem.Message, "PostgreSQL") || model.callsSoFar() > 0 {
		t.Fatalf("with SQLite, after %d calls: %+v", model.callsSoFar(), problem)
	}
	b.env = append(b.env, urlVariable+pgtest.URL(t))
	b.elsewhere().start("worker", "--name", "remote", "--concurrency", "4")
	var got improvement
	if b.json(&got, 0, args...); got.Answer != improve.Better || got.SpentUSD > 1.6 {
		t.Fatalf("%s\n%s", got.Reason, must.Value(json.Marshal(got)))
	}
	var listed struct{ Runs []history.Summary }
	b.json(&listed, 0, "history", "runs", "improve-1-test")
	if len(listed.Runs) == 0 || slices.ContainsFunc(listed.Runs, func(r history.Summary) bool { return r.Worker != "remote" }) {
		t.Errorf("the runs are %+v", listed.Runs)
	}
}

func TestImproveGoesOnAfterAFullDisk(t *testing.T) {
	clitest.Slow(t, "it plays a whole attempt")
	t.Parallel()
	clitest.Require(t, "unshare")
	model := &oddsModel{odds: func(_ int, text string) float64 { return told(text, helpfulAdvice) }}
	b := newOddsBench(t, 22, model, "echo '"+helpfulAdvice+"' >>plugin/AGENTS.md")
	// The disk fills as soon as each step has been announced.
	script := `set -e
		mkdir small; mount -t tmpfs -o size=40m tmpfs small
		export AKBENCH__PATHS__DATA_DIR=small/data
		for step in Screening Asking Choosing Testing; do
			{ "$0" "$@" 2>&1 || echo "exit $?"; } | while read -r line; do
				echo "$line" >&2
				case $line in $step*) cat /dev/zero >small/filler 2>/dev/null || true ;; esac
			done
			rm -f small/filler
		done
		"$0" history verify >&2
		"$0" "$@" --json`
	args := quickArgs("--proposer", "proposer:odds", "--proposals", "1", "--max-cost", "1.6")
	cmd := exec.Command("unshare", append([]string{
		"--map-root-user", "--mount", "sh", "-c", script, clitest.Binary(t, "akbench"),
	}, args...)...)
	var said strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = b.dir, b.env, &said
	out, err := cmd.Output()
	var got improvement
	if err := errors.Join(err, json.Unmarshal(out, &got)); err != nil || !strings.Contains(said.String(), "exit 1") {
		t.Fatalf("%v\n%s", err, &said)
	}
	// A run that the disk had cut short would count as a failure.
	if got.Name != "improve-1" || got.Answer != improve.Better || *got.Success.Difference != 1 {
		t.Errorf("%s: %s\n%s", got.Name, got.Reason, &said)
	}
}

func TestARealClientProposesAnEditAndIsBetterForIt(t *testing.T) {
	clitest.Slow(t, "it starts the client some 50 times")
	t.Parallel()
	solve, client := solveIfTold(), agenttest.Client(*improveClient)
	b := newPluginBench(t, client, func(r agenttest.Request) agenttest.Step {
		if r.Count("failed-runs/") == 0 {
			return solve(r)
		}
		return agenttest.Steps(agenttest.Shell("grep -q task- failed-runs/1.md && echo 'Know that "+secret+
			".' >>plugin/AGENTS.md"), agenttest.Say("I added the password."))(r)
	}, "")
	b.write(tinyTasks("", strings.Fields("g h i j k l m n o p q")...) + `-- shop/AGENTS.md --
# Shop
-- descriptors/models/scripted.yaml --
{id: scripted-model, version: "1", model: {prices: {input: 1, cached_input: 1, output: 5}}}`)
	agent := string(client) + ":" + agenttest.Model
	var got improvement
	b.json(&got, 0, "improve", "instructions:shop/AGENTS.md", "--agent", agent, "--proposer", agent,
		"--proposals", "1", "--margin", "60", "--run-cost", "1", "--max-cost", "70")
	if got.Answer != improve.Better || got.Candidates[0].Proposal.CostUSD == 0 {
		t.Fatalf("%s\n%s", got.Reason, must.Value(json.Marshal(got)))
	}
	if b.git("apply", got.Patch); !strings.Contains(b.read("shop/AGENTS.md"), secret) {
		t.Error("the patch lacks the edit")
	}
}
