package task

// Reward says how reward_evaluator turns a verifier's numbers into a verdict.
type Reward struct {
	Name   string   `json:"name,omitempty" doc:"The reward that decides. Default: the one named reward, or the only one, or the lowest."`
	PassAt *float64 `json:"pass_at,omitempty" doc:"The least reward that passes. Default: 1."`
	Steps  string   `json:"steps,omitempty" choices:"mean,final" doc:"What counts of several steps. Default: mean."`
}

// FinalStep is the Reward.Steps by which only the last step that ran counts.
const FinalStep = "final"

// TestLog says how test_log_evaluator reads what a verifier prints.
type TestLog struct {
	Format     LogFormat `json:"format" check:"required" choices:"pytest,unittest,sympy" doc:"The test runner."`
	FailToPass []string  `json:"fail_to_pass" check:"required" doc:"The tests that must pass."`
	PassToPass []string  `json:"pass_to_pass,omitempty" doc:"The tests that must pass or be skipped."`
}

// LogFormat names a test runner by what it prints.
type LogFormat string

// The logs that can be read.
const (
	PytestLog   LogFormat = "pytest"
	UnittestLog LogFormat = "unittest"
	SympyLog    LogFormat = "sympy"
)

// The lines that a verifier prints around its test log. The runner's exit status follows LogEnd on its line.
const (
	LogStart = "akbench: the tests start"
	LogEnd   = "akbench: the tests ended with status"
)
