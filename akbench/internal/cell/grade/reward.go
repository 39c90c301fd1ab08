package grade

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/verifier"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// verifierLog is the artifact that holds what a verifier printed.
const verifierLog = "verifier.log"

// rewarded scores by the reward files of a task's verifiers, as Harbor does.
type rewarded struct {
	task.Reward
	steps int
}

func newRewarded(_ context.Context, e *evaluator) (scorer, error) {
	if err := e.needsImage(); err != nil {
		return nil, err
	}
	return rewarded{*cmp.Or(e.input.Reward, &task.Reward{}), len(e.start.Task.AllSteps())}, nil
}

// needsImage refuses a task that has no verifier for the evaluator to read.
func (e *evaluator) needsImage() error {
	if e.start.Task.InImage() {
		return nil
	}
	return task.ErrInvalid.New("%s reads a verifier, which only a task that lives in its image has", e.ID).
		WithHint("choose another evaluator, or give the task a container and no repository")
}

func (r rewarded) grade(_ context.Context, s submission) (Result, error) {
	var rewards []verifier.Rewards
	var tests []record.TestOutcome
	var remarks strings.Builder
	for _, v := range s.verified {
		step := readStep(v)
		if step.broken.Verdict != "" {
			step.broken.attachVerifiers(s.verified)
			return step.broken, nil
		}
		rewards, tests = append(rewards, step.rewards), append(tests, step.tests...)
		if r.steps > 1 {
			fmt.Fprintf(&remarks, "\n%s%s", inStep(v), step.rewards)
		}
		for _, remark := range step.remarks {
			fmt.Fprintf(&remarks, "\n%s%s", inStep(v), remark)
		}
	}
	result := r.judge(rewards)
	result.Details += remarks.String()
	result.tally(tests)
	result.attachVerifiers(s.verified)
	return result, nil
}

func (r rewarded) judge(steps []verifier.Rewards) Result {
	if len(steps) == 0 {
		return noVerifier()
	}
	rewards := verifier.Mean(steps)
	if r.Steps == task.FinalStep {
		rewards = steps[len(steps)-1]
	}
	value, err := rewards.Deciding(r.Name)
	if err != nil {
		return verdictf(record.VerdictEvaluatorError, "%v: name the one that decides in the evaluator's reward.name", err)
	}
	verdict := record.VerdictFailed
	// A mean of rewards that each reach the threshold may fall a rounding error short of it.
	if value >= *cmp.Or(r.PassAt, new(1.0))-1e-12 && len(steps) == r.steps {
		verdict = record.VerdictPassed
	} else if value > 0 {
		verdict = record.VerdictPartial
	}
	result := verdictf(verdict, "%s", rewards)
	if len(steps) < r.steps {
		result.Details += fmt.Sprintf("; the task ended after %d of its %d steps", len(steps), r.steps)
	}
	result.Score, result.Rewards = ratio(min(max(value, 0), 1), 1), rewards
	return result
}

// A stepResult is what one verifier found, or else a broken measurement.
type stepResult struct {
	rewards verifier.Rewards
	tests   []record.TestOutcome
	remarks []string
	broken  Result
}

func readStep(v containers.Verification) (step stepResult) {
	if step.broken = cutShort(v); step.broken.Verdict != "" {
		return step
	}
	rewards, remark, err := verifier.ReadRewards(v.Files)
	if step.rewards, step.tests = rewards, verifier.Tests(v.Files); remark != "" {
		step.remarks = append(step.remarks, remark)
	}
	for i := range step.tests {
		step.tests[i].Name = inStep(v) + step.tests[i].Name
	}
	if value, undecided := rewards.Deciding(""); undecided == nil && value >= 1 {
		return step
	}
	switch line, fatal := verifier.FailedInstall(v.Output, len(step.tests) > 0); {
	case fatal:
		step.broken = failedInstall(v, line)
	case err != nil:
		step.broken = verdictf(record.VerdictEvaluatorError, "%s%v; it %s%s: %s", inStep(v), err, v.Ended,
			missedHosts(v), testrun.LastLines(v.Output))
	case line != "":
		step.remarks = append(step.remarks, "the verifier went on after a failed download: "+line)
	}
	return step
}

// cutShort is the result of a verifier that reached a limit or was meddled with, whatever it had written until then.
func cutShort(v containers.Verification) Result {
	if len(v.Displaced) > 0 {
		// As missing data, it would be a way to keep failures out of the rate.
		result := verdictf(record.VerdictFailed, "%sa process that the agent had left removed or replaced %s during grading",
			inStep(v), listOf(v.Displaced))
		result.Score = ratio(0, 1)
		return result
	}
	switch v.Ended.Exceeded {
	case "":
		return Result{}
	case sandbox.TimeLimit:
		return verdictf(record.VerdictTimeout, "%sthe verifier %s%s", inStep(v), v.Ended, missedHosts(v))
	default:
		return verdictf(record.VerdictEvaluatorError, "%sthe verifier %s", inStep(v), v.Ended)
	}
}

func noVerifier() Result {
	return verdictf(record.VerdictEvaluatorError, "no verifier ran, and a diff does not hold a container's state")
}

func failedInstall(v containers.Verification, line string) Result {
	return verdictf(record.VerdictInfrastructureError, "%sthe verifier could not install its tools, so no test ran%s: %s",
		inStep(v), missedHosts(v), line)
}

func missedHosts(v containers.Verification) (text string) {
	if len(v.RefusedHosts) > 0 {
		text += " (the task's network does not allow " + listOf(v.RefusedHosts) + ")"
	}
	if len(v.UnreachedHosts) > 0 {
		text += " (no answer from " + listOf(v.UnreachedHosts) + ")"
	}
	return text
}

func inStep(v containers.Verification) string {
	if v.Step.Name == "" {
		return ""
	}
	return v.Step.Name + ": "
}

// tally records the tests, and counts them.
func (r *Result) tally(tests []record.TestOutcome) {
	r.Tests, r.Total = tests, len(tests)
	for _, test := range tests {
		switch test.Status {
		case record.TestPassed:
			r.Passed++
		case record.TestSkipped:
			r.Skipped++
		default:
			r.Failed++
		}
	}
}

// attachVerifiers keeps what each verifier printed and wrote. A step's name is its author's, so a number names its folder.
func (r *Result) attachVerifiers(verified []containers.Verification) {
	for i, v := range verified {
		var folder string
		if v.Step.Name != "" {
			folder = fmt.Sprint("step-", i+1)
		}
		r.attach(path.Join(folder, verifierLog), v.Output)
		for name, data := range v.Files {
			r.attach(path.Join(folder, "logs", path.Clean("/"+name)), data)
		}
	}
}
