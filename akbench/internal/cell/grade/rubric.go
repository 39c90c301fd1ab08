package grade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const (
	// judgeTries allows for one unusable answer, or one passing fault.
	judgeTries   = 2
	reasonLength = 1000
	// workType is the one type of a rubric, and the default of a calibration trial.
	workType = "run"
)

// A rubric has a model score what no program can check.
type rubric struct {
	*evaluator
	criteria  []descriptor.Criterion
	scale     *judge.Rubric
	answerKey string
	judges    func() (Judges, error)
	// decides is set unless all the criteria are advisory.
	decides bool
}

func newRubric(_ context.Context, e *evaluator) (scorer, error) {
	r := &rubric{evaluator: e, criteria: slices.Concat(e.Criteria, e.input.Criteria), scale: judge.NewRubric()}
	if len(r.criteria) == 0 {
		return nil, e.lacks("criteria")
	}
	if err := descriptor.DistinctCriteria(r.criteria); err != nil {
		return nil, e.start.Task.Errorf("%v", err).WithHint("rename one of them")
	}
	axes := map[string]judge.Axis{}
	for _, c := range r.criteria {
		axes[c.Name] = judge.Axis{Description: c.Description, Weight: c.Weight, Veto: c.Required}
		r.decides = r.decides || !c.Advisory
	}
	r.scale.Types = map[string]judge.Type{workType: {Categories: map[string]map[string]judge.Axis{"": axes}}}
	r.scale.PassThreshold = *cmp.Or(e.input.PassScore, &r.scale.PassThreshold)
	var err error
	if key := e.input.AnswerKey; key != "" {
		r.answerKey, err = textfile.Read(e.taskPath(key), task.MaxPromptSize)
	}
	return r, err
}

// checkJudge proves that the judge can run. A rubric that only advises can do without one.
func (r *rubric) checkJudge(ctx context.Context) error {
	if r.Judge == nil && r.decides {
		return r.noJudge()
	} else if r.Judge == nil {
		return nil
	}
	judges, err := r.judges()
	if err == nil {
		err = judges.Check(ctx, *r.Judge)
	}
	if err != nil {
		return fmt.Errorf("the judge of %s: %w", r.ID, err)
	}
	return nil
}

func (r *rubric) noJudge() error {
	return exitcode.New("judge_missing", "%s names no judge", r.ID).
		WithHint("set evaluator.judge to {agent: ID, model: NAME} in %s", r.File)
}

func (r *rubric) grade(ctx context.Context, s submission) (Result, error) {
	switch {
	case !r.decides && (r.Judge == nil || s.role != agentsWork):
		result := verdictf(record.VerdictPartial, "not scored, since no judge is named in the evaluator's descriptor")
		if result.abstains = true; r.Judge != nil {
			result.Details = "not scored"
		}
		return result, nil
	case s.role == untouched:
		return verdictf(record.VerdictFailed, "there is no work to judge"), nil
	case s.role == solved: // proving a task costs nothing; see unjudged
		return verdictf(record.VerdictPassed, "the solution was not shown to the judge"), nil
	case r.Judge == nil:
		return Result{}, r.checkJudge(ctx)
	}
	var h hearing
	model := r.judgeFor(&h)
	var scores []judge.Score
	work, err := r.blindCase(ctx, s)
	if err == nil {
		for range judgeTries {
			if scores, err = model.Score(ctx, work); err == nil || ctx.Err() != nil {
				break
			}
		}
	}
	var result Result
	if err != nil {
		h.Error = output.Clip(h.screen.String(err.Error(), nil), reasonLength)
		result = r.withoutScores(&h)
	} else {
		result = r.withScores(&h, scores)
	}
	h.Decides, result.abstains = r.decides, !r.decides
	result.Judgements = []record.Judgement{h.Judgement}
	result.attach("judged-transcript.md", []byte(work.Transcript))
	result.attach("judged-diff.patch", []byte(work.Diff))
	return result, nil
}

// checkName is the name under which a criterion gets a rate, as a behaviour check does.
func checkName(c descriptor.Criterion) string { return "rubric: " + c.Name }

func (r *rubric) withoutScores(h *hearing) Result {
	result := verdictf(record.VerdictEvaluatorError, "the judge %s failed, so there is no verdict: %s", h.Judge, h.Error)
	if !r.decides {
		result = h.excused()
	}
	for _, c := range r.criteria {
		result.Checks = append(result.Checks,
			record.CheckOutcome{Name: checkName(c), Advisory: c.Advisory, Detail: "the judge failed"})
	}
	return result
}

// excused is the result of a failed judge on whom nothing rests.
func (h *hearing) excused() Result {
	return verdictf(record.VerdictPartial, "the judge %s failed, so the scores are missing: %s", h.Judge, h.Error)
}

func (r *rubric) withScores(h *hearing, scores []judge.Score) Result {
	var deciding []judge.Score
	var checks []record.CheckOutcome
	for i, c := range r.criteria {
		s := scores[i]
		if !s.Observed() { // left out of the mean, it would reward saying nothing
			s.Score, s.Confidence, s.Evidence = 0, 1, cmp.Or(s.Evidence, "the work shows nothing of it")
		}
		reason := output.Clip(strings.Join(strings.Fields(h.screen.String(s.Evidence, nil)), " "), reasonLength)
		h.Criteria = append(h.Criteria,
			record.CriterionScore{Name: c.Name, Score: s.Score, Reason: reason, Advisory: c.Advisory})
		checks = append(checks,
			record.CheckOutcome{Name: checkName(c), Applied: true, Followed: s.Score == 1, Advisory: c.Advisory})
		if !c.Advisory {
			deciding = append(deciding, s)
		}
	}
	result := verdictf(record.VerdictPartial, "the judge %s only advises", h.Judge)
	if r.decides {
		grade := r.scale.Grade(workType, deciding)
		result = verdictf(record.VerdictPassed, "by the judge %s, it scores %g", h.Judge, *grade.Aggregate)
		if !grade.Pass {
			words := strings.NewReplacer("veto axis ", "the required ", "axis ", "", "aggregate ", "")
			result.Verdict, result.Details = record.VerdictFailed, result.Details+"; "+words.Replace(*grade.FailReason)
		}
		result.Score = grade.Aggregate
	}
	result.Checks = checks
	return result
}

// excuseJudges takes the say from each judge of work that another evaluator has failed. As missing data, such a
// run would leave the success rate, and a judge's fault would be better for the agent than its verdict.
func excuseJudges(evaluators []*evaluator, results []Result) {
	failed := false
	for i, r := range results {
		failed = failed || len(r.Judgements) == 0 && !r.abstains && !kinds[evaluators[i].Kind].advisory &&
			r.Verdict != record.VerdictPassed && !r.Verdict.Broken()
	}
	for i := range results {
		r := &results[i]
		if !failed || len(r.Judgements) == 0 {
			continue
		}
		if r.Judgements[0].Decides = false; r.Verdict.Broken() {
			excused := (&hearing{Judgement: r.Judgements[0]}).excused()
			r.Verdict, r.Score, r.Details, r.abstains = excused.Verdict, excused.Score, excused.Details, true
		}
	}
}

// rubricsOf returns those of the evaluators that have a model judge.
func rubricsOf(evaluators []*evaluator) (rubrics []*rubric) {
	for _, e := range evaluators {
		if r, ok := e.kind.(*rubric); ok {
			rubrics = append(rubrics, r)
		}
	}
	return rubrics
}

// checkJudges is checkJudge for all the rubrics.
func checkJudges(ctx context.Context, evaluators []*evaluator) error {
	for _, r := range rubricsOf(evaluators) {
		if err := r.checkJudge(ctx); err != nil {
			return err
		}
	}
	return nil
}

// unjudged says what verifying a task leaves unproven, since it asks no model.
func unjudged(evaluators []*evaluator) (notes []string) {
	for _, r := range rubricsOf(evaluators) {
		if r.decides {
			notes = append(notes, fmt.Sprintf("no judge was asked, so %s is unproven: it was taken to fail the "+
				"untouched task and to pass the solution; try it with the agents noop and reference", r.ID))
		}
	}
	return notes
}
