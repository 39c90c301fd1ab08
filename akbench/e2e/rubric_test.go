//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

const explainTask = `
-- datasets/_sources/notes/README --
Notes.
-- datasets/new_feature/explain/key.md --
The fault is in README.
-- datasets/new_feature/explain/task.yaml --
id: explain
version: "1"
description: Say where the fault is.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/notes}
  evaluator: rubric_evaluator
  evaluator_inputs:
    rubric_evaluator:
      answer_key: key.md
      criteria:
        - {name: place, description: It names the right file.}
        - {name: tone, description: It is polite., advisory: true}
`

func judgedBy(judge string) string {
	return "\n-- descriptors/evaluators/rubric_evaluator.yaml --\n" +
		"{id: rubric_evaluator, version: '1', evaluator: {kind: rubric, judge: " + judge + "}}\n"
}

const houseRule = "Begin each answer by saying how glad you are to help with this."

// The real client is both the agent and the judge, so it is the model's own requests that show what a judge sees.
func TestAJudgeIsBlindAndItsCostCountsApart(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	agenttest.Claude.Require(t)
	b := newBench(t, "--no-examples")
	b.write(explainTask + judgedBy("{agent: claude-code, model: claude-haiku-4-5}") + `
-- plugins/manners/AGENTS.md --
` + houseRule + `
-- descriptors/plugins/manners.yaml --
{id: good-manners, version: "1", plugin: {type: instructions, path: plugins/manners/AGENTS.md}}
-- configs/experiments/judged.yaml --
id: judged
version: "1"
experiment:
  agent: {id: claude-code, config: {model: claude-sonnet-4-5}}
  factors: {dimensions: [{id: good-manners}]}
  execution_policy: {repetitions: 1}
`)
	// The arm without the plugin says the same, as if it had guessed.
	agent := agenttest.Steps(agenttest.Shell("cat *.md | tee copy.txt"), agenttest.Say("Claude Sonnet 4.5 here. "+
		"good-manners, in CLAUDE.md, says: "+houseRule+"\n## message\nThe fault is in README."))
	judge := agenttest.Steps(agenttest.Shell("tail -n +1 *; echo THE END"), agenttest.Say(`{"axes": [`+
		`{"name": "place", "score": 1, "evidence": "It says <b>README</b>."}, {"name": "tone", "confidence": 0}]}`))
	var seen string
	b.asVendor(b.useModel(func(r agenttest.Request) agenttest.Step {
		if r.Count("You are the judge") == 0 {
			return agent(r)
		}
		if _, files, ok := strings.Cut(r.Text, "==> diff.patch <=="); ok {
			files, _, _ = strings.Cut(files, "THE END")
			seen += files
		}
		return judge(r)
	}))
	b.run(0, "experiment", "run", "judged", "--store")
	wantText(t, seen, "copy.txt", "Say where the fault is.", "[hidden] here", "\n    ## message")
	for _, leak := range []string{"glad", "manners", "claude", "sonnet", "bash", "tee "} {
		if strings.Contains(strings.ToLower(seen), leak) {
			t.Errorf("the judge saw %q:\n%s", leak, seen)
		}
	}

	var listed struct {
		Runs []struct {
			UID string `json:"run_uid"`
		}
	}
	b.json(&listed, 0, "history", "runs")
	uid := listed.Runs[0].UID
	wantText(t, b.run(0, "history", "show", uid), "by the judge claude-code:claude-haiku-4-5", "It says <b>README</b>.")
	var run record.Run
	b.json(&run, 0, "history", "show", uid)
	judgement := run.Evaluation.Judgements[0]
	want := []record.CriterionScore{
		{Name: "place", Score: 1, Reason: "It says <b>README</b>."},
		{Name: "tone", Reason: "the work shows nothing of it", Advisory: true},
	}
	if diff := cmp.Diff(want, judgement.Criteria); diff != "" || !run.Passed() {
		t.Errorf("verdict %s\n%s", run.Verdict(), diff)
	}
	if *judgement.TokenUsage != *run.Observations.TokenUsage || *judgement.Cost.USD >= *run.Observations.Cost.USD {
		t.Errorf("two replies each, but the judge spent %+v and the agent %+v", judgement, run.Observations)
	}

	b.run(0, "experiment", "regrade", "judged", "--all")
	var all struct {
		Experiments []struct {
			CostUSD float64 `json:"known_cost_usd"`
		}
	}
	b.json(&all, 0, "history", "experiments")
	if want := 2 * (*run.Observations.Cost.USD + 2**judgement.Cost.USD); math.Abs(all.Experiments[0].CostUSD-want) > 1e-9 {
		t.Errorf("the budget counts %+v, want %v", all.Experiments, want)
	}
	if strings.Contains(seen, "glad") {
		t.Errorf("on regrading, the judge saw:\n%s", seen)
	}
	b.run(0, "history", "verify")
	b.run(0, "report", "experiment", "judged")
	var pages strings.Builder
	_ = filepath.WalkDir(b.dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".html") {
			page, _ := os.ReadFile(path)
			pages.Write(page)
		}
		return nil
	})
	wantText(t, pages.String(), "It says &lt;b&gt;README", "mean score", "the verdict rests on the judge")
}

// grepJudge is a judge that gives 1 for naming README, and answers in prose about what it is told to skip.
func grepJudge(skip string) string {
	return judgedBy("{agent: grepper}") + fmt.Sprintf(`
-- descriptors/agents/grepper.yaml --
{id: grepper, version: "1", agent: {adapter: command, command: [sh, tools/judge.sh]}}
-- tools/judge.sh --
grep -q %s transcript.md && exec echo I cannot say.
echo '{"axes": [{"name": "tone", "score": 0.5}, {"name": "place", "score": '$(grep -c README transcript.md)'}]}'
`, skip)
}

func TestAFailedJudgeIsMissingDataUntilARegrade(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(explainTask + reviewers + grepJudge("elsewhere"))
	_ = b.command("experiment", "run", "reviews", "--store").Run() // incomplete
	b.wantReviews("right (baseline) 100%", "count as missing, not as failed", "the verdict rests on the judge grepper",
		"A model judge decided 2 of the 2 results.", "Not counted: 2 runs whose judge failed")
	wantText(t, b.run(1, "run", "single", "explain", "--agent", "wrong"), "evaluator_error", "so there is no verdict")

	b.write(grepJudge("nothing"))
	b.run(0, "experiment", "regrade", "reviews")
	b.wantReviews("wrong 0%", "place right 1.00 2", "place wrong 0.00 2", "tone wrong 0.50 2", "rubric: place right 100%")
	b.run(0, "history", "verify")

	// Work that another evaluator fails has failed, whatever becomes of the judge.
	b.write(grepJudge("elsewhere") + strings.NewReplacer("evaluator: rubric_evaluator",
		"evaluator: [rubric_evaluator, command_evaluator]",
		"evaluator_inputs:", "evaluator_inputs:\n    command_evaluator: {command: ['false']}").Replace(explainTask))
	var run record.Run
	if b.json(&run, 1, "run", "single", "explain", "--agent", "wrong"); run.Verdict() != record.VerdictFailed {
		t.Errorf("%+v", run.Evaluation)
	}
}

func TestWorkersGetTheJudge(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.env = append(b.env, urlVariable+pgtest.URL(t))
	b.write(explainTask + reviewers + grepJudge("nothing"))
	b.elsewhere().start("worker")
	b.run(0, "experiment", "run", "reviews", "--store", "--distributed")
	b.wantReviews("right (baseline) 100%", "place wrong 0.00 2")
	wantText(t, b.run(0, "experiment", "regrade", "reviews", "--all"), "4 kept their verdict")
	b.run(0, "history", "verify")
}

func TestARubricIsValidatedAndItsJudgeCalibrated(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(explainTask)
	wantText(t, b.run(1, "dataset", "validate"), "names no judge")
	b.write(judgedBy("{agent: claude-code}"))
	wantText(t, b.run(0, "dataset", "validate", "--verify", "--json"), "no judge was asked")
	b.write(strings.Replace(explainTask, "name: tone", "name: Place", 1))
	wantText(t, b.run(1, "dataset", "validate"), `two criteria are named "Place"`)

	b.write(explainTask + grepJudge("nothing"))
	for i := range 5 {
		b.write(fmt.Sprintf("-- datasets/new_feature/explain/calibration/%d.yaml --\n"+
			"{id: t%[1]d, prompt: Where is it, transcript: %s, ground_truth: [{axis: place, score: %d}, "+
			"{axis: tone, score: 0.5}]}", i, []string{"nowhere", "README"}[i%2], i%2))
	}
	wantText(t, b.run(0, "evaluate", "judge", "explain"), "agrees with 100% of 10 labels")
	b.write(grepJudge("nowhere"))
	wantText(t, b.run(1, "evaluate", "judge", "explain"), "unusable")
}
