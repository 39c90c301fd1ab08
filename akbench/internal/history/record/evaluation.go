package record

// Verdict is an evaluator's judgement. Only VerdictPassed is a success.
type Verdict string

// The verdicts.
const (
	VerdictPassed              Verdict = "passed"
	VerdictPartial             Verdict = "partial"
	VerdictFailed              Verdict = "failed"
	VerdictRegression          Verdict = "regression" // a test that passed before now fails
	VerdictTimeout             Verdict = "timeout"
	VerdictEvaluatorError      Verdict = "evaluator_error"
	VerdictInfrastructureError Verdict = "infrastructure_error"
)

// Broken reports whether the measurement failed, so that v says nothing about the work.
func (v Verdict) Broken() bool {
	return v == VerdictEvaluatorError || v == VerdictInfrastructureError || v == VerdictTimeout
}

// Evaluation is the result of grading one diff.
type Evaluation struct {
	EvaluatorID      string  `json:"evaluator_id"`
	EvaluatorVersion string  `json:"evaluator_version"`
	Verdict          Verdict `json:"verdict"`
	// Score runs from 0 to 1. It is nil when the measurement broke.
	Score *float64 `json:"score"`

	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Total   int `json:"total"`

	DurationSeconds float64 `json:"duration_seconds"`
	// Details explains the verdict in a sentence or two.
	Details string        `json:"details"`
	Tests   []TestOutcome `json:"tests,omitempty"`
	// TouchesRunner holds a file:line for each file in which the diff reaches for the test runner.
	TouchesRunner []string `json:"touches_runner,omitempty"`
	// Checks holds the outcomes of the behaviour checks, of all evaluators.
	Checks []CheckOutcome `json:"checks,omitempty"`
	// Rewards holds a verifier's numbers as it gave them, or their means over the task's steps.
	Rewards map[string]float64 `json:"rewards,omitempty"`
	// Judgements holds what each model judge said. Its criteria are among the Checks too.
	Judgements []Judgement `json:"judgements,omitempty"`
	// Parts holds each evaluator's own result when a task names several.
	Parts []Evaluation `json:"parts,omitempty"`
}

// TestStatus is how one test ended.
type TestStatus string

// The ways a test can end.
const (
	TestPassed  TestStatus = "passed"
	TestFailed  TestStatus = "failed"
	TestSkipped TestStatus = "skipped"
	TestMissing TestStatus = "missing" // required, but never reported
)

// TestOutcome is one test's result, by name.
type TestOutcome struct {
	Name    string     `json:"name"`
	Status  TestStatus `json:"status"`
	Message string     `json:"message,omitempty"`
	// Regressed marks a test that passed on the untouched task and does not now.
	Regressed bool `json:"regressed,omitempty"`
}
