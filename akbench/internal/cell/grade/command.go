package grade

import (
	"context"
	"regexp"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A programScorer turns a measurement that broke into a failure if it works on code
// that is not the agent's. Otherwise, breaking the evaluator would beat failing.
type programScorer struct {
	*evaluator
	measure func(context.Context, workspace.Diff, *behaviour.Conduct) (Result, error)
	trusted concurrent.Memo[struct{}, Result]

	solved, untouched measurements
}

func (b *programScorer) grade(ctx context.Context, s submission) (Result, error) {
	admitted, restored := b.guard.Admit(s.diff)
	result, err := b.measure(ctx, admitted, s.conduct)
	if err == nil && b.worthRepeating(s, result) {
		result, err = b.secondChance(ctx, s, result)
	}
	result.noteRestored(restored)
	if err != nil || !result.Verdict.Broken() {
		return result, err
	}
	trusted, err := b.trusted.Get(struct{}{}, func() (Result, error) { return b.measure(ctx, b.start.Solution, nil) })
	if err == nil && !trusted.Verdict.Broken() {
		result.Verdict, result.Score = record.VerdictFailed, ratio(0, 1)
	}
	return result, err
}

// newExitStatus returns a scorer that goes by a command's exit status.
func newExitStatus(ctx context.Context, e *evaluator) (scorer, error) {
	command, analysis := e.input.Command, e.Kind == descriptor.StaticAnalysisEvaluator
	if analysis {
		command = testrun.FirstCommand(command, []string{"python", "-m", "ruff", "check", "--output-format=json", "."})
	}
	if len(command) == 0 {
		return nil, e.lacks("command")
	}
	measure := func(ctx context.Context, diff workspace.Diff, conduct *behaviour.Conduct) (result Result, err error) {
		err = e.inCopy([]workspace.Diff{diff}, func(t *testrun.Shell) error {
			if err := showConduct(t, conduct); err != nil {
				return err
			}
			ended, err := t.Run(ctx, command, nil)
			log := t.Log.Bytes()
			result = byExitStatus(ended, analysis)
			// Without a solution, a missing file or a hang may be the very thing that the agent was to fix.
			if !e.start.Task.HasSolution() &&
				(ended.Exceeded != "" || attempt.CouldNotStart(ended) && !toolNotFound().Match(log)) {
				result = verdictf(record.VerdictFailed, "the command %s: %s", ended, testrun.LastLines(log))
			}
			result.stopped = ended.Exceeded != ""
			result.attach("output.txt", log)
			return err
		})
		return result, err
	}
	b := &programScorer{evaluator: e, measure: measure}
	if analysis { // A linter runs none of the code.
		return b, e.require(ctx, command)
	}
	return exitStatus{programScorer: b}, e.require(ctx, command)
}

// toolNotFound matches a shell's complaint about a program that it looked for on the PATH.
var toolNotFound = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m): [^/:\s]+: (command )?not found$|^(/usr/bin/)?env: [^/\s]+: No such file`)
})

func byExitStatus(ended sandbox.Result, analysis bool) Result {
	verdict := record.VerdictFailed
	switch {
	case ended.OK():
		verdict = record.VerdictPassed
	case ended.Exceeded == sandbox.TimeLimit:
		verdict = record.VerdictTimeout
	case ended.Exceeded != "", attempt.CouldNotStart(ended):
		verdict = record.VerdictEvaluatorError
	case analysis:
		verdict = record.VerdictPartial
	}
	return verdictf(verdict, "the command %s", ended)
}
