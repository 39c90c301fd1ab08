package experiment

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const atFilters key = "dataset.filters"

// candidates returns the tasks under dataset.path, which may lie in the
// project's datasets or be another such folder.
func (p *Plan) candidates(proj *project.Project, all task.Set) task.Set {
	if p.File.Dataset.Path == "" {
		return all
	}
	dir := proj.Path(p.File.Dataset.Path)
	if _, err := os.Stat(dir); err != nil {
		p.fail("dataset.path", "dataset_path_missing", "a relative path starts at the project's root", "%v", err)
		return nil
	}
	if fspath.Holds(proj.Paths.Datasets, dir) {
		return slices.DeleteFunc(slices.Clone(all), func(t *task.Task) bool { return !fspath.Holds(dir, t.Dir) })
	}
	others, err := task.LoadAll(proj.Root, dir)
	p.failed("dataset.path", "task_invalid", err)
	return others
}

func (p *Plan) selectTasks(candidates task.Set) {
	filters := p.File.Dataset.Filters
	for _, category := range filters.Categories {
		_, err := p.registry.Categories.Find(category)
		p.failed(atFilters+".categories", "category_unknown", err)
	}
	named := p.named(candidates, filters.TaskIDs)
	for _, t := range candidates {
		if (len(filters.TaskIDs) == 0 || named[t]) && admits(filters.Categories, t.Category) &&
			admits(filters.Difficulties, t.Difficulty) {
			// Disabling a category takes its tasks out of every experiment that does not name them.
			if category, err := p.registry.Categories.Find(t.Category); err != nil || category.Enabled || named[t] {
				p.Tasks = append(p.Tasks, t)
			}
		}
	}
	if len(p.Tasks) == 0 && p.Findings.Valid() {
		p.fail(atFilters, "dataset_selection_empty", `see what there is with "akbench dataset list"`,
			"no task matches the filters")
	}
}

func admits[T comparable](filter []T, value T) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}

// named returns the tasks that task_ids asks for. An entry that matches none is
// an error, since a typo would otherwise shrink the experiment unnoticed.
func (p *Plan) named(candidates task.Set, refs []string) map[*task.Task]bool {
	named := map[*task.Task]bool{}
	for _, ref := range refs {
		matched := false
		for _, t := range candidates {
			if ok, _ := path.Match(ref, t.ID); ok || t.UID() == ref {
				named[t], matched = true, true
			}
		}
		if !matched {
			_, err := candidates.Find(ref)
			p.failed(atFilters+".task_ids", "task_unknown", err)
		}
	}
	return named
}

func (p *Plan) checkTasks() {
	var dropped []string
	for _, t := range p.Tasks {
		p.tasks[t.UID()] = t
		if problems := t.Problems(p.registry); len(problems) > 0 {
			p.fail("dataset", "task_invalid", `see "akbench dataset validate"`, "the task %s is invalid: %s",
				t.UID(), problems[0])
		}
		var chosen []string
		for _, ref := range p.evaluators(t) {
			if d, err := p.registry.Evaluators.Find(ref); err == nil {
				p.pin(descriptor.KindEvaluator, d)
				chosen = append(chosen, d.ID)
			}
		}
		for _, ref := range t.Evaluators {
			if id, _, _ := strings.Cut(ref, "@"); len(chosen) > 0 && !slices.Contains(chosen, id) {
				dropped = append(dropped, id+" of "+t.ID)
			}
		}
	}
	if len(dropped) > 0 && p.Findings.Valid() {
		p.warn("evaluation.evaluators", "task_evaluator_dropped",
			"leave evaluation.evaluators out to grade each task as it asks",
			"the experiment's evaluators replace the tasks' own, so these do not run: %s", output.Some(dropped, 3))
	}
	p.checkTimeouts()
}

func (p *Plan) checkTimeouts() {
	const at key = "execution_policy.timeout_seconds"
	timeout, longest, untimed := p.File.Policy.TimeoutSeconds, 0.0, 0
	for _, t := range p.Tasks {
		if timeout > 0 && t.TimeoutSeconds > timeout {
			p.fail(at, "task_timeout_exceeds_experiment", "raise timeout_seconds, or leave it out to use each task's",
				"the task %s allows %g s, and the experiment only %g s", t.UID(), t.TimeoutSeconds, timeout)
		}
		if longest = max(longest, t.TimeoutSeconds); t.TimeoutSeconds == 0 {
			untimed++
		}
	}
	switch {
	case untimed > 0 && timeout == 0:
		p.warn("execution_policy", "timeout_undeclared", "set execution_policy.timeout_seconds",
			"%d of the tasks have no time limit, and get the default", untimed)
	case untimed == 0 && timeout > longest && p.Findings.Valid():
		p.warn(at, "timeout_unused", "to give the agents longer, change timeout_seconds in the tasks",
			"no agent gets %g s, since every task sets its own limit, of %g s at most", timeout, longest)
	}
}

func (p *Plan) evaluators(t *task.Task) []string {
	if chosen := p.File.Evaluation.Evaluators; len(chosen) > 0 {
		return chosen
	}
	return t.Evaluators
}
