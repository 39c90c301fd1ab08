package source

import "github.com/rigkit-dev/rigkit/shared/file/yamlfile"

// StateMachineFormat describes state-machine.yml for its JSON Schema. What it adds to StateMachine
// is a contract among agents, scripts and people, which agentrig does not act on.
type StateMachineFormat struct {
	Version int `json:"version" doc:"The version of this format: 1."`
	StateMachine
	Triggers struct {
		Kinds map[string]string `json:"kinds" doc:"What each kind of trigger means."`
	} `json:"triggers" doc:"What can move a task."`
	EventToState map[string]string `json:"event_to_state" doc:"The state to which each GitHub event leads."`
	Policy       struct {
		RequireExpectedStatus bool `json:"require_expected_status" doc:"Check a task's label just before changing it."`
	} `json:"transitions_policy" doc:"Rules for every transition."`
	Hooks          map[string]yamlfile.List `json:"hooks" doc:"The checks to run at each moment, such as pre_pr, pre_merge or nightly."`
	Reconciliation reconciliation           `json:"reconciliation" doc:"How often to compare the tasks with GitHub."`
	Recovery       recovery                 `json:"recovery" doc:"What happens to a task that its agent has left."`
	ModelTiers     map[string]tier          `json:"model_tiers" doc:"Groups of models, which a role names with model_tier."`
}

type reconciliation struct {
	ReadyIssues int `json:"poll_ready_issues_seconds" check:"min=1" doc:"Between looks for issues that are ready."`
	TaskPRs     int `json:"poll_task_prs_seconds" check:"min=1" doc:"Between looks at the tasks' pull requests."`
	Merged      int `json:"reconcile_merged_seconds" check:"min=1" doc:"Between looks for merged work."`
}

type recovery struct {
	Enabled    bool    `json:"enabled" doc:"Whether stuck tasks are put back."`
	Scan       int     `json:"scan_seconds" check:"min=1" doc:"Between looks for stuck tasks."`
	ClaimGrace int     `json:"claim_grace_seconds" check:"min=0" doc:"How long a new claim is left alone."`
	StuckAfter float64 `json:"stuck_after_hours" check:"min=0" doc:"A claimed task with no activity for this long is stuck."`
	RequeueTo  string  `json:"requeue_to" doc:"The state to which a stuck task goes."`
}

type tier struct {
	Models yamlfile.List `json:"models" doc:"Model ids."`
	Use    string        `json:"use" doc:"The work that they are for."`
}
