package task

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// reference is a path that task.yaml gives, relative to the task's folder.
type reference struct{ key, path string }

func (t *Task) references() []reference {
	refs := []reference{{"hidden_tests", t.HiddenTests}, {"public_tests", t.PublicTests}}
	if t.Mutation != nil {
		refs = append(refs, reference{"mutation.patch", t.Mutation.Patch})
	}
	if t.Solution != nil {
		refs = append(refs, reference{"solution.patch", t.Solution.Patch},
			reference{"solution.script", t.Solution.Script})
	}
	refs = append(refs, t.containerReferences()...)
	for _, id := range slices.Sorted(maps.Keys(t.EvaluatorInputs)) {
		input, key := t.EvaluatorInputs[id], "evaluator_inputs."+id
		refs = append(refs, reference{key + ".script", input.Script}, reference{key + ".answer_key", input.AnswerKey},
			reference{key + ".reference_patch", input.ReferencePatch}, reference{key + ".mutants", input.Mutants})
	}
	return slices.DeleteFunc(refs, func(ref reference) bool { return ref.path == "" })
}

// checkPaths keeps a task within its folder, which is what its digest covers
// and what a worker receives.
func (t *Task) checkPaths() error {
	for _, ref := range t.references() {
		if !filepath.IsLocal(filepath.FromSlash(ref.path)) {
			return t.Errorf("%s: %q leaves the task's folder", ref.key, ref.path).
				WithHint("move it into the folder, and give its path from there")
		}
	}
	if subdir := t.Repository.Subdir; subdir != "" && !filepath.IsLocal(filepath.FromSlash(subdir)) {
		return t.Errorf("repository.subdir: %q leaves the repository", subdir).
			WithHint("give its path from the repository's top")
	}
	for _, step := range slices.Concat(t.Install, t.Build) {
		if !filepath.IsLocal(filepath.FromSlash(step.Dir())) {
			return t.Errorf("the folder %q of the step %q leaves the repository", step.In, step.Run).
				WithHint("give its path from the repository's top")
		}
	}
	return nil
}

// Problems lists what is wrong with the task, as far as that shows without running it.
func (t *Task) Problems(registry *descriptor.Registry) []string {
	problems := slices.Concat(t.layoutProblems(), t.categoryProblems(registry), t.evaluatorProblems(registry))
	if t.Statement == "" {
		problems = append(problems, "there is no prompt: write one in "+PromptFile)
	}
	if slices.ContainsFunc(t.Turns, func(turn string) bool { return strings.TrimSpace(turn) == "" }) {
		problems = append(problems, "one of the turns is empty: write what the user says, or remove it")
	}
	if len(t.Turns) > 0 && len(t.Steps) > 0 {
		problems = append(problems, "turns continue one conversation, and each of the steps starts its own: keep one")
	}
	if t.Category == "bug_fix" && !t.HasSolution() && len(t.RequiredTests) == 0 {
		problems = append(problems, "a bug_fix task needs a mutation, a solution or required_tests")
	}
	return problems
}

func (t *Task) layoutProblems() (problems []string) {
	if folder := filepath.Base(t.Dir); folder != t.ID {
		problems = append(problems,
			fmt.Sprintf("the folder is named %q but the id is %q: make them the same", folder, t.ID))
	}
	if folder := filepath.Base(filepath.Dir(t.Dir)); folder != t.Category {
		problems = append(problems,
			fmt.Sprintf("the task is under %q but its category is %q: make them the same", folder, t.Category))
	}
	for _, ref := range t.references() {
		// Whether hidden tests are needed depends on the evaluator.
		if ref.key != "hidden_tests" && isEmpty(t.Path(ref.path)) {
			problems = append(problems, fmt.Sprintf("%s: %s is missing or empty", ref.key, ref.path))
		}
	}
	if source, local := t.SourcePath(); local && !fspath.IsDir(source) {
		problems = append(problems,
			fmt.Sprintf("repository.source: there is no folder %s; a path starts at the project's root", source))
	}
	return problems
}

func (t *Task) categoryProblems(registry *descriptor.Registry) []string {
	category, err := registry.Categories.Find(t.Category)
	switch {
	case err != nil:
		return []string{withHint(err)}
	case !category.Enabled:
		return []string{fmt.Sprintf("the category %s is disabled in %s", t.Category, category.File)}
	case !slices.Contains(category.Difficulties, t.Difficulty):
		return []string{fmt.Sprintf("the category %s takes the difficulties %v, not %s", t.Category,
			category.Difficulties, t.Difficulty)}
	}
	return nil
}

func (t *Task) evaluatorProblems(registry *descriptor.Registry) (problems []string) {
	for _, id := range t.Evaluators {
		evaluator, err := registry.Evaluators.Find(id)
		switch {
		case err != nil:
			problems = append(problems, withHint(err))
		case evaluator.Kind == descriptor.BehaviourEvaluator &&
			len(evaluator.Checks)+len(t.EvaluatorInputs[id].Checks) == 0:
			problems = append(problems,
				fmt.Sprintf("%s has no checks: list them under evaluator_inputs.%[1]s.checks", id))
		case evaluator.Kind == descriptor.RubricEvaluator:
			problems = append(problems, t.rubricProblems(evaluator, id, registry)...)
		case len(evaluator.Criteria)+len(t.EvaluatorInputs[id].Criteria) > 0:
			problems = append(problems, id+" reads no criteria: move them to rubric_evaluator")
		case evaluator.Kind.RunsTests() && len(t.RequiredTests) == 0 && isEmpty(t.Path(t.HiddenTests)):
			problems = append(problems,
				fmt.Sprintf("%s runs hidden tests, but %s is missing or empty", id, t.HiddenTests))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(t.EvaluatorInputs)) {
		if !slices.Contains(t.Evaluators, id) {
			problems = append(problems,
				fmt.Sprintf("evaluator_inputs has settings for %s, which is not among the task's evaluators", id))
		}
		if err := descriptor.DistinctChecks(t.EvaluatorInputs[id].Checks); err != nil {
			problems = append(problems, err.Error()+": rename one of them")
		}
		if command := t.EvaluatorInputs[id].Command; len(command) > 0 && strings.HasPrefix(command[0], "-") {
			problems = append(problems,
				fmt.Sprintf("the command of %s starts with the option %s: put the program first", id, command[0]))
		}
	}
	return problems
}

func withHint(err error) string { return err.Error() + ": " + exitcode.Describe(err).Hint }

// isEmpty reports whether there is no content at or below path.
func isEmpty(path string) bool {
	empty := true
	_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error { // what cannot be read is no content
		if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Size() > 0 {
			empty = false
			return fs.SkipAll
		}
		return nil
	})
	return empty
}
