package grade

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
)

// A scorer is the code behind one kind of evaluator.
type scorer interface {
	grade(ctx context.Context, s submission) (Result, error)
}

// A kind is one of the kinds of evaluator that a descriptor can name.
type kind struct {
	// bind checks the evaluator's settings for one task.
	bind func(context.Context, *evaluator) (scorer, error)
	// advisory is set for one that can lower a pass to partial, but never decides.
	advisory bool
	// inImage is set for one that can judge a task which has no workspace.
	inImage bool
}

var kinds = map[descriptor.EvaluatorKind]kind{
	descriptor.GoTestEvaluator:         {bind: suiteOf[testrun.GoTest]},
	descriptor.PytestEvaluator:         {bind: suiteOf[testrun.Pytest]},
	descriptor.JUnitEvaluator:          {bind: suiteOf[testrun.Reporting]},
	descriptor.MutationEvaluator:       {bind: newMutation},
	descriptor.CommandEvaluator:        {bind: newExitStatus},
	descriptor.PythonEvaluator:         {bind: newScript},
	descriptor.StaticAnalysisEvaluator: {bind: newExitStatus, advisory: true},
	descriptor.DiffEvaluator:           {bind: newOverlap, advisory: true},
	descriptor.BehaviourEvaluator:      {bind: newChecklist, inImage: true},
	descriptor.RubricEvaluator:         {bind: newRubric},
	descriptor.RewardEvaluator:         {bind: newRewarded, inImage: true},
	descriptor.TestLogEvaluator:        {bind: newLogged, inImage: true},
}

// suiteOf grades by the tests that the runner R reports.
func suiteOf[R interface {
	~struct{ Given []string }
	testrun.Runner
}](ctx context.Context, e *evaluator) (scorer, error) {
	return newSuite(ctx, e, R{Given: e.input.Command})
}
