// Package experiment is pure planning: the file, its factors, the design that crosses
// them, the order of the cells, and the budget. It imports neither the history nor the
// runner, so a simulation can drive it. Package bind ties a design to a real project.
package experiment

import (
	"errors"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// File is an experiment as its author wrote it.
type File struct {
	descriptor.Header
	Spec `json:"experiment" check:"required" doc:"What to compare, on which tasks, and how often."`

	// Source is the file's text.
	Source string `json:"-"`
	// Round counts from 1 how often the unchanged file has been run. 0 is the first too.
	Round int `json:"-"`
	node  *yamlfile.Node
}

// Spec is the body of an experiment.
type Spec struct {
	Type      string     `json:"type" default:"configuration" choices:"configuration,agent_comparison,model_comparison,knowledge_replay" doc:"agent_comparison and model_comparison require that factor, and knowledge_replay requires knowledge."`
	Agent     AgentRef   `json:"agent" check:"required" doc:"The agent of every variant, unless agent is a factor."`
	Plugins   []string   `json:"plugins,omitempty" doc:"Plugins that are on in every variant."`
	Execution Execution  `json:"execution" doc:"How the agent reaches its model."`
	Dataset   Dataset    `json:"dataset" doc:"The tasks to run."`
	Factors   Factors    `json:"factors" doc:"What differs between the variants."`
	Policy    Policy     `json:"execution_policy" doc:"Repetitions, concurrency, and the limits of one run."`
	Decision  Decision   `json:"decision,omitzero" doc:"The margins to prove, and whether to stop early."`
	Isolation Isolation  `json:"isolation" doc:"How runs are kept apart."`
	Knowledge *Knowledge `json:"knowledge,omitempty" doc:"For type: knowledge_replay."`

	Environment          *Ref       `json:"environment,omitempty" doc:"An environment descriptor that the machine must satisfy."`
	Evaluation           Evaluation `json:"evaluation" doc:"How runs are graded."`
	Metrics              []string   `json:"metrics,omitempty" doc:"Metrics to show besides success, cost, tokens and time."`
	RequiredCapabilities []string   `json:"required_capabilities,omitempty" doc:"Capabilities that every agent must have."`
	Limits               Limits     `json:"limits" doc:"A larger plan is refused."`
	Reporting            Reporting  `json:"reporting" doc:"The exports to write when a run of the experiment ends."`
}

// Ref names a descriptor: its newest version, unless one is given.
type Ref struct {
	ID      string `json:"id" check:"required" doc:"The descriptor's id."`
	Version string `json:"version,omitempty" doc:"Default: the newest."`
}

func (r Ref) String() string {
	if r.Version == "" {
		return r.ID
	}
	return r.ID + "@" + r.Version
}

// AgentRef names an agent and sets its parameters.
type AgentRef struct {
	Ref
	Config map[string]any `json:"config,omitempty" doc:"Parameters for every variant."`
}

// Execution says how agents reach their model.
type Execution struct {
	Mode    descriptor.Mode `json:"mode" default:"direct" doc:"direct: the agent calls its vendor. runtime and router: it calls a runtime through the meter."`
	Runtime *RuntimeRef     `json:"runtime,omitempty" doc:"The model server of every variant, unless runtime is a factor."`
}

// RuntimeRef names a model server.
type RuntimeRef struct {
	Ref
	Lifecycle descriptor.Lifecycle `json:"lifecycle,omitempty" doc:"Default: external, unless the runtime must be started."`
	Env       map[string]string    `json:"env,omitempty" doc:"Variables for a managed runtime."`
}

// Dataset selects the tasks.
type Dataset struct {
	ID      string  `json:"id,omitempty" doc:"A name for the selection, shown in the plan."`
	Version string  `json:"version,omitempty" doc:"The selection's version, shown in the plan."`
	Path    string  `json:"path,omitempty" doc:"A folder to take the tasks from. Default: the project's datasets."`
	Filters Filters `json:"filters" doc:"A task must pass all of them."`
	Sample  int     `json:"sample,omitempty" check:"min=1" doc:"Run only this many of the tasks, drawn at random by the seed."`
	Chosen  *Chosen `json:"chosen,omitempty" doc:"Says that earlier runs chose the task_ids. Such tasks cannot prove a margin."`
}

// Filters intersect, and an empty one admits every task.
type Filters struct {
	Categories   []string                `json:"categories,omitempty" doc:"Ids of categories. Default: all that are enabled."`
	Difficulties []descriptor.Difficulty `json:"difficulties,omitempty" doc:"Default: all."`
	TaskIDs      []string                `json:"task_ids,omitempty" doc:"Ids, id@version, or patterns such as invoice-*."`
}

// Factors says what varies.
type Factors struct {
	Strategy     string           `json:"strategy" default:"full_factorial" choices:"full_factorial,selected_factors,one_factor_at_a_time,pairwise,screening,mirrored_screening,custom_matrix" doc:"Which combinations of the factors' values become variants."`
	Dimensions   []FactorRef      `json:"dimensions,omitempty" doc:"The factors."`
	Selected     []string         `json:"selected,omitempty" doc:"For selected_factors: the factors to cross. The rest are pinned."`
	Baseline     map[string]any   `json:"baseline,omitempty" doc:"The variant that the others are compared with."`
	Combinations []map[string]any `json:"combinations,omitempty" doc:"For custom_matrix: one row for each variant. A row may add runtime_env."`
}

// FactorRef names a factor and its values.
type FactorRef struct {
	ID      string   `json:"id" check:"required" doc:"A dimension, a plugin, or a parameter of the agent. With plugins, any name."`
	Values  []any    `json:"values,omitempty" doc:"Default: all the dimension's values. null leaves a parameter unset."`
	Plugins []string `json:"plugins,omitempty" doc:"In place of values: versions of a plugin, of which each variant has one. The first is the baseline."`
}

// Validate checks that the factor has one kind of values.
func (f *FactorRef) Validate() error {
	if len(f.Values) > 0 && len(f.Plugins) > 0 {
		return errors.New("give either values or plugins")
	}
	return nil
}

// Validate checks that each list goes with its strategy.
func (f *Factors) Validate() error {
	switch {
	case (f.Strategy == "selected_factors") != (len(f.Selected) > 0):
		return errors.New("selected is required with strategy: selected_factors, and not allowed without it")
	case (f.Strategy == "custom_matrix") != (len(f.Combinations) > 0):
		return errors.New("combinations is required with strategy: custom_matrix, and not allowed without it")
	}
	return nil
}

// Policy says how the cells are run.
type Policy struct {
	Repetitions              int     `json:"repetitions" default:"1" check:"min=1,max=1000" doc:"Runs of each variant on each task."`
	Concurrency              int     `json:"concurrency" default:"1" check:"min=1,max=64" doc:"Runs at a time on one machine."`
	TimeoutSeconds           float64 `json:"timeout_seconds,omitempty" check:"min=1,max=604800" doc:"The agent's time limit, where the task sets none. No task may set a longer one."`
	EvaluationTimeoutSeconds float64 `json:"evaluation_timeout_seconds,omitempty" check:"min=1,max=604800" doc:"The time limit for grading."`
	MaxRunTokens             int64   `json:"max_run_tokens,omitempty" check:"min=1" doc:"Ends a run that has used this many tokens. It needs a runtime."`
	MaxRunCost               float64 `json:"max_run_cost,omitempty" check:"min=0" doc:"Ends a run that has cost this many US dollars. It needs a runtime."`
	RetryInfrastructure      int     `json:"retry_infrastructure_errors" check:"min=0,max=10" doc:"How many times to repeat a run that was lost to a fault not the agent's."`
	RetryAgentFailures       int     `json:"retry_agent_failures" doc:"Must be 0."`
	Seed                     *int64  `json:"seed,omitempty" doc:"Decides the order of the cells. Default: derived from the file."`
}

// Validate refuses to retry real failures.
func (p *Policy) Validate() error {
	if p.RetryAgentFailures != 0 {
		return errors.New(
			"retry_agent_failures must be 0, since retrying a failure inflates the success rate; raise " +
				"repetitions instead")
	}
	return nil
}

// Isolation says what runs may share, which is nothing.
type Isolation struct {
	WorkspacePerRun   bool `json:"workspace_per_run" default:"true" doc:"Must be true."`
	FreshAgentSession bool `json:"fresh_agent_session" default:"true" doc:"Must be true."`
	CleanAgentContext bool `json:"clean_agent_context" default:"true" doc:"Must be true."`
	CleanupWorkspace  bool `json:"cleanup_workspace" default:"true" doc:"false keeps each run's workspace."`
}

// Evaluation says how runs are graded.
type Evaluation struct {
	Evaluators []string `json:"evaluators,omitempty" doc:"These replace each task's own."`
	Checks     []string `json:"checks,omitempty" doc:"Evaluators of the kind behaviour, whose checks are judged on every run and only advise."`
	Baseline   string   `json:"baseline" default:"base_state" choices:"base_state,none" doc:"With none, no verdict is a regression."`
}

// Limits refuse a plan that is larger than its author meant.
type Limits struct {
	MaxRuns     int `json:"max_runs,omitempty" check:"min=1" doc:"The most runs in the plan."`
	MaxVariants int `json:"max_variants,omitempty" check:"min=1" doc:"The most variants in the plan."`
	MaxTasks    int `json:"max_tasks,omitempty" check:"min=1" doc:"The most tasks in the plan."`
}

// Reporting names the exports to write when the experiment's run ends.
type Reporting struct {
	HTML bool `json:"generate_html" doc:"Write the HTML report."`
	JSON bool `json:"generate_json" doc:"Write the JSON export."`
	CSV  bool `json:"generate_csv" doc:"Write the CSV export."`
}

// Load reads an experiment's file.
func Load(path string) (*File, error) {
	text, err := textfile.Read(path, yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Load for text in memory. Errors call it name.
func Parse(name, text string) (*File, error) {
	node, err := yamlfile.ParseOne(name, text)
	if err != nil {
		return nil, err
	}
	file := &File{Source: text, node: node}
	return file, descriptor.Decode(node, file)
}
