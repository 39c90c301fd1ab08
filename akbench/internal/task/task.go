// Package task reads, checks and identifies benchmark tasks.
//
// A task is a folder, datasets/<category>/<id>/, that holds task.yaml, the
// prompt in description.md, and whatever the agent must not see: hidden tests,
// a mutation, a solution.
package task

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// The fixed names in a task's folder.
const (
	FileName   = "task.yaml"
	PromptFile = "description.md"
)

// Task is one benchmark task.
type Task struct {
	descriptor.Header
	Spec `json:"task" check:"required" doc:"The code to work on, and how the work is graded."`

	// Dir is the task's folder, and Root the project's. Both are absolute.
	Dir  string `json:"-"`
	Root string `json:"-"`
	// Statement is description.md, or else the header's description.
	Statement string `json:"-"`
	// Origin stands in for the repository on a worker, which has only a copy.
	Origin *Origin `json:"-"`

	digest digestOnce
}

// Origin is where a task's code is on this machine.
type Origin struct {
	// Dir is a plain folder, or with a Commit, a git repository.
	Dir, Commit string
	// Omit is where the repository holds the project's own tasks, if it does.
	Omit string
	// Tags give the commit its version.
	Tags []string
}

// Spec is the body of task.yaml.
type Spec struct {
	Category   string                `json:"category" check:"required" doc:"The id of an enabled category."`
	Difficulty descriptor.Difficulty `json:"difficulty" check:"required" doc:"One that the category takes."`
	Repository Repository            `json:"repository,omitzero" doc:"The code that the agent starts from. Without it, the task lives in its container's image."`
	Mutation   *Mutation             `json:"mutation,omitempty" doc:"A patch that plants the defect. The unmutated source is then the solution."`
	Solution   *Solution             `json:"solution,omitempty" doc:"A patch or a script that solves the task."`

	Container *Container `json:"container,omitempty" doc:"The image in which the task runs, and its services."`
	Verifier  *Verifier  `json:"verifier,omitempty" doc:"What grades the container of a task without a repository."`
	Steps     []Step     `json:"steps,omitempty" doc:"For a task without a repository: prompts that are given and graded one after another."`

	Evaluators      yamlfile.List             `json:"evaluator" check:"required" doc:"The id of an evaluator, or a list of them."`
	EvaluatorInputs map[string]EvaluatorInput `json:"evaluator_inputs,omitempty" doc:"Settings, by evaluator id."`
	HiddenTests     string                    `json:"hidden_tests" default:"hidden_tests" doc:"A folder of the task. The agent never sees it."`
	PublicTests     string                    `json:"public_tests,omitempty" doc:"A folder of the task, for its readers. The agent never sees it."`
	RequiredTests   []string                  `json:"required_tests,omitempty" doc:"The tests that must pass. By default, all that the solution passes."`
	WholeSuite      *bool                     `json:"whole_suite,omitempty" doc:"With true, a diff must also break none of the repository's tests that the command leaves out. By default, true for a task from dataset mine or dataset new."`
	EditableTests   []string                  `json:"editable_tests,omitempty" doc:"Globs of the tests and test configuration that the agent may change. The rest is restored before grading."`
	Protected       []string                  `json:"protected,omitempty" doc:"Globs of further files that are restored before grading."`

	Tools          []string         `json:"tools,omitempty" doc:"Programs that the task needs on the PATH."`
	Install        []toolchain.Step `json:"install,omitempty" doc:"Steps that install dependencies, with the network, before the setup. They see only manifests and lock files, and tasks in which those agree share the result."`
	Setup          []string         `json:"setup,omitempty" doc:"Shell commands that run once, with the network, before any agent starts."`
	Build          []toolchain.Step `json:"build,omitempty" doc:"Steps that build what the tests import, without the network. They run after the setup, and again in grading if the diff bears on them."`
	TimeoutSeconds float64          `json:"timeout_seconds,omitempty" check:"min=1" doc:"The agent's time limit."`
	Constraints    []string         `json:"constraints,omitempty" doc:"Added to the prompt."`
	Turns          []string         `json:"turns,omitempty" doc:"What the user says after the prompt, turn by turn, in the same conversation."`
	Provenance     *Provenance      `json:"provenance,omitempty" doc:"Where the task came from."`
	Notes          string           `json:"notes,omitempty" doc:"Free text for readers."`
}

// Repository says where a task's code comes from.
type Repository struct {
	Source string `json:"source" doc:"A git URL, a git repository or a plain folder. A path starts at the project's root."`
	Ref    string `json:"ref" default:"HEAD" doc:"A commit, branch or tag."`
	Subdir string `json:"subdir,omitempty" doc:"The folder of the repository in which the agent and the tests run."`
	Notes  string `json:"notes,omitempty" doc:"Free text for readers."`
}

// Mutation is a defect that is planted in working code.
type Mutation struct {
	Patch        string `json:"patch" check:"required" doc:"Relative to the task's folder."`
	Version      string `json:"version" default:"1" doc:"A label for this revision of the patch."`
	Verification string `json:"verification" default:"hidden_tests" doc:"What shows the defect. For readers only."`
	Notes        string `json:"notes,omitempty" doc:"Free text for readers."`
}

// Solution is a known good change to the task's starting state.
type Solution struct {
	Patch  string            `json:"patch,omitempty" doc:"Relative to the task's folder."`
	Script string            `json:"script,omitempty" doc:"For a task without a repository: a script of the task's, whose folder is copied to /solution."`
	Env    map[string]string `json:"env,omitempty" doc:"Variables for the script."`
}

// EvaluatorInput holds one evaluator's settings for one task.
type EvaluatorInput struct {
	Command        yamlfile.Command   `json:"command,omitempty" doc:"The command that grades, in place of the evaluator's own."`
	Script         string             `json:"script,omitempty" doc:"For python_evaluator; relative to the task's folder."`
	ReferencePatch string             `json:"reference_patch,omitempty" doc:"For diff_evaluator; relative to the task's folder."`
	PythonPath     yamlfile.List      `json:"pythonpath,omitempty" doc:"Folders of the repository to put on PYTHONPATH, after . and src."`
	Mutants        string             `json:"mutants,omitempty" doc:"For mutation_evaluator: the task's folder of patches; mutants by default."`
	Checks         []descriptor.Check `json:"checks,omitempty" check:"max=200" doc:"For behaviour_evaluator: what the agent must and must not do."`
	Report         string             `json:"report,omitempty" choices:"go,junit" doc:"For mutation_evaluator: how the command reports its tests."`
	Reward         *Reward            `json:"reward,omitempty" doc:"For reward_evaluator: which reward decides, and what passes."`
	TestLog        *TestLog           `json:"test_log,omitempty" doc:"For test_log_evaluator: the runner, and the tests that must hold."`

	Criteria  []descriptor.Criterion `json:"criteria,omitempty" doc:"For rubric_evaluator: what the judge scores."`
	AnswerKey string                 `json:"answer_key,omitempty" doc:"For rubric_evaluator: a file of the task's that tells the judge what is right."`
	PassScore *float64               `json:"pass_score,omitempty" check:"min=0,max=1" doc:"For rubric_evaluator: the weighted mean that passes; 0.8 by default."`
}

// Provenance credits the source of a task that was mined or imported.
type Provenance struct {
	Source   string `json:"source,omitempty" doc:"The repository or data set. For readers only."`
	Commit   string `json:"commit,omitempty" doc:"The commit that the task was made from."`
	License  string `json:"license,omitempty" doc:"The license of the source. For readers only."`
	Credit   string `json:"credit,omitempty" doc:"Who made the original. It is stored with the results."`
	PromptBy string `json:"prompt_by,omitempty" doc:"The model or agent that wrote the prompt, if one did."`
	// FailToPass marks a mined task. Which tests must pass is up to its required tests.
	FailToPass []string `json:"fail_to_pass,omitempty" doc:"Those of the required tests that failed before the commit."`
}

// Path returns the absolute path of a file of the task.
func (t *Task) Path(name string) string {
	return filepath.Join(t.Dir, filepath.FromSlash(name))
}

// Prompt returns what the agent is told: the statement, then the constraints.
func (t *Task) Prompt() string { return t.constrained(t.Statement) }

func (t *Task) constrained(statement string) string {
	if len(t.Constraints) == 0 {
		return statement
	}
	return statement + "\n\nConstraints:\n- " + strings.Join(t.Constraints, "\n- ")
}

// Timeout returns the task's own time limit, or 0.
func (t *Task) Timeout() time.Duration {
	return descriptor.Seconds(t.TimeoutSeconds)
}

// Commands returns the shell commands that prepare the task, in order: those of Install, Setup and Build.
func (s *Spec) Commands() []string {
	return slices.Concat(toolchain.CommandsOf(s.Install), s.Setup, toolchain.CommandsOf(s.Build))
}

// HasSolution reports whether a known good answer exists.
func (t *Task) HasSolution() bool { return t.Solution != nil || t.Mutation != nil || t.solvesSteps() }

// GuardsWholeSuite reports whether the repository's tests that the evaluator's command leaves out must keep passing.
func (t *Task) GuardsWholeSuite() bool {
	if t.WholeSuite != nil {
		return *t.WholeSuite
	}
	if t.Provenance == nil {
		return t.looksDrafted()
	}
	// Mining lists the tests that it fixes, and "dataset new" names the task's own repository. An import does neither.
	p := t.Provenance
	return p.Commit != "" && (len(p.FailToPass) > 0 || p.Source == t.Repository.Source)
}

// looksDrafted recognises what "dataset new" makes of a folder or of uncommitted work, which has no provenance.
func (t *Task) looksDrafted() bool {
	if len(t.Evaluators) == 0 || !slices.Contains([]string{"go_test_evaluator", "junit_evaluator"}, t.Evaluators[0]) ||
		len(t.EvaluatorInputs[t.Evaluators[0]].Command) == 0 {
		return false
	}
	source, local := t.SourcePath()
	isPinned := len(t.Repository.Ref) >= 40 && strings.Trim(t.Repository.Ref, "0123456789abcdef") == ""
	return source == t.Path(SourceDir) || local && isPinned && t.Solution != nil && t.Solution.Patch == solutionFile
}

// SourcePath returns the absolute path of the repository, or false for a URL or if there is none.
func (t *Task) SourcePath() (string, bool) {
	if t.InImage() {
		return "", false
	}
	if t.Origin != nil {
		return t.Origin.Dir, true
	}
	source := t.Repository.Source
	// As for git, a colon before any slash marks a URL or an scp-like address.
	if before, _, found := strings.Cut(source, ":"); found && !filepath.IsAbs(source) &&
		!strings.ContainsAny(before, `/\`) {
		return "", false
	}
	return descriptor.ResolvePath(t.Root, source), true
}
