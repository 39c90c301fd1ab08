// Package eval runs scenarios: the producer works in a throwaway copy, checks
// run in a fresh one, a judge scores the rest, and the grade is stored.
package eval

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A trial is one attempt at one scenario.
type trial struct {
	*Plan
	project   *project
	record    results.Record
	scores    []judge.Score
	artifacts map[string][]byte // by the end of their file names
	stored    bool
}

// run fills in the record. Its error means that the trial was not measured.
func (t *trial) run(ctx context.Context) error {
	s := t.project.scenario
	diff, err := t.produce(ctx)
	var checked []scenario.CheckResult
	if err == nil {
		if checked, err = t.project.Check(ctx, diff); err != nil {
			err = fmt.Errorf("the checks could not run: %w", err)
		}
	}
	if errors.Is(err, attempt.ErrUnusable) {
		t.scores = []judge.Score{{Axis: "scope", Confidence: 1, Evidence: err.Error(), FromCheck: true}}
		return nil
	}
	if err != nil {
		return err
	}
	screen := t.Agents.Producer.Screen
	for i := range checked {
		checked[i].Evidence = screen.String(checked[i].Evidence, nil)
	}
	t.scores = scenario.Scores(checked)
	t.artifacts["diff.patch"] = screen.Bytes(diff.Patch(), nil)
	if t.artifacts["oracle.json"], err = evaldir.Encode(checked); err != nil {
		return err
	}
	return t.judge(ctx, judge.Case{
		Prompt: s.Prompt, Brief: s.Brief, Axes: s.Judged,
		Diff: string(t.artifacts["diff.patch"]), Transcript: string(t.artifacts["transcript.md"]),
		Name: "judging " + t.record.TrialName(), CheckResults: t.artifacts["oracle.json"],
	})
}

// produce has the agent do the task. One that crashes or runs out of time is
// graded on what it left; a fault of its provider is an error.
func (t *trial) produce(ctx context.Context) (workspace.Diff, error) {
	parent, err := os.MkdirTemp("", "agentrig-")
	if err != nil {
		return nil, err
	}
	defer workspace.Discard(parent)
	s := t.project.scenario
	dirs, err := attempt.NewDirs(parent, func(dir string) error { return t.project.checkout(ctx, dir) })
	if err != nil {
		return nil, err
	}
	result, err := t.Agents.Producer.At(t.record.TrialName()).Run(ctx, dirs, s.Prompt, s.Requires...)
	if err != nil {
		return nil, err
	}
	t.artifacts["transcript.md"] = judge.Transcript(result, t.Agents.Producer.Screen, judge.StepLength)
	if result.Status == transcript.InfrastructureError || result.Status == transcript.InvalidConfiguration {
		return nil, fmt.Errorf("%s failed: %s", t.Agents.Producer.Name, result.Error)
	}
	t.record.TimedOut = result.Status == transcript.Timeout
	if result.Usage != nil {
		t.record.Tokens = new(result.Usage.Total())
	}
	diff, _, err := dirs.Collect(ctx, t.project.base, nil)
	return diff, err
}

func (t *trial) judge(ctx context.Context, c judge.Case) error {
	if t.Agents.Judge == nil || len(c.Axes) == 0 {
		for _, axis := range c.Axes {
			t.scores = append(t.scores, judge.Score{Axis: axis.Name, Evidence: "unobserved: there was no judge"})
		}
		return nil
	}
	scores, err := t.Agents.Judge.Judge(t.Rubric).Score(ctx, c)
	if err != nil {
		return fmt.Errorf("the judge failed: %w", err)
	}
	t.scores = append(t.scores, scores...)
	t.artifacts["judge.json"], err = evaldir.Encode(map[string][]judge.Score{"axes": scores})
	return err
}
