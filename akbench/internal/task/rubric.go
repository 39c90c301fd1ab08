package task

import (
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
)

// rubricProblems lists what would keep the rubric, which the task calls id, from being scored.
func (t *Task) rubricProblems(e *descriptor.Evaluator, id string, registry *descriptor.Registry) (problems []string) {
	criteria := slices.Concat(e.Criteria, t.EvaluatorInputs[id].Criteria)
	if len(criteria) == 0 {
		problems = append(problems, fmt.Sprintf("%s has no criteria: list them under evaluator_inputs.%[1]s.criteria", id))
	}
	if err := descriptor.DistinctCriteria(criteria); err != nil {
		problems = append(problems, err.Error()+": rename one of them")
	}
	if e.Judge == nil {
		if slices.ContainsFunc(criteria, func(c descriptor.Criterion) bool { return !c.Advisory }) {
			problems = append(problems,
				fmt.Sprintf("%s names no judge: set evaluator.judge to {agent: ID, model: NAME} in %s", id, e.File))
		}
		return problems
	}
	_, err := registry.Agents.Find(e.Judge.Agent)
	if err == nil && e.Judge.Runtime != "" {
		_, err = registry.Runtimes.Find(e.Judge.Runtime)
	}
	if err != nil {
		problems = append(problems, "the judge of "+id+": "+withHint(err))
	}
	return problems
}
