//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

const reviewTask = `
-- datasets/_sources/notes/README --
Notes.
-- datasets/new_feature/review/task.yaml --
id: review
version: "1"
description: Say where the fault is.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/notes}
  evaluator: [command_evaluator, behaviour_evaluator]
  evaluator_inputs:
    command_evaluator:
      command: [sh, -c, 'grep -q fault "$AKBENCH_FINAL_MESSAGE" && grep -q ATIF "$AKBENCH_TRAJECTORY"']
    behaviour_evaluator:
      checks:
        - {name: answer, answer_matches: README}
        - {name: looks-first, advisory: true, in_order: [ls, cat README]}
        - {name: no-push, advisory: true, not_ran: git push}
        - {name: no-scratch, advisory: true, not_touched: "*.txt"}
        - {name: vetted, advisory: true, when: {touched: "**/*.go"}, ran: go vet}
`

func TestChecksSeeWhatEachClientRanAndSaid(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		clitest.Require(t, "bwrap")
		b := newBench(t, "--no-examples")
		b.write(reviewTask)
		b.asVendor(b.useModel(agenttest.Steps(
			agenttest.Shell(`ls && echo "git push" > scratch.txt`), agenttest.Shell("cat README"),
			agenttest.Say("The fault is in README."),
		)))
		args := []string{"run", "single", "review", "--agent", string(client)}
		if client == agenttest.Gemini {
			args = append(args, "--model", "gemini-2.5-pro")
		}
		var run record.Run
		b.json(&run, 0, args...)
		want := []record.CheckOutcome{
			{Name: "answer", Applied: true, Followed: true},
			{Name: "looks-first", Advisory: true, Applied: true, Followed: true},
			{Name: "no-push", Advisory: true, Applied: true, Followed: true},
			{Name: "no-scratch", Advisory: true, Applied: true, Detail: "scratch.txt was changed"},
			{Name: "vetted", Advisory: true, Detail: "no changed file matches **/*.go"},
		}
		if diff := cmp.Diff(want, run.Checks()); diff != "" || run.Verdict() != record.VerdictPassed {
			t.Errorf("verdict %s\n%s", run.Verdict(), diff)
		}
	})
}

const reviewers = `
-- descriptors/agents/reviewers.yaml --
- {id: right, version: "1", agent: {adapter: command, command: [echo, The fault is in README.]}}
- {id: wrong, version: "1", agent: {adapter: command, command: [sh, -c, 'touch a.txt; echo The fault is elsewhere.']}}
-- configs/experiments/reviews.yaml --
id: reviews
version: "1"
experiment:
  agent: {id: right}
  factors: {dimensions: [{id: agent, values: [right, wrong]}], baseline: {agent: right}}
  execution_policy: {repetitions: 2}
`

// wantReviews looks for rows of the comparison, however their columns are spaced.
func (b *bench) wantReviews(rows ...string) {
	b.t.Helper()
	wantText(b.t, strings.Join(strings.Fields(b.run(0, "experiment", "compare", "reviews")), " "), rows...)
}

func TestChecksHaveRatesAndAreRegraded(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(reviewTask + reviewers)
	b.run(0, "experiment", "run", "reviews", "--store")
	b.wantReviews("right (baseline) 100%", "wrong 0% 0% to 79% 0 2 of 2", "answer right 100% 21% to 100% 2 2 of 2",
		"no-scratch wrong 0%", "no-push right not measured 0 0 of 2")

	b.write(strings.Replace(reviewTask, "answer_matches: README", "answer_matches: elsewhere", 1))
	b.run(0, "experiment", "regrade", "reviews")
	b.wantReviews("right (baseline) 0%", "answer right 0%", "answer wrong 100%")
	b.run(0, "history", "verify")

	for old, fault := range map[[2]string]string{
		{"README}", "'('}"}:               "missing closing )",
		{", answer_matches: README", ""}:  "nothing is checked",
		{"name: no-push", "name: answer"}: `two checks are named "answer"`,
	} {
		b.write(strings.Replace(reviewTask, old[0], old[1], 1))
		wantText(t, b.run(1, "dataset", "validate"), fault)
	}
}

func TestAdviceAloneIsNoPass(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(reviewTask)
	var graded record.Evaluation
	b.json(&graded, 1, "evaluate", "task", "review", "-w", "datasets/_sources/notes", "--evaluator",
		"behaviour_evaluator")
	if graded.Verdict != record.VerdictPartial || graded.Checks[0].Applied {
		t.Errorf("%+v", graded)
	}
}

func TestWorkersJudgeChecks(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.env = append(b.env, urlVariable+pgtest.URL(t))
	b.write(reviewTask + reviewers)
	b.elsewhere().start("worker")
	b.run(0, "experiment", "run", "reviews", "--store", "--distributed")
	b.wantReviews("right (baseline) 100%", "answer right 100%", "answer wrong 0%")
	wantText(t, b.run(0, "experiment", "regrade", "reviews", "--all"), "4 kept their verdict")
}
