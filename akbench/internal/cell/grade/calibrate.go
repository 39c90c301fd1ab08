package grade

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

// A Calibration says how well a task's judge agrees with scores that are known.
type Calibration struct {
	judge.CalibrationScore
	Trials []judge.CalibrationResult `json:"trials"`
	Cost   record.Cost               `json:"cost"`
}

// Calibrate has the judge of the task's first rubric score the labelled trials in dir.
func (g *Grader) Calibrate(
	ctx context.Context, start *checkout.Start, dir string, options Options, progress func(done, total int),
) (*Calibration, error) {
	evaluators, err := g.evaluatorsFor(ctx, start, options)
	if err != nil {
		return nil, err
	}
	rubrics := rubricsOf(evaluators)
	if len(rubrics) == 0 {
		return nil, exitcode.Usage("task %s has no rubric", start.Task.UID()).
			WithHint("add rubric_evaluator to it, or name an evaluator of the kind rubric with --evaluator")
	}
	r := rubrics[0]
	set, err := judge.LoadCalibrationFolder(dir, r.scale)
	switch {
	case err != nil:
		return nil, err
	case !judge.CanCalibrate(set):
		return nil, exitcode.New("invalid_calibration",
			"%s needs at least %d labels, with two or more different scores", dir, judge.MinLabels).
			WithHint("add YAML files there, each with an id, a prompt, a transcript or a diff, and ground_truth")
	case r.Judge == nil:
		return nil, r.noJudge()
	}
	if err := r.checkJudge(ctx); err != nil {
		return nil, err
	}
	for i := range set {
		set[i].Brief = r.answerKey
	}
	var h hearing
	trials, err := r.judgeFor(&h).Calibrate(ctx, set, 1, func(done int) { progress(done, len(set)) })
	if err != nil {
		return nil, err
	}
	return &Calibration{CalibrationScore: judge.Summarise(trials).Judges[0], Trials: trials, Cost: h.Cost}, nil
}

// Err is nil if the judge can be trusted.
func (c *Calibration) Err() error {
	if c.OK {
		return nil
	}
	return exitcode.New("judge_not_calibrated", "the judge %s agrees with %.1f%% of %d labels, and needs %.0f%%",
		c.Judge, 100*c.Agreement, c.Labels, 100*judge.MinAgreement).
		WithHint("say more exactly what earns each score, correct wrong labels, or name another judge")
}
