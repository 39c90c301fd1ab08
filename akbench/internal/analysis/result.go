// Package analysis answers an experiment's question: is each variant better or
// worse than the baseline, or can the runs not tell?
//
// The unit of evidence is the task. A crash or timeout is a failure, and a run
// lost to the infrastructure is missing data, unless one arm loses clearly more.
package analysis

import (
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Unverified takes the place of a verdict when an arm was not what it claims to be,
// or when the runs were not all graded by the same rules.
const Unverified stats.Verdict = "unverified"

// Result is all that can be concluded from an experiment.
type Result struct {
	ExperimentUID string `json:"experiment_uid"`
	// Against is the earlier round or version that holds the baselines, if one does.
	Against string `json:"against,omitempty"`
	Status  string `json:"status"`
	// Answer is the conclusion about success, in a sentence or a few.
	Answer  string `json:"answer"`
	Planned int    `json:"planned"`
	Scored  int    `json:"scored"`
	// Stop is nil unless the experiment stopped early. The arms then hold only the runs up to it.
	Stop *Stop `json:"stopped,omitempty"`
	// Chosen is nil unless earlier runs chose the tasks.
	Chosen *experiment.Chosen `json:"chosen_tasks,omitempty"`
	// Judged counts the results that rest on a model judge, and Unjudged the runs that have none because it failed.
	Judged   int `json:"judged,omitempty"`
	Unjudged int `json:"unjudged,omitempty"`
	// K is the number of tries that pass@k and pass^k stand for.
	K           int          `json:"k"`
	Arms        []*Arm       `json:"variants"`
	Comparisons []Comparison `json:"comparisons"`
	// Effects are given where several factors vary, and Parts for an ablation.
	Effects []MainEffect `json:"effects"`
	Parts   []Part       `json:"parts,omitempty"`
	// Lifts are given for a memory experiment.
	Lifts    []Lift   `json:"knowledge_lift,omitempty"`
	Warnings []string `json:"warnings"`
}

// Arm is how one variant did.
type Arm struct {
	UID      string `json:"variant_uid"`
	Label    string `json:"label"`
	Baseline bool   `json:"is_baseline"`
	Control  bool   `json:"control"`
	// Learning marks the arm that fills a memory store. Its tasks are its own, so it is compared with none.
	Learning bool `json:"learning,omitempty"`

	Planned  int `json:"planned"`
	Scored   int `json:"scored"`
	Passed   int `json:"passed"`
	Timeouts int `json:"timeouts"`
	Crashes  int `json:"crashes"`
	// Failures counts the scored runs that did not pass, by kind.
	Failures map[record.FailureKind]int `json:"failures"`
	// Faults counts the runs that met a fault, also those that a later try gave a result.
	Faults int `json:"faults"`

	// Success is nil until a run is scored.
	Success *stats.Rate `json:"success"`
	// IfMissing is the rate had the missing runs all failed, and all passed.
	IfMissing *stats.Interval `json:"success_if_missing,omitempty"`
	PassAtK   *float64        `json:"pass_at_k"`
	PassAllK  *float64        `json:"pass_hat_k"`

	// Cost, Tokens and Seconds are means over the scored runs.
	Cost    Figure `json:"cost_usd"`
	Tokens  Figure `json:"tokens"`
	Seconds Figure `json:"seconds"`
	// CostPerSolve is all that the scored runs cost, failures included, over the passes.
	CostPerSolve Figure `json:"cost_per_solve_usd"`

	AgentVersions []string  `json:"agent_versions"`
	Plugins       []*Plugin `json:"plugins,omitempty"`
	// Checks are the rates of the tasks' behaviour checks.
	Checks []*CheckRate `json:"checks,omitempty"`
	// Judging is set if a model judged any of its runs.
	Judging *Judging `json:"judging,omitempty"`
	// Unverified says why the arm is not known to be what it claims.
	Unverified []string `json:"unverified,omitempty"`
}

// Figure is a number, or the reason why there is none.
type Figure struct {
	Value  *float64 `json:"value"`
	Reason string   `json:"reason,omitempty"`
}

// Plugin counts the scored runs of an arm in which a plugin reached each state.
type Plugin struct {
	ID        string `json:"id"`
	Enabled   bool   `json:"enabled"`
	Runs      int    `json:"runs"`
	Installed int    `json:"installed"`
	Loaded    int    `json:"loaded"`
	// Used is nil when there was no way to see.
	Used *int `json:"used"`

	// differed says, by the id of a like plugin, whether text that it lacks ever reached the model.
	differed map[string]bool
	// toolTokens is the most that its servers' tools were seen to add to a request.
	toolTokens int
}

// Comparison sets one variant against the baseline on one metric.
type Comparison struct {
	Variant     string `json:"variant"`
	VariantUID  string `json:"variant_uid"`
	Baseline    string `json:"baseline"`
	BaselineUID string `json:"baseline_uid"`
	Metric      string `json:"metric"`
	Effect
}

// Effect is a difference with its uncertainty.
type Effect struct {
	// Difference is the variant's rate minus the baseline's. Where Relative, it
	// is their ratio minus one, so -0.25 is a quarter less.
	Difference *float64        `json:"difference"`
	Relative   bool            `json:"relative"`
	Interval   *stats.Interval `json:"interval"`
	// P is adjusted for the other comparisons of its family; the interval is not.
	// Both allow for the looks of an experiment that may stop early.
	P           *float64      `json:"p"`
	UnadjustedP *float64      `json:"p_unadjusted"`
	Verdict     stats.Verdict `json:"verdict"`
	// Margin is nil unless the file or the gate gives the metric one.
	Margin *Margin `json:"margin,omitempty"`
	// Reason explains a missing figure or a withheld verdict.
	Reason string `json:"reason,omitempty"`
	// Tasks counts those that both arms have; the variant did better on Wins of
	// them and worse on Losses.
	Tasks  int `json:"tasks"`
	Wins   int `json:"wins"`
	Losses int `json:"losses"`

	// gains holds each task's difference within [-1, 1], positive where the variant did better.
	gains []float64
	// gain is positive if the variant did better overall.
	gain float64
	// ratio is the test of a Relative effect.
	ratio stats.Ratio
	// mayBeWorse says why a verdict other than worse does not rule that out.
	mayBeWorse string
}

// Lift is what memory gained in one type of scenario: replay against fresh.
type Lift struct {
	Variant      string `json:"variant"`
	ScenarioType string `json:"scenario_type"`
	Effect
}

// Arm returns the arm with that uid, or nil.
func (r *Result) Arm(uid string) *Arm {
	for _, arm := range r.Arms {
		if arm.UID == uid {
			return arm
		}
	}
	return nil
}
