package descriptor

import "github.com/rigkit-dev/rigkit/shared/file/yamlfile"

// Evaluator declares a way to grade a diff.
type Evaluator struct {
	Header
	EvaluatorSpec `json:"evaluator" check:"required" doc:"A way to grade."`
}

// EvaluatorSpec is the body of an evaluator descriptor.
type EvaluatorSpec struct {
	Kind                 EvaluatorKind    `json:"kind" check:"required" doc:"Which of akbench's graders does the work."`
	Command              yamlfile.Command `json:"command,omitempty" doc:"The command to run where a task gives none."`
	Checks               []Check          `json:"checks,omitempty" check:"max=200" doc:"For the kind behaviour: checks for every task that names this evaluator."`
	Criteria             []Criterion      `json:"criteria,omitempty" doc:"For the kind rubric: criteria for every task that names this evaluator."`
	Judge                *Judge           `json:"judge,omitempty" doc:"For the kind rubric: the agent that scores."`
	RunsOutsideWorkspace bool             `json:"runs_outside_workspace" default:"true" doc:"For readers only: grading is always on a copy."`
	ResultKind           string           `json:"result_kind" default:"pass_fail" choices:"pass_fail,partial,score" doc:"The form of its result. For readers only."`
	Inputs               []string         `json:"inputs,omitempty" doc:"What it reads. For readers only."`
	Outputs              []string         `json:"outputs,omitempty" doc:"What it produces. For readers only."`
	Requires             []string         `json:"requires,omitempty" doc:"What it needs. For readers only."`
	Notes                string           `json:"notes,omitempty" doc:"Free text for readers."`
}

// EvaluatorKind picks the code that grades.
type EvaluatorKind string

// The kinds of evaluator.
const (
	PytestEvaluator         EvaluatorKind = "pytest"
	GoTestEvaluator         EvaluatorKind = "go_test"
	JUnitEvaluator          EvaluatorKind = "junit"
	MutationEvaluator       EvaluatorKind = "mutation"
	CommandEvaluator        EvaluatorKind = "command"
	StaticAnalysisEvaluator EvaluatorKind = "static_analysis"
	DiffEvaluator           EvaluatorKind = "diff"
	PythonEvaluator         EvaluatorKind = "python"
	BehaviourEvaluator      EvaluatorKind = "behaviour"
	RubricEvaluator         EvaluatorKind = "rubric"
	RewardEvaluator         EvaluatorKind = "reward"
	TestLogEvaluator        EvaluatorKind = "test_log"
)

// Choices lists the kinds of evaluator.
func (EvaluatorKind) Choices() []string {
	return []string{
		"pytest", "go_test", "junit", "mutation", "command", "static_analysis", "diff", "python", "behaviour",
		"rubric", "reward", "test_log",
	}
}

// RunsTests reports whether the kind grades by named tests, so that a task needs hidden or required ones.
func (k EvaluatorKind) RunsTests() bool {
	return k == PytestEvaluator || k == GoTestEvaluator || k == JUnitEvaluator
}
